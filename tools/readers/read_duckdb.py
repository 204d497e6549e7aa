"""DuckDB, as read_parquet([...]). It does not read ORC."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import duckdb

from tools.readers import values
from tools.readers.engine import Engine, RefusedError, Setting
from tools.readers.files import File

CONFIG = {"autoinstall_known_extensions": False, "autoload_known_extensions": False, "threads": 1}
SETTINGS = [Setting("union_by_name=true", lambda _: True, {"union_by_name": "true"})]


def cause(message: str) -> str:
    text = message.split("\n\n")[0]
    text = re.sub(r'(Error while reading|Failed to read) file "[^"]*": ', "", text).replace(": : ", ": ")
    return re.sub(r"(?s), but could not be found in file.*", ", but could not be found in another", text)


@contextmanager
def start() -> Iterator[Engine]:
    with duckdb.connect(config=CONFIG) as db:

        def read(files: Sequence[File], options: Mapping[str, str]) -> list[values.Row]:
            paths = ", ".join("'" + str(file.path).replace("'", "''") + "'" for file in files)
            named = "".join(f", {name}={value}" for name, value in options.items())
            try:
                table = db.execute(f"SELECT * FROM read_parquet([{paths}]{named})").to_arrow_table()
            except (duckdb.Error, OSError) as error:
                raise RefusedError(cause(str(error))) from error
            except UnicodeDecodeError as error:
                # DuckDB's message quotes a value that is not text.
                raise RefusedError(cause(error.object.decode(errors="replace"))) from error
            return values.of_table(table)

        yield Engine(duckdb.__version__, ["parquet"], SETTINGS, read)
