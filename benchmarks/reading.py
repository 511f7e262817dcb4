"""Reading a table through secim, against Polars' own read of the same file.

python -m benchmarks.reading [NAME...]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import print_table, race
from secim.api.reading import read_frame, reader_for
from secim.api.registry import installed

LESSON = Path(__file__).parent.parent / "specs/data/ders.csv"


def decimals(n_rows, n_columns):
    return pl.DataFrame(np.random.default_rng(0).normal(size=(n_rows, n_columns)).round(4))


def words(n_rows, n_columns):
    codes = np.random.default_rng(0).integers(4, size=(n_columns, n_rows))
    levels = pl.Series(["north", "south", "east", "west"])
    return pl.DataFrame({f"w{place}": levels.gather(each) for place, each in enumerate(codes)})


def mixed(n_rows, n_columns):
    """Decimals with one cell in a hundred empty, integers, and a fifth of the columns words."""
    share = n_columns // 5
    gappy = decimals(n_rows, 2 * share).select(pl.when(pl.all() < 2.33).then(pl.all()))
    counts = np.random.default_rng(1).integers(1000, size=(n_rows, 2 * share))
    integers = pl.DataFrame(counts, schema=[f"n{place}" for place in range(2 * share)])
    return words(n_rows, share).hstack(integers).hstack(gappy)


TURKISH = {"separator": ";", "decimal_comma": True}
CASES = {
    "lesson.csv": (lambda: pl.read_csv(LESSON), {}),
    "tall.csv": (lambda: decimals(1_000_000, 100), {}),
    "wide.csv": (lambda: decimals(100, 100_000), {}),
    "tall-mixed.csv": (lambda: mixed(1_000_000, 100), {}),
    "wide-mixed.csv": (lambda: mixed(100, 100_000), {}),
    "tall-words.csv": (lambda: words(1_000_000, 100), {}),
    "wide-words.csv": (lambda: words(100, 100_000), {}),
    "tall-turkish.csv": (lambda: decimals(1_000_000, 100), TURKISH),
    "wide-turkish.csv": (lambda: decimals(100, 100_000), TURKISH),
    "tall.parquet": (lambda: decimals(1_000_000, 100), {}),
    "wide.parquet": (lambda: decimals(100, 100_000), {}),
}


def measure(name):
    make, dialect = CASES[name]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        if path.suffix == ".csv":
            make().write_csv(path, **dialect)
        else:
            make().write_parquet(path)
        own = pl.read_csv if path.suffix == ".csv" else pl.read_parquet
        reader = reader_for(path, {}, installed())
        (ours, frame), (theirs, expected) = race(
            lambda: read_frame(path, reader), lambda: own(path, **dialect), patience=8
        )
    assert frame.equals(expected), name
    return name, f"{frame.height:,} × {frame.width:,}", ours, theirs, ours / theirs


if __name__ == "__main__":
    header = ["File", "Shape", "secim, CPU s", "Polars, CPU s", "Ratio"]
    print_table(header, map(measure, sys.argv[1:] or CASES))
