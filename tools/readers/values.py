"""Put what the engines return into one form, and judge it by what was written."""

import datetime as dt
import enum
import uuid
from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa

from tools.readers.cases import NANOS

Row = dict[str, object]

EPOCH = dt.datetime(1970, 1, 1)
# Two names of one column, and what DuckDB calls the second of two columns of one name.
ALIASES = {"now": "was", "City": "city", "Été": "été", "ZIP_1": "ZIP"}


class Outcome(enum.IntEnum):
    """The worst is last."""

    fine = 0
    nulls = 1
    wrong = 2
    fails = 3


@dataclass(frozen=True)
class Clock:
    """A moment, a time of day or a duration. A date is its first moment, and every zone is UTC."""

    kind: str
    nanos: int


def of_members(members: Iterable[tuple[str, object]]) -> Row:
    """If an engine splits one column in two, only the first half counts. A repeated name is numbered as DuckDB does."""
    row: Row = {}
    seen: set[str] = set()
    for name, value in members:
        row.setdefault(f"{name}_1" if name in seen else ALIASES.get(name, name), value)
        seen.add(name)
    return row


def of_python(value: object) -> object:
    match value:
        case str():
            return value.encode()
        case bytearray():
            return bytes(value)
        case dt.datetime():
            return Clock("moment", (value - EPOCH) // dt.timedelta(microseconds=1) * 1000)
        case dt.date():
            return of_python(dt.datetime.combine(value, dt.time()))
        case dt.time():
            return Clock("time", (dt.datetime.combine(EPOCH, value) - EPOCH) // dt.timedelta(microseconds=1) * 1000)
    return value


def of_arrow(scalar: pa.Scalar) -> object:
    """This goes around Python's own types, which hold neither nanoseconds nor broken text."""
    if not scalar.is_valid:
        return None
    match scalar:
        case pa.ExtensionScalar():
            return of_arrow(scalar.value)
        case pa.StructScalar():
            return of_members((field.name, of_arrow(scalar[i])) for i, field in enumerate(scalar.type))
        case pa.MapScalar():
            return [[of_arrow(entry[0]), of_arrow(entry[1])] for entry in scalar.values]
        case pa.ListScalar():
            return [of_arrow(element) for element in scalar.values]
        case pa.BinaryScalar():
            return scalar.as_buffer().to_pybytes()
        case pa.Date32Scalar():
            return Clock("moment", scalar.value * 86_400 * 10**9)
        case pa.TimestampScalar():
            return Clock("moment", scalar.value * NANOS[scalar.type.unit])
        case pa.Time32Scalar() | pa.Time64Scalar():
            return Clock("time", scalar.value * NANOS[scalar.type.unit])
        case pa.DurationScalar():
            return Clock("duration", scalar.value * NANOS[scalar.type.unit])
    return scalar.as_py()


def of_table(table: pa.Table) -> list[Row]:
    columns = list(zip(table.column_names, table.columns, strict=True))
    return [of_members((name, of_arrow(column[row])) for name, column in columns) for row in range(table.num_rows)]


@dataclass(frozen=True)
class Judge:
    # A moment may come back as its count of nanoseconds.
    counts: bool = False

    def rows(self, written: list[Row], returned: list[Row]) -> Outcome:
        by_id = {row.get("id"): row for row in returned}
        return max(self.value(row, by_id[row["id"]]) if row["id"] in by_id else Outcome.wrong for row in written)

    def value(self, written: object, returned: object) -> Outcome:
        if returned is None:
            return Outcome.fine if written is None else Outcome.nulls
        if isinstance(written, dict) and isinstance(returned, dict):
            return max(self.value(written.get(name), returned.get(name)) for name in written | returned)
        if isinstance(written, list) and isinstance(returned, list) and len(written) == len(returned):
            return max(map(self.value, written, returned))
        return Outcome.fine if self.same(written, returned) else Outcome.wrong

    def same(self, written: object, returned: object) -> bool:
        match written, returned:
            case Clock(_, nanos), int(count) if self.counts:
                return nanos == count
            case bytes(raw), bytes(text) if len(raw) == 16 and raw != text:
                return str(uuid.UUID(bytes=raw)).encode() == text
        return written == returned
