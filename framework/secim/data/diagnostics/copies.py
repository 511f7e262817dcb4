"""Finding rows that are copies of each other, as in an oversampled or twice exported table.

Equal rows are natural in a table of a few discrete columns, and new rows will repeat them too. So
rows count as copies only where far more of them repeat than chance accounts for.
"""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from secim.arrays import BoolArray, FloatArray, IntArray
from secim.data.diagnostics.identifiers import id_like
from secim.data.encoder import take
from secim.data.table import Table

Hashes: TypeAlias = NDArray[np.uint64]

_BLOCKS = 4
_FEW_COLUMNS = 10
_MIN_SETS = 20
_COLUMNS_GLANCED_AT = 8
_CELLS_PER_BATCH = 1 << 18
_NEGLIGIBLE, _LIKELY = 1e-9, 0.15
_MAX_DISAGREEMENT = 0.1


def find_copies(table: Table) -> IntArray | None:
    """For each row, the first row that it is a copy of, or itself. None if there are no copies.

    Rows are compared on their candidate columns, apart from those that look like ids.
    """
    values, ids = table.features.values, set(id_like(table.features))
    columns = np.flatnonzero([name not in ids for name in table.features.columns])
    glance = np.sort(_hashes(values, columns[:: len(columns) // _COLUMNS_GLANCED_AT + 1]))
    if not len(columns) or (glance[1:] != glance[:-1]).all():
        return None
    blocks = [_hashes(values, block) for block in np.array_split(columns, _BLOCKS) if len(block)]
    _, firsts, sets, sizes = np.unique(
        np.sum(blocks, axis=0), return_index=True, return_inverse=True, return_counts=True
    )
    if len(firsts) == len(table):
        return None
    repeated = sizes > 1
    # With few columns, or at different times, equal rows with other targets are new observations.
    disagreeing = np.unique(sets[table.y != table.y[firsts[sets]]])
    may_recur = len(columns) <= _BLOCKS or table.times is not None
    if may_recur and len(disagreeing) > _MAX_DISAGREEMENT * repeated.sum():
        return None
    # Rows of nothing but zeros and gaps are alike in any table.
    repeated[repeated] = np.nan_to_num(take(values, firsts[repeated], columns.tolist())).any(axis=1)
    classes = table.y[firsts] if table.classes else np.zeros(len(firsts), dtype=np.int64)
    # An experiment on a few factors may repeat each combination of them equally often.
    may_be_design = len(columns) <= _FEW_COLUMNS and (len(disagreeing) or sizes.min() > 1)
    is_stacked = not may_be_design and _has_stacked_rows(sizes)
    if not (is_stacked or _has_oversampled_class(classes, repeated)):
        expected = np.maximum(
            _expected_by_blocks([block[firsts] for block in blocks]),
            _expected_by_columns(values, firsts, columns),
        )
        repeated &= expected < 1
        if not _exceeds_chance(classes, repeated, -np.expm1(-expected)):
            return None
    return np.where(repeated[sets], firsts[sets], np.arange(len(table)))


def _has_stacked_rows(sizes: IntArray) -> bool:
    """Whether many rows come exactly so many times, and hardly any once more or once less."""
    counts = np.bincount(sizes, minlength=sizes.max() + 2)
    return bool((counts[2:-1] >= np.maximum(_MIN_SETS, 9 * (counts[1:-2] + counts[3:]))).any())


def _has_oversampled_class(classes: IntArray, repeated: BoolArray) -> bool:
    """Whether many rows of one class repeat, but hardly any of the most varied class."""
    distinct, counts = np.bincount(classes), np.bincount(classes, repeated)
    shares = counts / distinct.clip(1)
    stands_out = shares >= max(0.4, 20 * shares[distinct.argmax()])
    return bool((stands_out & (counts >= _MIN_SETS)).any())


def _exceeds_chance(classes: IntArray, repeated: BoolArray, chances: FloatArray) -> bool:
    """Whether, in some class, far more distinct rows repeat than their chances add up to."""
    # With chances this high, a table that is long enough repeats every row.
    if chances.mean() >= _LIKELY:
        return False
    expected = np.maximum(np.bincount(classes, chances), np.bincount(classes) * chances.mean())
    return bool((np.bincount(classes, repeated) > 3 * expected + 3 * np.sqrt(expected)).any())


def _hashes(values: FloatArray, columns: IntArray) -> Hashes:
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


def _expected_by_blocks(blocks: list[Hashes]) -> FloatArray:
    """For each distinct row, how many others would equal it by chance, if columns go together.

    The rows that equal it outside one block of columns each match that block as often as any does.
    """
    whole = np.sum(blocks, axis=0)
    expected = [_others(whole - block) * _others(block) / len(whole) for block in blocks]
    return np.asarray(np.max(expected, axis=0))


def _expected_by_columns(values: FloatArray, rows: IntArray, columns: IntArray) -> FloatArray:
    """For each distinct row, how many others would equal it by chance, if columns are unrelated."""
    expected = np.full(len(rows), float(len(rows)))
    for column in columns:
        cells = values[rows, column]
        present = cells[~np.isnan(cells)]
        is_whole = len(present) > 0 and not (present % 1).any()
        least = 1 / (float(present.max()) - float(present.min()) + 1) if is_whole else 0.0
        expected *= np.maximum(_others(cells) / len(rows), least)
        if expected.max() < _NEGLIGIBLE:
            break
    return expected


def _others(cells: Hashes | FloatArray) -> IntArray:
    """How many other cells equal each."""
    _, codes, counts = np.unique(cells, return_inverse=True, return_counts=True)
    return np.asarray(counts[codes] - 1)
