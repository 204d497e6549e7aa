"""Trino's Hive connector, as SELECT * from an external table that is declared like the first file."""

import base64
import datetime as dt
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa

from tools.engines import trino_server
from tools.engines.write_trino import location
from tools.readers import hive_types, values
from tools.readers.engine import Engine, RefusedError, Setting
from tools.readers.files import File

SETTINGS = [
    Setting(
        "hive.orc.use-column-names=true",
        lambda case: case.format == "orc" and case.families == {"edit"},
        {"hive.orc_use_column_names": "true"},
    ),
    Setting(
        "hive.parquet.use-column-names=false",
        lambda case: case.format == "parquet" and case.families == {"edit"},
        {"hive.parquet_use_column_names": "false"},
    ),
]
# Errors of these kinds are the harness's, or the machine's.
NOT_ABOUT_FILES = re.compile(r"SYNTAX_ERROR|.*_NOT_FOUND|NO_NODES.*|SERVER_.*|.*_TIMEOUT|REMOTE_.*|INVALID_SESSION.*")


def plain(value: Any, kind: pa.DataType) -> object:  # noqa: ANN401
    """Decode a value of Trino's protocol, in which a map's keys are text."""
    if value is None:
        return None
    match hive_types.declared(kind).split("(")[0]:
        case "row":
            return plain_row(value, kind)
        case "map":
            return [[plain(key, kind.key_type), plain(entry, kind.item_type)] for key, entry in value.items()]
        case "array":
            return [plain(element, kind.value_type) for element in value]
        case "tinyint" | "smallint" | "integer" | "bigint" | "decimal":
            return Decimal(value)
        case "real":
            return pa.scalar(float(value), pa.float32()).as_py()
        case "varbinary":
            return base64.b64decode(value)
        case "date" | "timestamp" if re.match(r"(?!0000)\d{4}-", value):
            return values.of_python(dt.datetime.fromisoformat(value))
    return values.of_python(value)


def plain_row(row: Sequence[object], fields: pa.Schema | pa.StructType) -> values.Row:
    members = zip(hive_types.members(fields), row, strict=True)
    return values.of_members((field.name, plain(value, field.type)) for field, value in members)


def cause(error: trino_server.QueryError) -> str:
    names_only_the_file = error.message.startswith("Failed to read") and error.root_cause
    message = error.root_cause if names_only_the_file else error.message
    text = re.sub(r"^line \S+ |Error opening Hive split \S+ \(.*?\): | \[\S*/\S*\]", "", message)
    return f"{error.name}: {text}".partition("\n")[0]


class Reader:
    def __init__(self, trino: trino_server.Trino, folder: Path) -> None:
        self.trino, self.folder = trino, folder
        self.tables: dict[tuple[str, str], str] = {}

    def read(self, files: Sequence[File], options: Mapping[str, str]) -> list[values.Row]:
        # Every table lies in one folder, which holds just the files of this read.
        for link in self.folder.iterdir():
            link.unlink()
        for file in files:
            (self.folder / file.path.name).hardlink_to(file.path)
        try:
            rows = self.trino.run(f"SELECT * FROM {self.table_like(files[0])}", options)
        except trino_server.QueryError as error:
            if NOT_ABOUT_FILES.fullmatch(error.name):
                raise
            raise RefusedError(cause(error)) from error
        return [plain_row(row, files[0].schema) for row in rows]

    def table_like(self, file: File) -> str:
        key = (hive_types.columns(file.schema), file.format)
        if key not in self.tables:
            name = f"hive.lake.t{len(self.tables)}"
            properties = f"format = '{file.format.upper()}', external_location = {location(self.folder)}"
            self.trino.run(f"CREATE TABLE {name} ({key[0]}) WITH ({properties})")
            self.tables[key] = name
        return self.tables[key]


@contextmanager
def start() -> Iterator[Engine]:
    with tempfile.TemporaryDirectory(prefix="lakesweep-trino-") as scratch:
        folder = Path(scratch)
        (folder / "data").mkdir()
        hive = {"connector.name": "hive", "hive.metastore": "file", "hive.metastore.catalog.dir": f"file://{folder}/hive"}
        with trino_server.start(folder, {"hive": hive}) as trino:
            trino.run("CREATE SCHEMA hive.lake")
            yield Engine(trino.version(), ["parquet", "orc"], SETTINGS, Reader(trino, folder / "data").read)
