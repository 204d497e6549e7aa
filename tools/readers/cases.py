"""What is measured: each type alone, each pair of types, and each edit to a table's columns."""

import datetime as dt
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

import pyarrow as pa

Column = tuple[pa.Field, Sequence[object]]

NANOS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
UNITS = ("ms", "us", "ns")
NUMBERS = {"integer", "float", "decimal"}


@dataclass(frozen=True, eq=False)
class Sample:
    """The columns of one file, with two rows."""

    # A type is named as reports spell it.
    name: str
    family: str
    columns: Sequence[Column]
    in_orc: bool = False
    # The same column with values that every type of its family can hold.
    modest: "Sample | None" = None
    # What the file means, if that is not what it stores.
    meant: Sequence[Column] | None = None
    options: Mapping[str, object] = field(default_factory=dict)
    metadata: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Case:
    """One or two samples, in one format. The place is top, nested or key."""

    format: str
    place: str
    samples: tuple[Sample, ...]

    @property
    def key(self) -> tuple[str, ...]:
        """The key of its entry."""
        return (self.format, self.place, *(sample.name for sample in self.samples))

    @property
    def families(self) -> set[str]:
        return {sample.family for sample in self.samples}

    @property
    def akin(self) -> bool:
        """Whether one sample's schema might serve for both, so that a remedy is worth looking for."""
        families = self.families
        return len(families) == 1 or "null" in families or families <= NUMBERS or families == {"date", "timestamp"}


def typed(
    name: str,
    family: str,
    kind: pa.DataType,
    values: Sequence[object],
    modest: Sequence[object] = (),
    in_orc: bool = False,
    options: Mapping[str, object] | None = None,
) -> Sample:
    """The values need the whole of their type, since that is why a type is widened."""
    small = typed(name, family, kind, modest, options=options) if modest else None
    return Sample(name, family, [(pa.field("c", kind), values)], in_orc, small, options=options or {})


def decimal(digits: int, scale: int) -> Sample:
    kind = (pa.decimal128 if digits <= 38 else pa.decimal256)(digits, scale)
    text = f"{'8' * (digits - scale)}.{'3' * scale}"
    values = [Decimal(text), Decimal(f"-{text}")]
    return typed(f"decimal({digits},{scale})", "decimal", kind, values, [Decimal(1), Decimal(2)], digits <= 38)


def clock(name: str, family: str, kind: pa.DataType, seconds: int, in_orc: bool = False, **options: object) -> Sample:
    """The fraction of a second is the same whether an engine rounds it or cuts it."""
    whole = [(seconds + row) * 10**9 // NANOS[kind.unit] for row in range(2)]
    return typed(name, family, kind, [n + 123_234_345 // NANOS[kind.unit] for n in whole], whole, in_orc, options)


def numbers() -> Iterator[Sample]:
    for bits in (8, 16, 32, 64):
        most = 2 ** (bits - 1) - 1
        yield typed(f"int{bits}", "integer", pa.type_for_alias(f"int{bits}"), [most, -most], [1, 2], in_orc=True)
    for bits in (8, 16, 32, 64):
        yield typed(f"uint{bits}", "integer", pa.type_for_alias(f"uint{bits}"), [2**bits - 2, 1], [1, 2])
    for bits in (16, 32, 64):
        yield typed(f"float{bits}", "float", pa.type_for_alias(f"float{bits}"), [0.1, -12.345], [1.0, 2.0], bits > 16)


def clocks() -> Iterator[Sample]:
    noon = int(dt.datetime(2026, 3, 1, 12, tzinfo=dt.UTC).timestamp())
    for unit in UNITS:
        yield clock(f"time({unit})", "time", (pa.time32 if unit == "ms" else pa.time64)(unit), 12 * 3600)
    for unit in UNITS:
        yield clock(f"timestamp({unit}, utc)", "timestamp", pa.timestamp(unit, "UTC"), noon, in_orc=unit == "us")
        yield clock(f"timestamp({unit}, local)", "timestamp", pa.timestamp(unit), noon)
    # This is also what Lakesweep calls ORC's plain TIMESTAMP.
    yield clock("int96", "timestamp", pa.timestamp("us"), noon, in_orc=True, use_deprecated_int96_timestamps=True)


def fixed(size: int) -> Sample:
    return typed(f"fixed({size})", "fixed", pa.binary(size), [b"\xfe" * size, b"\x01" * size])


TYPES = [
    typed("boolean", "boolean", pa.bool_(), [True, False], in_orc=True),
    *numbers(),
    *(decimal(digits, 2) for digits in (9, 18, 38)),
    typed("string", "string", pa.string(), ["north", "Orléans"], in_orc=True),
    typed("binary", "binary", pa.binary(), [b"\xff\x00\xfe", b"\x01"], in_orc=True),
    fixed(8),
    typed("uuid", "uuid", pa.uuid(), [bytes(range(240, 256)), bytes(range(16))]),
    typed("date", "date", pa.date32(), [dt.date(2026, 3, 1), dt.date(2026, 3, 2)], in_orc=True),
    *clocks(),
    typed("null", "null", pa.null(), [None, None]),
    typed("list", "list", pa.list_(pa.int32()), [[1, 2], [3]], in_orc=True),
    typed("map", "map", pa.map_(pa.string(), pa.int32()), [[("x", 1)], [("y", 2)]], in_orc=True),
    typed("struct", "struct", pa.struct({"x": pa.int32()}), [{"x": 1}, {"x": 2}], in_orc=True),
]
KEY_TYPES = [sample for sample in TYPES if sample.name in ("int8", "int16", "int32", "int64", "string", "date")]
HUGE_DECIMAL = decimal(50, 2)


def decimal_pairs() -> Iterator[tuple[Sample, Sample]]:
    """Decimals differ by their storage, which holds 9, 18 or 38 digits, and by which side of the point grows."""
    for most in (9, 18, 38):
        for digits, scale in ((most, 2), (most, 4), (most - 2, 4), (most, 3)):
            yield decimal(most - 2, 2), decimal(digits, scale)
    for fewer, more in itertools.combinations((9, 18, 38), 2):
        yield decimal(fewer, 2), decimal(more, 4)
        yield decimal(fewer, 4), decimal(more, 2)
        yield decimal(fewer, 2), decimal(more, more - fewer + 2)
        yield decimal(fewer, 2), decimal(more, more - fewer + 4)
    yield decimal(38, 2), HUGE_DECIMAL


def edited(name: str, *names: str, ids: bool = False) -> Sample:
    """Every column has one type, so that reading the wrong one is no error."""
    values = {"first": 10, "last": 20, "extra": 30, "was": 40, "now": 40, "city": 50, "City": 50, "zip": 60, "ZIP": 70}
    values |= {"été": 80, "Été": 80}
    metadata = [{"PARQUET:field_id": str(values[one])} if ids else None for one in names]
    fields = [pa.field(one, pa.int32(), metadata=marks) for one, marks in zip(names, metadata, strict=True)]
    return Sample(name, "edit", [(one, [values[one.name], values[one.name] + 1]) for one in fields], in_orc=True)


def edits() -> Iterator[tuple[Sample, ...]]:
    plain = edited("plain", "first", "last")
    yield plain, edited("extra last", "first", "last", "extra")
    yield plain, edited("extra within", "first", "extra", "last")
    yield plain, edited("reordered", "last", "first")
    yield edited("old name", "first", "was", ids=True), edited("new name", "first", "now", ids=True)
    yield edited("old case", "first", "city"), edited("new case", "first", "City")
    yield edited("old case, not ASCII", "first", "été"), edited("new case, not ASCII", "first", "Été")
    yield (edited("two cases", "zip", "ZIP"),)
    twice = [(pa.field("zip", pa.int32()), [n, n + 1]) for n in (60, 70)]
    yield (Sample("one name twice", "edit", twice, in_orc=True),)
    yield (
        Sample("required", "edit", [(pa.field("c", pa.int32(), nullable=False), [1, 2])]),
        Sample("optional", "edit", [(pa.field("c", pa.int32()), [3, None])]),
    )
    # In the Julian calendar, which Spark's mark declares, these days of the year 1000 fall five days later.
    date = pa.field("c", pa.date32())
    meant, stored = ([(date, [dt.date(1000, 1, day + row) for row in range(2)])] for day in (1, 6))
    spark = {"org.apache.spark.version": "3.5.0"}
    marked = spark | {"org.apache.spark.legacyDateTime": ""}
    yield (
        Sample("no mark", "edit", meant, metadata=spark),
        Sample("legacy calendar", "edit", stored, meant=meant, metadata=marked),
    )


def durations() -> list[Sample]:
    return [clock(f"duration({unit})", "duration", pa.duration(unit), 90, store_schema=True) for unit in NANOS]


def far_timestamps() -> Iterator[Sample]:
    """The usual mark of "no end" lies beyond what 64 bits of nanoseconds hold."""
    last_day = dt.datetime(9999, 12, 31, tzinfo=dt.UTC)
    for sample in TYPES:
        kind = sample.columns[0][0].type
        if sample.family == "timestamp" and kind.unit != "ns":
            yield typed(f"far {sample.name}", "far", kind, [last_day] * 2, (), sample.in_orc, sample.options)


def cases() -> Iterator[Case]:
    alone = [(sample,) for sample in (*TYPES, HUGE_DECIMAL, *far_timestamps())]
    pairs = [*itertools.combinations(TYPES, 2), *decimal_pairs(), (fixed(8), fixed(16))]
    everywhere = [*edits(), *alone, *pairs, *itertools.combinations(durations(), 2)]
    keys = [*((sample,) for sample in KEY_TYPES), *itertools.combinations(KEY_TYPES, 2)]
    for file_format in ("parquet", "orc"):
        for place, groups in (("top", everywhere), ("nested", everywhere), ("key", keys)):
            for samples in groups:
                if file_format == "parquet" or all(sample.in_orc for sample in samples):
                    yield Case(file_format, place, samples)
