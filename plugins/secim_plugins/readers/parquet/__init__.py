"""Parquet."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import secim

if TYPE_CHECKING:
    import polars as pl


class Parquet(secim.Reader):
    """A Parquet file, with the types that it declares. NaN is a missing cell.

    The unnamed index of a pandas frame is left out.
    """

    name = "parquet"
    endings = (".parquet", ".pq")

    def read(self, path: Path) -> pl.DataFrame:
        with secim.reading_errors(path):
            frame = self.read_verbatim(path)
            return secim.cells.with_finite_floats(
                frame, frame.columns, lambda row: f"row {row + 1}"
            )

    def read_verbatim(self, path: Path) -> pl.DataFrame:
        from secim_plugins.readers.parquet.parser import parquet_columns

        with secim.reading_errors(path, "Parquet"):
            return parquet_columns(path)
