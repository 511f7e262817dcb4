"""From families of reducts to counts, or to the reducts themselves."""

import numpy as np

import secim
from secim import lowest_bit, popcount
from secim_plugins.solvers.bitset.state import ONE, ZERO, Families


@secim.kernel
def add_to_tally(
    found: Families, n_found: int, by_size: secim.IntArray, by_column: secim.IntArray
) -> None:
    """Count the families' reducts, without listing them. `by_column` has 64 places for a word."""
    sizes, counts = np.zeros(n_found, np.int64), np.zeros(n_found, np.int64)
    for word in range(len(found.prefixes)):
        for family in range(n_found):
            sizes[family] += popcount(found.prefixes[word, family])
            counts[family] += popcount(found.leaves[word, family])
    for family in range(n_found):
        size = np.uint64(sizes[family] + (counts[family] > 0))
        counts[family] = max(counts[family], 1)
        by_size[size] += counts[family]
    for word in range(len(found.prefixes)):
        # How often each of the eight bytes of a prefix, and of leaves, has each value.
        by_value = np.zeros((16, 256), np.int64)
        for family in range(n_found):
            prefix, leaves = found.prefixes[word, family], found.leaves[word, family]
            count = counts[family]
            if prefix:  # On a wide table, most words are empty.
                for byte in range(8):
                    by_value[byte, np.uint8(prefix >> np.uint64(8 * byte))] += count
            for byte in range(8):
                by_value[8 + byte, np.uint8(leaves >> np.uint64(8 * byte))] += 1
        for table in range(16):
            for bit in range(7, -1, -1):  # Count the top bit, then fold it away.
                for value in range(1 << bit):
                    with_bit = by_value[table, (1 << bit) + value]
                    by_column[64 * word + 8 * (table % 8) + bit] += with_bit
                    by_value[table, value] += with_bit


@secim.kernel(inner=True)
def add_weighted(
    found: Families, n_found: int, by_size: secim.FloatArray, by_column: secim.FloatArray
) -> None:
    """As `add_to_tally`, by the families' weights. A sample has too few to repay its tables."""
    for family in range(n_found):
        size = n_leaves = 0
        for word in range(len(found.prefixes)):
            size += popcount(found.prefixes[word, family])
            n_leaves += popcount(found.leaves[word, family])
        each = found.weights[family]
        total = each * max(n_leaves, 1)
        by_size[size + (n_leaves > 0)] += total
        for word in range(len(found.prefixes)):
            _add_to_columns(found.prefixes[word, family], total, by_column[64 * word :])
            _add_to_columns(found.leaves[word, family], each, by_column[64 * word :])


@secim.kernel(inner=True)
def _add_to_columns(columns: np.uint64, weight: float, by_column: secim.FloatArray) -> None:
    while columns:
        by_column[lowest_bit(columns)] += weight
        columns &= columns - ONE


@secim.kernel(inner=True)
def list_reducts(found: Families, start: int, stop: int, reducts: secim.Masks) -> tuple[int, int]:
    """Fill `reducts` from the families from `start` on, using up their leaves.

    Return the first family that is not finished, and the number of reducts written.
    """
    width, n_reducts = len(found.prefixes), 0
    for family in range(start, stop):
        first = n_reducts
        for leaf_word in range(width):
            rest = found.leaves[leaf_word, family]
            while rest or (leaf_word == width - 1 and n_reducts == first):
                if n_reducts == len(reducts):
                    found.leaves[leaf_word, family] = rest
                    return family, n_reducts
                for word in range(width):
                    reducts[n_reducts, word] = found.prefixes[word, family]
                reducts[n_reducts, leaf_word] |= rest & ~(rest - ONE)
                rest &= rest - ONE
                n_reducts += 1
            found.leaves[leaf_word, family] = ZERO
    return stop, n_reducts
