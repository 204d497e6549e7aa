"""Write a sample as a file, in the place and the format that a case asks for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq

from tools.readers import values
from tools.readers.cases import Column, Sample


@dataclass(frozen=True, eq=False)
class File:
    path: Path
    format: str
    schema: pa.Schema
    # The rows that a reader should return. No other file has their ids.
    rows: list[values.Row]


def placed(columns: Sequence[Column], place: str, whole: bool) -> list[tuple[pa.Field, pa.Array]]:
    """A nested sample is in a struct, a list and a map at once, so it is judged by the worst of the three."""
    fields = [field for field, _ in columns]
    arrays = [pa.array(rows, field.type) for field, rows in columns]
    if place == "top":
        return list(zip(fields, arrays, strict=True))
    offsets = [0, 1, 2]
    if place == "key":
        containers = {"m": pa.MapArray.from_arrays(offsets, arrays[0], pa.array([1, 2], pa.int32()))}
    else:
        struct = pa.StructArray.from_arrays(arrays, fields=fields)
        element = struct if whole else arrays[0]
        containers = {
            "s": struct,
            "l": pa.ListArray.from_arrays(offsets, element),
            "m": pa.MapArray.from_arrays(offsets, ["k", "k"], element),
        }
    return [(pa.field(name, array.type), array) for name, array in containers.items()]


class Files:
    """Writes each file once, when it is first asked for."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.written: dict[tuple[Sample, str, str], File] = {}

    def of(self, sample: Sample, file_format: str, place: str) -> File:
        key = (sample, file_format, place)
        if key not in self.written:
            self.written[key] = self.write(sample, file_format, place, len(self.written))
        return self.written[key]

    def write(self, sample: Sample, file_format: str, place: str, number: int) -> File:
        def table_of(columns: Sequence[Column]) -> pa.Table:
            ids = (pa.field("id", pa.int32()), pa.array([2 * number, 2 * number + 1], pa.int32()))
            fields, arrays = zip(ids, *placed(columns, place, whole=sample.family == "edit"), strict=True)
            return pa.Table.from_arrays(arrays, schema=pa.schema(fields))

        table, path = table_of(sample.columns), self.folder / f"{number}.{file_format}"
        if file_format == "orc":
            pyarrow.orc.write_table(table, path)
        else:
            # As most writers do, keep short decimals as integers, and leave out Arrow's own schema.
            options = {"store_schema": False, "store_decimal_as_integer": True, **sample.options}
            with pq.ParquetWriter(path, table.schema, **options) as writer:
                writer.write_table(table)
                writer.add_key_value_metadata(dict(sample.metadata))
        return File(path, file_format, table.schema, values.of_table(table_of(sample.meant or sample.columns)))
