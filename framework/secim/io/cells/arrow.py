"""The Arrow types that Polars does not take over as they are."""

from typing import Any

import polars as pl


def from_arrow(column: Any, name: str) -> pl.Series:
    """Convert a pyarrow column. An ordered dictionary becomes an Enum, and a zoned time UTC."""
    if getattr(column.type, "tz", None):  # Polars refuses a zone such as +05:30.
        naive = pl.Series(name, column.cast(f"timestamp[{column.type.unit}]"))
        return naive.dt.replace_time_zone("UTC")
    series = pl.Series(name, column)
    if not getattr(column.type, "ordered", False):
        return series
    whole = column.combine_chunks() if hasattr(column, "chunks") else column
    return series.cast(pl.String).cast(pl.Enum(pl.Series(whole.dictionary).cast(pl.String)))
