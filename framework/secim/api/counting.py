"""Counting a batch of column sets, by size and by column."""

import numpy as np

from secim.arrays import IntArray, Masks
from secim.kernels.intrinsics import lowest_bit, popcount
from secim.kernels.jit import kernel


@kernel(inner=True)
def count_sets(masks: Masks, by_size: IntArray, by_column: IntArray) -> None:
    """Add the sets to both counts.

    Neighbouring reducts share most of their columns, so only the changes are visited: a column is
    credited with all the sets that remain when it enters, and debited when it leaves.
    """
    for place in range(len(masks)):
        remaining, size = len(masks) - place, 0
        for word in range(masks.shape[1]):
            current = masks[place, word]
            size += popcount(current)
            changed = current ^ masks[place - 1, word] if place else current
            while changed:
                bit = lowest_bit(changed)
                entered = current >> np.uint64(bit) & np.uint64(1)
                by_column[64 * word + bit] += remaining if entered else -remaining
                changed &= changed - np.uint64(1)
        by_size[size] += 1
