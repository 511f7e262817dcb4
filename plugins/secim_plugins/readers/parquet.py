"""Parquet."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import secim

if TYPE_CHECKING:
    import polars as pl


class Parquet(secim.Reader):
    """A Parquet file, with the types that it declares. NaN is a missing cell."""

    name = "parquet"
    endings = (".parquet", ".pq")

    def read(self, path: Path) -> pl.DataFrame:
        from secim_plugins.readers.parsing.numbers import finite

        with secim.faults_of(path):
            frame = self.read_verbatim(path)
            return finite(frame, frame.columns, lambda row: f"row {row + 1}")

    def read_verbatim(self, path: Path) -> pl.DataFrame:
        import polars as pl

        with secim.faults_of(path, "Parquet"):
            scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
            secim.require_size(scan.select(pl.len()).collect().item(), len(scan.collect_schema()))
            return scan.collect()
