"""Write the part of docs/readers.md that shows the built-in results."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tools.readers import table
from tools.readers.cases import HUGE_DECIMAL, TYPES, far_timestamps

PAGE = Path(__file__).parents[2] / "docs" / "readers.md"
MARK = "<!-- `task readers -- --update` writes the rest of this page. -->\n"
TITLES = {"spark": "Spark", "trino": "Trino", "athena": "Athena", "duckdb": "DuckDB", "pyarrow": "pyarrow"}
FORMATS = {"parquet": "Parquet", "orc": "ORC"}
HARMLESS = {"fine", "unknown"}

Row = tuple[str, tuple[str, ...]]

EDITS: list[Row] = [
    ("A last column comes or goes", ("plain", "extra last")),
    ("Another column comes or goes", ("plain", "extra within")),
    ("The order changes", ("plain", "reordered")),
    ("A column is renamed", ("old name", "new name")),
    ("A name's case changes", ("old case", "new case")),
    ("The same, in a letter outside ASCII", ("old case, not ASCII", "new case, not ASCII")),
    ("Two names differ only by case", ("two cases",)),
    ("Two columns have one name", ("one name twice",)),
    ("Required and optional", ("required", "optional")),
    ("Spark's legacy calendar comes or goes", ("no mark", "legacy calendar")),
]
COMMON_PAIRS = [
    ("int16", "int32"),
    ("int32", "int64"),
    ("int64", "uint32"),
    ("float32", "float64"),
    ("int32", "float64"),
    ("int64", "float64"),
    ("int64", "decimal(38,2)"),
    ("int64", "string"),
    ("decimal(16,2)", "decimal(18,2)"),
    ("decimal(18,2)", "decimal(38,2)"),
    ("decimal(16,2)", "decimal(18,4)"),
    ("string", "binary"),
    ("string", "date"),
    ("date", "int96"),
    ("timestamp(ms, utc)", "timestamp(us, utc)"),
    ("timestamp(us, utc)", "timestamp(ns, utc)"),
    ("timestamp(us, utc)", "timestamp(us, local)"),
    ("timestamp(us, utc)", "int96"),
    ("duration(ms)", "duration(us)"),
    ("int64", "null"),
    ("string", "null"),
    ("list", "struct"),
]


class Results:
    def __init__(self, reader: str) -> None:
        tables = [table.load(name) for name in (["trino", reader] if reader == "athena" else [reader])]
        self.version = tables[0].version
        self.entries = {entry.key(): entry for one in tables for entry in one.entries}

    def outcome(self, file_format: str, place: str, samples: Sequence[str]) -> str:
        alone = (self.entries.get((file_format, place, sample)) for sample in samples)
        unreadable = next((entry for entry in alone if entry and entry.outcome == "fails"), None)
        entry = unreadable or self.entries.get((file_format, place, *samples))
        if not entry:
            return "unknown"
        return entry.outcome + ("¹" if entry.modest == "fine" else "") + ("²" if entry.page else "")

    def cell(self, file_format: str, samples: Sequence[str]) -> str:
        return " / ".join(dict.fromkeys(self.outcome(file_format, place, samples) for place in ("top", "nested")))

    def reads(self, file_format: str) -> bool:
        return any(entry.format == file_format for entry in self.entries.values())


def markdown(rows: Sequence[Sequence[str]]) -> str:
    head, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([head, "|---" * len(rows[0]) + "|", *body])


def matrix(readers: dict[str, Results], file_format: str, heading: str, rows: Sequence[Row]) -> str:
    """A row is left out if the format has no such case."""
    shown = {title: results for title, results in readers.items() if results.reads(file_format)}
    cells = ([name, *(results.cell(file_format, samples) for results in shown.values())] for name, samples in rows)
    return markdown([[heading, *shown], *(row for row in cells if "unknown" not in row)])


def blocks() -> Iterator[str]:
    readers = {title: Results(name) for name, title in TITLES.items()}
    versions = (f"{title} {results.version}" for title, results in readers.items() if title != "Athena")
    yield f"Measured with {', '.join(versions)}."
    pairs = [(" and ".join(f"`{name}`" for name in pair), pair) for pair in COMMON_PAIRS]
    types = [(f"`{sample.name}`", (sample.name,)) for sample in (*TYPES, HUGE_DECIMAL, *far_timestamps())]
    for file_format, title in FORMATS.items():
        yield f"### {title}"
        yield matrix(readers, file_format, "Columns", EDITS)
        yield matrix(readers, file_format, "Two types", pairs)
        troubled = [row for row in types if {one.cell(file_format, row[1]) for one in readers.values()} - HARMLESS]
        yield matrix(readers, file_format, "One type, in every file", troubled)
    yield "### Settings that helped in some case"
    settings = {title: sorted({e.setting for e in one.entries.values()} - {""}) for title, one in readers.items()}
    lines = ([title, "<br>".join(f"`{name}`" for name in names)] for title, names in settings.items())
    yield markdown([["Reader", "Settings"], *lines])


def page() -> str:
    """Return the page as it should be."""
    prose, _ = PAGE.read_text(encoding="utf-8").split(MARK)
    return prose + MARK + "\n" + "\n\n".join(blocks()) + "\n"
