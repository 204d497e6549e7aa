"""Athena runs only in AWS. It follows Trino, except in the entries here, which follow the Athena User Guide."""

import dataclasses

from tools.readers import hive_types
from tools.readers.cases import Case, cases
from tools.readers.table import Entry, Table

UPDATES = "Handle schema updates"
TYPES = "Change a column data type"

# The guide's SerDe properties, for Trino's settings of the same effect.
PROPERTIES = {
    "hive.orc.use-column-names=true": "the SerDe property orc.column.index.access=false",
    "hive.parquet.use-column-names=false": "the SerDe property parquet.column.index.access=true",
}
# The guide's list of the only types that can be read as others.
READABLE_AS = {
    "varchar": ("tinyint", "smallint", "integer", "bigint"),
    "tinyint": ("smallint", "integer", "bigint"),
    "smallint": ("integer", "bigint"),
    "integer": ("bigint",),
    "real": ("double",),
}


def departure(case: Case, trino: Entry) -> Entry:
    if case.families == {"edit"}:
        return dataclasses.replace(trino, setting=PROPERTIES[trino.setting], page=UPDATES) if trino.setting else trino
    declared = {sample.name: hive_types.declared(sample.columns[0][0].type) for sample in case.samples}
    # The guide says nothing of a column without a type, nor of types that a table would declare alike.
    if "null" in declared or len(set(declared.values())) == 1:
        return trino
    first = declared.pop(trino.fine_first, None)
    serves_both = first in READABLE_AS.get(next(iter(declared.values())), ())
    fine_first = trino.fine_first if serves_both else ""
    if trino.outcome == "fails":
        # The guide makes no exception for small values.
        athena = dataclasses.replace(trino, fine_first=fine_first, modest=trino.modest and "fails")
        return athena if athena == trino else dataclasses.replace(athena, page=TYPES)
    # No two types are each readable as the other, so one order is always refused.
    return Entry(trino.format, trino.place, trino.one, trino.other, "fails", fine_first, page=TYPES)


def departures(trino: Table) -> Table:
    named = {case.key: case for case in cases()}
    entries = ((departure(named[entry.key()], entry), entry) for entry in trino.entries)
    return Table(trino.version, [athena for athena, entry in entries if athena != entry])
