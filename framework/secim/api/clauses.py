"""The discernibility function as bit masks."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from secim.arrays import BoolArray, IntArray, Masks


@dataclass(frozen=True, eq=False)
class Clauses:
    """Column sets that a reduct must each meet.

    Those given to a solver, except for sampling, are minimised: none is empty, and none contains
    another. With no clauses at all, the one reduct is the empty set.
    """

    masks: Masks
    n_columns: int

    @classmethod
    def of(cls, sets: Iterable[Iterable[int]], n_columns: int) -> Clauses:
        """Build clauses from column positions, as they are: nothing is absorbed."""
        return cls(masks_of(sets, n_columns), n_columns)

    def __len__(self) -> int:
        return len(self.masks)

    def sets(self) -> list[tuple[int, ...]]:
        """Each clause as its column positions, in ascending order."""
        return sets_of(self.masks)

    def pack(self, sets: Iterable[Iterable[int]]) -> Masks:
        """Masks as wide as these clauses, for a solver to yield."""
        return masks_of(sets, self.n_columns)

    @staticmethod
    def unpack(masks: Masks) -> list[tuple[int, ...]]:
        """Each mask as its column positions, in ascending order: the inverse of `pack`."""
        return sets_of(masks)


def word_count(n_columns: int) -> int:
    """How many 64-bit words a mask over this many columns has."""
    return max(1, -(-n_columns // 64))


def masks_of(sets: Iterable[Iterable[int]], n_columns: int) -> Masks:
    """Pack sets of column positions into masks."""
    words = word_count(n_columns)
    numbers = (sum(1 << int(column) for column in set(columns)) for columns in sets)
    packed = bytearray().join(number.to_bytes(8 * words, "little") for number in numbers)
    return np.frombuffer(packed, dtype=np.uint64).reshape(-1, words)


def members_of(masks: Masks) -> BoolArray:
    """Unpack masks into one row of flags each, 64 for every word."""
    octets = np.ascontiguousarray(masks).view(np.uint8)
    return np.unpackbits(octets, axis=1, bitorder="little").view(np.bool_)


def masks_where(members: BoolArray) -> Masks:
    """Pack rows of flags, one for each column, into masks."""
    octets = np.zeros((len(members), 8 * word_count(members.shape[1])), dtype=np.uint8)
    packed = np.packbits(members, axis=1, bitorder="little")
    octets[:, : packed.shape[1]] = packed
    return octets.view(np.uint64)


def masks_at(positions: NDArray[np.integer], sizes: IntArray, n_columns: int) -> Masks:
    """Pack sets that are given end to end, as `flat_positions` and `sizes_of` give them."""
    masks = np.zeros((len(sizes), word_count(n_columns)), dtype=np.uint64)
    words = np.repeat(np.arange(len(sizes)) * masks.shape[1], sizes) + (positions >> 6)
    np.bitwise_or.at(masks.reshape(-1), words, 1 << (positions & 63).astype(np.uint64))
    return masks


def sizes_of(masks: Masks) -> IntArray:
    """How many columns each set has."""
    return np.asarray(np.bitwise_count(masks).sum(axis=1, dtype=np.int64))


def flat_positions(masks: Masks) -> IntArray:
    """The column positions of all the sets, end to end. Empty words cost next to nothing."""
    rows, words = np.nonzero(masks)
    places, bits = np.divmod(np.flatnonzero(members_of(masks[rows, words][:, None])), 64)
    return np.asarray(words[places] * 64 + bits)


def sets_of(masks: Masks) -> list[tuple[int, ...]]:
    """Unpack masks into their column positions, in ascending order."""
    positions = iter(flat_positions(masks).tolist())
    return [tuple(islice(positions, size)) for size in sizes_of(masks).tolist()]
