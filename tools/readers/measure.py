"""Run one case on one engine: in both orders, and then with whatever might help."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from tools.readers.cases import Case, Sample
from tools.readers.engine import Engine, RefusedError, Setting
from tools.readers.files import File, Files
from tools.readers.table import Entry
from tools.readers.values import Judge, Outcome

DEFAULTS = Setting("", lambda _: True)


@dataclass(frozen=True)
class Reading:
    outcome: Outcome
    error: str = ""


class Measurer:
    def __init__(self, engine: Engine, files: Files) -> None:
        self.engine, self.files = engine, files
        self.unreadable: set[tuple[str, str, str]] = set()

    def entries(self, cases: Iterable[Case], settled: Mapping[tuple[str, ...], Entry]) -> Iterator[Entry]:
        """A type that fails alone fails beside any other, so its own entry stands for its pairs."""
        for case in cases:
            keys = {(case.format, case.place, sample.name) for sample in case.samples}
            if case.format not in self.engine.formats or keys & self.unreadable:
                continue
            entry = settled.get(case.key) or self.entry(case)
            if not entry.other and entry.outcome == Outcome.fails.name:
                self.unreadable |= keys
            yield entry

    def entry(self, case: Case) -> Entry:
        readings = self.orders(case, case.samples, DEFAULTS)
        worst = max(readings, key=lambda reading: reading.outcome)
        names = [sample.name for sample in case.samples]
        entry = Entry(case.format, case.place, names[0], "".join(names[1:]), worst.outcome.name, error=worst.error)
        if worst.outcome == Outcome.fine:
            return entry
        fine_first = (name for name, reading in zip(names, readings, strict=False) if reading.outcome == Outcome.fine)
        entry.fine_first = next(fine_first, "")
        modest = [sample.modest for sample in case.samples if sample.modest]
        if len(case.families) == 1 and len(modest) == len(case.samples):
            entry.modest = self.worst(case, modest, DEFAULTS).name
        # A setting that turns an error into wrong values is no remedy.
        best: Outcome = min(worst.outcome, Outcome.wrong)
        for setting in self.engine.settings:
            if best > Outcome.fine and case.akin and setting.suits(case):
                outcome = self.worst(case, case.samples, setting)
                if outcome < best:
                    best, entry.setting, entry.with_setting = outcome, setting.name, outcome.name
        return entry

    def worst(self, case: Case, samples: Sequence[Sample], setting: Setting) -> Outcome:
        return max(reading.outcome for reading in self.orders(case, samples, setting))

    def orders(self, case: Case, samples: Sequence[Sample], setting: Setting) -> list[Reading]:
        files = [self.files.of(sample, case.format, case.place) for sample in samples]
        readings = [self.read(files, setting)]
        # Nothing is worse than an error, so after one the other order matters only as a remedy.
        seeks_remedy = case.akin and setting is DEFAULTS and samples is case.samples
        if len(files) == 2 and (readings[0].outcome < Outcome.fails or seeks_remedy):
            readings.append(self.read(files[::-1], setting))
        return readings

    def read(self, files: Sequence[File], setting: Setting) -> Reading:
        try:
            rows = self.engine.read(files, setting.options)
        except RefusedError as error:
            return Reading(Outcome.fails, str(error))
        if len(rows) != sum(len(file.rows) for file in files):
            return Reading(Outcome.wrong)
        judge = Judge(counts=setting.counts)
        return Reading(max(judge.rows(file.rows, rows) for file in files))
