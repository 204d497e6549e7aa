"""One engine's results, as the file that is built into the program."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parents[2] / "internal" / "reader" / "measured"


@dataclass
class Entry:
    format: str
    place: str
    one: str
    # It is empty for a sample alone.
    other: str
    outcome: str
    # The sample whose schema reads both files well.
    fine_first: str = ""
    # The outcome with values that fit both types.
    modest: str = ""
    setting: str = ""
    with_setting: str = ""
    # The page that the entry is from, if it was not measured.
    page: str = ""
    error: str = ""

    def key(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.format, self.place, self.one, self.other)))


@dataclass
class Table:
    version: str
    entries: list[Entry]

    def facts(self) -> list[str]:
        """All but the version and the errors' wording, which any release may change."""
        return [line(dataclasses.replace(entry, error="")) for entry in self.entries]


def line(entry: Entry) -> str:
    return "\t".join(dataclasses.astuple(entry)).rstrip("\t")


def load(reader: str) -> Table:
    version, _, *lines = (FOLDER / f"{reader}.tsv").read_text(encoding="utf-8").splitlines()
    return Table(version, [Entry(*one.split("\t")) for one in lines])


def save(reader: str, table: Table) -> None:
    header = "\t".join(field.name for field in dataclasses.fields(Entry))
    lines = [table.version, header, *map(line, table.entries)]
    (FOLDER / f"{reader}.tsv").write_text("\n".join(lines) + "\n", encoding="utf-8")
