"""Rows laid out so that one vector instruction compares dozens of their cells."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from secim.api.clauses import masks_where
from secim.arrays import IntArray, Masks
from secim.kernels.intrinsics import COMPARED_BYTES, differing_bytes
from secim.kernels.jit import kernel
from secim.reducts.decision_table.partition import HASH_MULTIPLIER, Codes, RowGroups
from secim.reducts.decision_table.table import GAP, DecisionTable

SHORT_WORDS = 8


class PackedRows(NamedTuple):
    """Each row as planes of bytes: the lowest byte of every code, then the next, as needed."""

    words: Masks
    n_rows: int
    plane_words: int
    row_words: int
    all_columns: Masks
    """The set of all columns."""
    known: Masks
    """Each row's cells that are not missing. It has no rows if no cell of the table is."""

    @classmethod
    def of(cls, table: DecisionTable, rows: Codes) -> PackedRows:
        """Pack some rows of a table, in the order given."""
        n_columns = len(table.columns)
        planes = max(1, -(-int(table.codes.max(initial=0)).bit_length() // 8))
        plane_words = max(1, -(-n_columns // 8))
        size = len(rows) * planes * plane_words
        words = np.zeros(size + 2 * COMPARED_BYTES // 8, np.uint64)
        _pack(table.codes, rows, words[:size].view(np.uint8).reshape(len(rows), planes, -1))
        all_columns = masks_where(np.ones((1, n_columns), np.bool_))[0]
        known = masks_where((table.codes[:, rows if table.has_missing.any() else []] != GAP).T)
        return cls(words, len(rows), plane_words, planes * plane_words, all_columns, known)

    def grouped(self, columns: IntArray) -> RowGroups:
        """RowGroups that keep together the rows which agree on these columns, and a few others."""
        wanted = np.zeros((self.row_words // self.plane_words, 8 * self.plane_words), np.uint8)
        wanted[:, columns] = 0xFF
        selectors = wanted.view(np.uint64).ravel()
        places = np.flatnonzero(selectors)
        hashes = np.empty(self.n_rows, np.int32)
        shift = np.uint64(64 - max(1, self.n_rows.bit_length() - 1))
        _hash(self, places, selectors[places], shift, hashes)
        return RowGroups.of(hashes)


@kernel(inner=True, forceinline=True)
def difference(rows: PackedRows, first: int, second: int, word: int) -> Any:
    """One word of the clause of two rows."""
    ours, theirs = first * rows.row_words + 8 * word, second * rows.row_words + 8 * word
    differing, plane = np.uint64(0), 0
    while plane < rows.row_words:
        low = differing_bytes(rows.words, ours + plane, theirs + plane)
        high = differing_bytes(rows.words, ours + plane + 4, theirs + plane + 4)
        differing |= low | high << np.uint64(32)
        plane += rows.plane_words
    if len(rows.known):
        return differing & rows.known[first, word] & rows.known[second, word]
    return differing & rows.all_columns[word]


@kernel(inner=True, forceinline=True)
def short_difference(rows: PackedRows, first: int, second: int) -> Any:
    """The clause of two rows of at most `SHORT_WORDS` with no missing cell, in one step."""
    ours, theirs = first * rows.row_words, second * rows.row_words
    plane_bits, row_bits = 8 * rows.plane_words, 8 * rows.row_words
    differing = differing_bytes(rows.words, ours, theirs)
    if row_bits > COMPARED_BYTES:
        differing |= differing_bytes(rows.words, ours + 4, theirs + 4) << np.uint64(32)
    differing &= ~np.uint64(0) >> np.uint64(64 - row_bits)
    differing |= differing >> np.uint64(plane_bits if plane_bits < row_bits else 0)
    differing |= differing >> np.uint64(2 * plane_bits if 2 * plane_bits < row_bits else 0)
    return differing & rows.all_columns[0]


@kernel(inner=True)
def _pack(codes: Codes, rows: Codes, planes: Any) -> None:
    for place in range(len(rows)):
        for plane in range(planes.shape[1]):
            for column in range(len(codes)):
                planes[place, plane, column] = codes[column, rows[place]] >> 8 * plane & 0xFF


@kernel(inner=True)
def _hash(
    rows: PackedRows, places: IntArray, selectors: Masks, shift: np.uint64, hashes: Codes
) -> None:
    for row in range(rows.n_rows):
        mixed = np.uint64(0)
        for each in range(len(places)):
            mixed ^= rows.words[np.uint64(row * rows.row_words + places[each])] & selectors[each]
            mixed *= HASH_MULTIPLIER
            mixed ^= mixed >> np.uint64(32)
        hashes[row] = mixed * HASH_MULTIPLIER >> shift
