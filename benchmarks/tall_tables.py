"""The keys of tall random tables of 16 columns, beside Desbordante's HPIValid, on one thread.

    python -m benchmarks.tall_tables [SHAPE ...]

Both start from the same CSV file. The peer is the PyPI package `desbordante`.
"""

import sys
import tempfile
from pathlib import Path

import desbordante
import numpy as np
import polars as pl

import secim
from benchmarks.harness import print_table, race

LEVELS = {
    "4 values": [4] * 16,
    "10 values": [10] * 16,
    "100 values": [100] * 16,
    "1,000 values": [1000] * 16,
    "2 to 65,536 values": [2**power for power in range(1, 17)],
}
HEIGHTS = (100_000, 1_000_000)


def our_keys(path):
    keys = secim.find_reducts(pl.read_csv(path), jobs=1)
    return {tuple(map(int, key)) for key in keys}


def their_keys(path):
    search = desbordante.ucc.algorithms.HPIValid()
    search.load_data(table=(str(path), ",", True))
    search.execute()
    return {tuple(key.indices) for key in search.get_uccs()}


def measure(shape, path):
    before = None
    for height in HEIGHTS:
        cells = np.random.default_rng(0).integers(LEVELS[shape], size=(height, 16))
        pl.DataFrame(cells, schema=list(map(str, range(16)))).unique().write_csv(path)
        if not before:
            our_keys(path)  # Compile the kernels.
        (ours, keys), (theirs, expected) = race(
            lambda: our_keys(path), lambda: their_keys(path), rounds=3, patience=2
        )
        assert keys == expected
        yield shape, height, len(keys), ours, theirs, theirs / ours, ours / before if before else ""
        before = ours


def main(shapes):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        rows = (row for shape in shapes or LEVELS for row in measure(shape, path))
        header = ["Each column", "Rows", "Keys", "secim, s", "HPIValid, s", "Ratio", "Growth"]
        print_table(header, rows)


if __name__ == "__main__":
    main(sys.argv[1:])
