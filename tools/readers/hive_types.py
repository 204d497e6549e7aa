"""The type that a Hive table would declare for each of a file's, in Trino's spelling."""

import pyarrow as pa

# Hive has no unsigned or 16-bit float type, no UUID and no untyped column. These are the nearest that it has.
NEAREST = {
    **{"int8": "tinyint", "int16": "smallint", "int32": "integer", "int64": "bigint", "duration": "bigint"},
    **{"uint8": "smallint", "uint16": "integer", "uint32": "bigint", "uint64": "bigint"},
    **{"halffloat": "real", "float": "real", "double": "double", "bool": "boolean"},
    **{"string": "varchar", "binary": "varbinary", "fixed_size_binary": "varbinary", "extension": "varbinary"},
    **{"date32": "date", "timestamp": "timestamp", "time32": "time", "time64": "time", "null": "integer"},
}


def members(fields: pa.Schema | pa.StructType) -> list[pa.Field]:
    """Hive's names have no case, so it can declare only the first of two that differ by it."""
    first: dict[str, pa.Field] = {}
    for field in fields:
        first.setdefault(field.name.lower(), field)
    return list(first.values())


def columns(fields: pa.Schema | pa.StructType) -> str:
    return ", ".join(f'"{field.name.lower()}" {declared(field.type)}' for field in members(fields))


def declared(kind: pa.DataType) -> str:
    if pa.types.is_struct(kind):
        return f"row({columns(kind)})"
    if pa.types.is_map(kind):
        return f"map({declared(kind.key_type)}, {declared(kind.item_type)})"
    if pa.types.is_list(kind):
        return f"array({declared(kind.value_type)})"
    if pa.types.is_decimal(kind):
        return f"decimal({kind.precision},{kind.scale})"
    return NEAREST[str(kind).replace("<", "[").split("[")[0]]
