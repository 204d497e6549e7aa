"""Write the table with Trino's CREATE TABLE AS, through its Hive and Iceberg connectors."""

import tempfile
from pathlib import Path

from tools.engines import trino_server
from tools.engines.seed import KEYS

COLUMNS = {
    "transaction_id": "varchar",
    "user_id": "bigint",
    "event_timestamp": "timestamp(6)",
    "amount": "decimal(18,4)",
    "balance": "decimal(30,2)",
    "quantity": "integer",
    "rating": "smallint",
    "score": "real",
    "weight": "double",
    "is_refund": "boolean",
    "booked_on": "date",
    "note": "varchar",
    "token": "varbinary",
    "tags": "array(varchar)",
    "attributes": "map(varchar, varchar)",
    "customer": "row(name varchar, address row(city varchar, zip varchar))",
    "items": "array(row(sku varchar, price decimal(9,2)))",
    "dt": "varchar",
    "region": "varchar",
}
# Iceberg has a zoned timestamp, which Hive lacks, and no 16-bit integer.
FOR_ICEBERG = {"event_timestamp": "with_timezone(event_timestamp, 'UTC')", "rating": "CAST(rating AS integer)"}


def catalogs(folder: Path) -> dict[str, dict[str, str]]:
    return {
        "hive": {
            "connector.name": "hive",
            "hive.metastore": "file",
            "hive.metastore.catalog.dir": f"file://{folder}/hive",
            "hive.timestamp-precision": "MICROSECONDS",
            "hive.non-managed-table-writes-enabled": "true",
        },
        "iceberg": {
            "connector.name": "iceberg",
            "iceberg.catalog.type": "TESTING_FILE_METASTORE",
            "hive.metastore.catalog.dir": f"file://{folder}/iceberg",
        },
    }


def location(folder: Path) -> str:
    return "'file://" + str(folder).replace("'", "''") + "'"


def statements(seed: Path, lakes: Path) -> list[str]:
    declared = ", ".join(f"{name} {kind}" for name, kind in COLUMNS.items())
    converted = ", ".join(f"{FOR_ICEBERG.get(name, name)} AS {name}" for name in COLUMNS)
    return [
        "CREATE SCHEMA hive.lake",
        "CREATE SCHEMA iceberg.lake",
        f"""CREATE TABLE hive.lake.seed ({declared})
            WITH (format = 'PARQUET', external_location = {location(seed.parent)})""",
        f"""CREATE TABLE hive.lake.events
            WITH (format = 'PARQUET', external_location = {location(lakes / "trino")}, partitioned_by = ARRAY{KEYS})
            AS SELECT * FROM hive.lake.seed""",
        f"""CREATE TABLE iceberg.lake.events
            WITH (format = 'PARQUET', location = {location(lakes / "trino-iceberg")}, partitioning = ARRAY{KEYS})
            AS SELECT {converted} FROM hive.lake.seed""",
    ]


def write(seed: Path, lakes: Path) -> dict[str, str]:
    """Return the engine's version."""
    with (
        tempfile.TemporaryDirectory(prefix="lakesweep-trino-") as scratch,
        trino_server.start(Path(scratch), catalogs(Path(scratch))) as trino,
    ):
        for sql in statements(seed, lakes):
            trino.run(sql)
        return {"Trino": trino.version()}
