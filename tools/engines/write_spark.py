"""Write the table with a local Spark."""

import os
import sys
from pathlib import Path

from pyspark.sql import SparkSession

from tools.engines.seed import KEYS

SETTINGS = {
    "spark.master": "local[1]",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "ERROR",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.sql.session.timeZone": "UTC",
}
VARIANTS = {
    "spark": {},
    "spark-legacy": {"spark.sql.parquet.writeLegacyFormat": "true"},
    "spark-micros": {"spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS"},
}


def session(settings: dict[str, str]) -> SparkSession:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="localhost", PYSPARK_PYTHON=sys.executable)
    return SparkSession.builder.config(map=SETTINGS | settings).getOrCreate()


def write(seed: Path, lakes: Path) -> dict[str, str]:
    """Return the engine's version."""
    with session({}) as spark:
        for name, settings in VARIANTS.items():
            variant = spark.newSession()
            for key, value in settings.items():
                variant.conf.set(key, value)
            variant.read.parquet(str(seed)).write.partitionBy(*KEYS).parquet(str(lakes / name))
        return {"Spark": spark.version}
