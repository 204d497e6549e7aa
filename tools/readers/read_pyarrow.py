"""pyarrow, as dataset([...]).to_table(), which is also what parquet.read_table does."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.dataset as ds

from tools.readers import values
from tools.readers.engine import Engine, RefusedError, Setting
from tools.readers.files import File

UNIFY = "schema=pyarrow.unify_schemas(schemas, promote_options='permissive')"
SETTINGS = [Setting(UNIFY, lambda _: True, {"promote_options": "permissive"})]


def read(files: Sequence[File], options: Mapping[str, str]) -> list[values.Row]:
    paths, file_format = [str(file.path) for file in files], files[0].format
    try:
        schema = None
        if options:
            schema = pa.unify_schemas([ds.dataset(path, format=file_format).schema for path in paths], **options)
        table = ds.dataset(paths, schema, file_format).to_table(use_threads=False)
    except (pa.ArrowException, OSError) as error:
        raise RefusedError(f"{type(error).__name__}: {str(error).splitlines()[0]}") from error
    return values.of_table(table)


@contextmanager
def start() -> Iterator[Engine]:
    yield Engine(pa.__version__, ["parquet", "orc"], SETTINGS, read)
