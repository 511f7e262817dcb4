"""From a Parquet file to its columns, with the types of pandas that Polars does not read."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from unicodedata import normalize

import polars as pl

import secim

UNNAMED_INDEX = re.compile("__index_level_[0-9]+__")
COMMON_TYPES = {pl.Float64, pl.Int64, pl.String}
ANY_ZONE = "POLARS_IGNORE_TIMEZONE_PARSE_ERROR"


def parquet_columns(path: Path) -> pl.DataFrame:
    """The file's columns, but for an unnamed pandas index."""
    with _any_time_zone():
        scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
        schema = scan.collect_schema()
        secim.require_size(scan.select(pl.len()).collect().item(), len(schema))
        frame = scan.collect()
        others = {name: dtype for name, dtype in schema.items() if type(dtype) not in COMMON_TYPES}
        converted = {
            name: _converted(frame[name])
            for name, dtype in others.items()
            if _needs_conversion(dtype)
        }
    categorical = [name for name, dtype in others.items() if isinstance(dtype, pl.Categorical)]
    frame = secim.cells.with_replaced(frame, converted | _ordered(path, categorical))
    if index := list(filter(UNNAMED_INDEX.fullmatch, schema)):
        secim.note(f"{index[0]!r} is the index of a pandas frame, and is left out")
        frame = frame.drop(index)
    if not "".join(schema).isascii():
        frame.columns = [normalize("NFC", name) for name in frame.columns]
    return frame


@contextmanager
def _any_time_zone() -> Iterator[None]:
    """Polars panics at a zone such as +05:30, and this variable is its only switch for that."""
    is_set = ANY_ZONE in os.environ
    os.environ.setdefault(ANY_ZONE, "1")
    try:
        yield
    finally:
        if not is_set:
            os.environ.pop(ANY_ZONE, None)


def _needs_conversion(dtype: pl.DataType) -> bool:
    if isinstance(dtype, pl.Datetime):
        return (dtype.time_zone or "").startswith(("+", "-"))
    return isinstance(dtype, pl.BaseExtension)


def _converted(column: pl.Series) -> pl.Series:
    """Times with an offset for a zone as UTC, and an extension type as it is stored."""
    if isinstance(column.dtype, pl.Datetime):
        return column.to_physical().cast(pl.Datetime(column.dtype.time_unit, "UTC"))
    return column.ext.storage()


def _ordered(path: Path, names: list[str]) -> dict[str, pl.Series]:
    """Those of these categorical columns that have an order, which Polars does not read."""
    if not names:
        return {}
    if not find_spec("pyarrow"):
        described = json.loads(pl.read_parquet_metadata(path).get("pandas", "{}"))
        for column in described.get("columns", ()):
            if (column.get("metadata") or {}).get("ordered"):
                secim.note(
                    f"the order of the levels of {column['name']!r} is read only with pyarrow"
                )
        return {}
    from pyarrow import parquet  # type: ignore[import-untyped]

    with parquet.ParquetFile(path) as file:
        schema = file.schema_arrow
        names = [name for name in names if getattr(schema.field(name).type, "ordered", False)]
        table = file.read(names)
    return {name: secim.cells.from_arrow(table[name], name) for name in names}
