"""Finding rows that are copies of each other, as in an oversampled or twice exported table.

Equal rows are natural in a table of a few discrete columns, and new rows will repeat them too. So
rows count as copies only where far more of them repeat than chance accounts for.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from secim.arrays import FloatArray, IntArray, sample_rows, take
from secim.data.diagnostics.identifiers import id_like
from secim.data.table import Table

Hashes: TypeAlias = NDArray[np.uint64]

_BLOCKS = 4
_FEW_COLUMNS = 10
_MIN_SETS = 20
_CELLS_PER_BATCH = 1 << 18


def find_copies(table: Table) -> IntArray | None:
    """For each row, the first row that it is a copy of, or itself. None if there are no copies."""
    values, columns = table.features.values, _compared_columns(table)
    if not len(columns):
        return None
    blocks = np.array([row_hashes(values, block) for block in _blocks_of(columns)])
    _, firsts, sets, sizes = np.unique(
        blocks.sum(axis=0), return_index=True, return_inverse=True, return_counts=True
    )
    # Rows of nothing but zeros and missing cells are alike in any table.
    repeated = sizes > 1
    repeated[repeated] = np.nan_to_num(take(values, firsts[repeated], columns.tolist())).any(axis=1)
    if not repeated.any():
        return None
    # Equal rows with different targets may be replicates of an experiment, or of another time.
    conflicts = len(np.unique(sets[table.y != table.y[firsts[sets]]])) / repeated.sum()
    are_replicates = conflicts > (0.4 if table.rows.times is None else 0.1)
    if are_replicates and (len(columns) <= _BLOCKS or table.rows.times is not None):
        return None
    may_be_factorial = are_replicates or (len(columns) <= _FEW_COLUMNS and np.ptp(sizes) == 0)
    if may_be_factorial or not _has_stacked_rows(sizes):
        rows = np.flatnonzero((repeated | (sizes == 1))[sets])
        classes = table.y[rows] if table.classes else np.zeros(len(rows), dtype=np.int64)
        factor = 100 if are_replicates else 5
        if not _exceeds_chance(values, rows, columns, blocks[:, rows], classes, factor):
            return None
    return np.where(repeated[sets], firsts[sets], np.arange(len(table)))


def _compared_columns(table: Table) -> IntArray:
    """The candidates, less ids and the few, such as a time of export, in which copies differ.

    There are none if a few columns of each block already tell all rows apart.
    """
    values, ids = table.features.values, set(id_like(table.features))
    columns = np.flatnonzero([name not in ids for name in table.features.columns])
    has_repeats = False
    for block in _blocks_of(columns):
        hashes = row_hashes(values, block[:: len(block) // 8 + 1])
        order = np.argsort(hashes)
        pairs = np.flatnonzero(hashes[order[1:]] == hashes[order[:-1]])
        has_repeats |= len(pairs) > 0
        if len(pairs) >= _MIN_SETS and len(columns) >= _BLOCKS:
            pairs = pairs[sample_rows(len(pairs))]
            first, second = order[pairs], order[pairs + 1]
            cells = [
                np.nan_to_num(take(values, rows, columns.tolist())) for rows in (first, second)
            ]
            differing = (cells[0] != cells[1]).mean(axis=0) > 0.05
            is_few = 0 < differing.sum() <= max(1, len(columns) // 5)
            if is_few and (table.y[first] == table.y[second]).mean() >= 0.95:
                return np.asarray(columns[~differing])
    return columns if has_repeats else columns[:0]


def _blocks_of(columns: IntArray) -> list[IntArray]:
    return [block for block in np.array_split(columns, _BLOCKS) if len(block)]


def row_hashes(values: FloatArray, columns: IntArray) -> Hashes:
    """A sum over each row's cells, so that those of blocks of columns add up."""
    hashes, step = np.zeros(len(values), dtype=np.uint64), max(1, _CELLS_PER_BATCH // len(values))
    for start in range(0, len(columns), step):
        some = columns[start : start + step]
        cells = values.T[some] + 0.0  # The sum turns -0.0 into 0.0.
        cells[np.isnan(cells)] = np.nan
        bits = cells.view(np.uint64)
        bits += some.astype(np.uint64)[:, np.newaxis] * np.uint64(0x2545F4914F6CDD1D)
        for _ in range(2):
            bits ^= bits >> np.uint64(32)
            bits *= np.uint64(0x9E3779B97F4A7C15)
        hashes += (bits ^ (bits >> np.uint64(32))).sum(axis=0)
    return hashes


def _has_stacked_rows(sizes: IntArray) -> bool:
    """Whether many rows come exactly so many times, and hardly any once more or once less."""
    counts = np.bincount(sizes, minlength=sizes.max() + 2)
    return bool((counts[2:-1] >= np.maximum(_MIN_SETS, 9 * (counts[1:-2] + counts[3:]))).any())


def _exceeds_chance(
    values: FloatArray,
    rows: IntArray,
    columns: IntArray,
    blocks: Hashes,
    classes: IntArray,
    factor: float,
) -> bool:
    """Whether, in some class, too many rows repeat `factor` times as often as any model expects."""
    keys = blocks.sum(axis=0) + classes.astype(np.uint64)
    _, firsts, sizes = np.unique(keys, return_index=True, return_counts=True)
    rows, blocks, classes = rows[firsts], blocks[:, firsts], classes[firsts]
    n_sets = np.bincount(classes).clip(1)
    # Whatever the columns, a class does not repeat far more than a more varied one by chance.
    repeats = np.bincount(classes, sizes - 1) / n_sets
    if (repeats[n_sets >= _MIN_SETS] >= max(1, 20 * repeats[n_sets.argmax()])).any():
        return True
    exceeds = np.ones(len(n_sets), dtype=np.bool_)
    for expected in _expected_repeats(values, rows, columns, blocks, classes, sizes):
        # The estimate for one row is noisy, so the mean of its class and of all is the least.
        means = np.maximum(np.bincount(classes, expected) / n_sets, expected.mean())
        expected = np.maximum(expected, means[classes])
        surprises = np.bincount(classes, sizes - 1 > factor * expected)
        by_chance = np.bincount(classes, np.where(factor * expected < 1, expected, 0.05))
        exceeds &= surprises > 3 * by_chance + 3 * np.sqrt(by_chance)
        if not exceeds.any():
            return False
    return True


def _expected_repeats(
    values: FloatArray,
    rows: IntArray,
    columns: IntArray,
    blocks: Hashes,
    classes: IntArray,
    sizes: IntArray,
) -> Iterator[FloatArray]:
    """How many other rows of its class would equal each distinct row, under several models.

    In the first models one block of columns is independent of the rest; in the last, each column.
    """

    def others_alike(cells: Hashes | FloatArray) -> FloatArray:
        codes = np.unique(cells, return_inverse=True)[1] * (classes.max() + 1) + classes
        codes = np.unique(codes, return_inverse=True)[1]
        return np.asarray(np.bincount(codes, sizes)[codes] - sizes)

    class_sizes = np.bincount(classes, sizes)[classes]
    n_others = (class_sizes - sizes).clip(1)
    for block in blocks:
        yield others_alike(blocks.sum(axis=0) - block) * others_alike(block) / n_others
    expected = class_sizes.astype(np.float64)
    for column in columns:
        cells = values[rows, column]
        present = cells[~np.isnan(cells)]
        is_whole = len(present) > 0 and not (present % 1).any()
        least = 1 / (float(present.max()) - float(present.min()) + 1) if is_whole else 0.0
        expected = expected * np.maximum(others_alike(cells) / n_others, least)
        if expected.max() < 1e-9:
            break
    yield expected
