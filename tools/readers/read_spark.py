"""Spark, as spark.read.load(...).collect(), in one local session."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import py4j.java_gateway
import py4j.protocol
from py4j.protocol import Py4JJavaError
from pyspark.sql import DataFrame, Row, SparkSession

from tools.engines import write_spark
from tools.readers import values
from tools.readers.cases import Case
from tools.readers.engine import Engine, RefusedError, Setting
from tools.readers.files import File

# These shorten the run, and change nothing about reading.
QUIET = {
    "spark.log.level": "OFF",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=400m",
    "spark.python.sql.dataFrameDebugging.enabled": "false",
    "spark.broadcast.compress": "false",
    "spark.sql.ui.explainMode": "simple",
}


def setting(name: str, value: str, *families: str) -> Setting:
    return Setting(f"{name}={value}", lambda case: case.families <= set(families), {name: value})


def has_nanos_alone(case: Case) -> bool:
    return all(sample.name.startswith("timestamp(ns") for sample in case.samples)


NANOS_AS_LONG = "spark.sql.legacy.parquet.nanosAsLong"
SETTINGS = [
    Setting("mergeSchema=true", lambda case: len(case.families - {"null"}) == 1, {"mergeSchema": "true"}),
    Setting(f"{NANOS_AS_LONG}=true, as integers", has_nanos_alone, {NANOS_AS_LONG: "true"}, counts=True),
    setting("spark.sql.caseSensitive", "true", "edit"),
    setting("spark.sql.orc.forcePositionalEvolution", "true", "edit"),
    setting("spark.sql.timeType.enabled", "true", "time"),
    setting("spark.sql.parquet.enableVectorizedReader", "false", "integer", "decimal", "timestamp"),
]


def plain(value: object) -> object:
    match value:
        case Row():
            return values.of_members(zip(value.__fields__, map(plain, value), strict=True))
        case dict():
            return [[plain(key), plain(entry)] for key, entry in value.items()]
        case list():
            return [plain(element) for element in value]
    return values.of_python(value)


def cause(error: Py4JJavaError) -> str:
    """Spark wraps an error in others. The last with a name of Spark's says the most, or else the root."""
    thrown, messages = error.java_exception, []
    while thrown:
        messages.append(thrown.toString().replace(": \n", ": ", 1))
        thrown = thrown.getCause()
    named = [text for text in messages if re.match(r"\S+ \[(?!FAILED_READ_FILE.NO_HINT|CANNOT_READ_FILE_F)", text)]
    text = re.sub(r"^(\w+\.)+(\w+: (?=\[))?", "", (named or messages)[-1]).splitlines()[0]
    return re.sub(r"Encountered error while reading file \S+ |Data type mismatches .*?\. | SQLSTATE.*", "", text)


class Reader:
    """It calls Java's own reader, since PySpark's spends longer on looking up classes than Spark does on reading."""

    def __init__(self, spark: SparkSession) -> None:
        self.spark = spark
        self.hadoop = spark.sparkContext._jsc.hadoopConfiguration()
        self.schemas: dict[tuple[File, str], object] = {}

    def read(self, files: Sequence[File], options: Mapping[str, str]) -> list[values.Row]:
        # Each query compresses a thousand of Hadoop's settings, one by one. They are about clusters and stores.
        self.hadoop.clear()
        settings = {name: value for name, value in options.items() if name.startswith("spark.")}
        for name, value in settings.items():
            self.spark.conf.set(name, value)
        try:
            rows = self.collect(files, options)
        except Py4JJavaError as error:
            raise RefusedError(cause(error)) from error
        except (OverflowError, ValueError):
            # Spark returned a date that Python cannot hold, and that no file has.
            return []
        finally:
            for name in settings:
                self.spark.conf.unset(name)
        return [values.of_members(zip(row.__fields__, map(plain, row), strict=True)) for row in rows]

    def collect(self, files: Sequence[File], options: Mapping[str, str]) -> list[Row]:
        first = files[0]
        reader = self.spark._jsparkSession.read().format(first.format)
        if "mergeSchema" in options:
            reader = reader.option("mergeSchema", options["mergeSchema"])
        else:
            # Spark infers a schema from whichever file it meets first. Here that is chosen, so that both are tried.
            key = (first, str(options))
            if key not in self.schemas:
                self.schemas[key] = reader.load(str(first.path)).schema()
            reader = reader.schema(self.schemas[key])
        names = ",".join(file.path.name for file in files)
        return list(DataFrame(reader.load(f"{first.path.parent}/{{{names}}}"), self.spark).collect())


@contextmanager
def start() -> Iterator[Engine]:
    with write_spark.session(QUIET) as spark:
        # This undoes PySpark's slow translation of Java's errors into Python's.
        py4j.java_gateway.get_return_value = py4j.protocol.get_return_value
        yield Engine(spark.version, ["parquet", "orc"], SETTINGS, Reader(spark).read)
