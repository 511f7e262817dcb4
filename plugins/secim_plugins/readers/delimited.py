"""Delimited text."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import secim

if TYPE_CHECKING:
    import polars as pl


class Csv(secim.Reader):
    """Comma-separated text with a header."""

    name = "csv"
    endings = (".csv",)

    def read(self, path: Path) -> pl.DataFrame:
        import polars as pl

        return pl.read_csv(path, infer_schema_length=None, null_values=["?"])
