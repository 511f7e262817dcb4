"""Grouping rows by an integer key, in linear time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from secim.arrays import Codes, IntArray
from secim.kernels.jit import kernel

HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
"""Multiplying by this odd number spreads any key over the high bits (Fibonacci hashing)."""


def numbered(keys: NDArray[Any]) -> Codes:
    """Number integers from 0, in order of first appearance.

    >>> numbered(np.array([70, 5, 70]))
    array([0, 1, 0], dtype=int32)
    """
    bits = len(keys).bit_length() + 1
    codes = np.empty(len(keys), np.int32)
    slots, seen = np.zeros(1 << bits, np.int32), np.empty(len(keys) + 1, np.uint64)
    _number(keys.astype(np.uint64), np.uint64(64 - bits), slots, seen, codes)
    return codes


@kernel(inner=True)
def _number(keys: Any, shift: np.uint64, slots: Codes, seen: Any, codes: Codes) -> None:
    count = 0
    for row in range(len(keys)):
        key = keys[row]
        slot = np.int64((key ^ key >> np.uint64(32)) * HASH_MULTIPLIER >> shift)
        while slots[slot] and seen[slots[slot]] != key:
            slot = (slot + 1) & (len(slots) - 1)
        if not slots[slot]:
            count += 1
            slots[slot], seen[count] = count, key
        codes[row] = slots[slot] - 1


@kernel
def counting_sort(
    order: IntArray, labels: NDArray[Any], n_groups: int
) -> tuple[NDArray[np.uint32], IntArray]:
    """Sort the rows in `order` by label, stably. Gives them, and the edges of the groups."""
    edges = np.zeros(n_groups + 2, np.int64)
    for label in labels:
        edges[label + 2] += 1
    for group in range(2, len(edges)):
        edges[group] += edges[group - 1]
    rows = np.empty(len(order), np.uint32)
    for row in order:
        rows[edges[labels[row] + 1]] = row
        edges[labels[row] + 1] += 1
    return rows, edges[:-1]
