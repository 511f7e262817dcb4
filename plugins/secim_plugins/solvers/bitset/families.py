"""From families of reducts to counts, or to the reducts themselves."""

import numpy as np

import secim
from secim.bits import popcount

from .state import ONE, ZERO, Families


@secim.kernel
def add_to_tally(
    found: Families, n_found: int, by_size: secim.IntArray, by_column: secim.IntArray
) -> None:
    """Count the families' reducts, without listing them. `by_column` has 64 places for a word."""
    sizes, counts = np.zeros(n_found, np.int64), np.zeros(n_found, np.int64)
    for word in range(len(found.stems)):
        for family in range(n_found):
            sizes[family] += popcount(found.stems[word, family])
            counts[family] += popcount(found.endings[word, family])
    for family in range(n_found):
        size = np.uint64(sizes[family] + (counts[family] > 0))
        counts[family] = max(counts[family], 1)
        by_size[size] += counts[family]
    for word in range(len(found.stems)):
        # How often each of the eight bytes of a stem, and of endings, has each value.
        by_value = np.zeros((16, 256), np.int64)
        for family in range(n_found):
            stem, endings = found.stems[word, family], found.endings[word, family]
            count = counts[family]
            for byte in range(8):
                by_value[byte, np.uint8(stem >> np.uint64(8 * byte))] += count
                by_value[8 + byte, np.uint8(endings >> np.uint64(8 * byte))] += 1
        for table in range(16):
            for bit in range(7, -1, -1):  # Count the top bit, then fold it away.
                for value in range(1 << bit):
                    with_bit = by_value[table, (1 << bit) + value]
                    by_column[64 * word + 8 * (table % 8) + bit] += with_bit
                    by_value[table, value] += with_bit


@secim.kernel(_nrt=False)
def spell_out(found: Families, start: int, stop: int, reducts: secim.Masks) -> tuple[int, int]:
    """Write the reducts of the families from `start` on, for as long as any family would fit.

    Return the first family that is not written, and the number of reducts that are.
    """
    width, n_reducts = len(found.stems), ZERO
    for family in range(start, stop):
        if np.int64(n_reducts) + 64 * width > len(reducts):
            return family, np.int64(n_reducts)  # type: ignore[return-value]
        first = n_reducts
        for ending_word in range(width):
            rest = found.endings[ending_word, family]
            while rest or (ending_word == width - 1 and n_reducts == first):
                for word in range(width):
                    reducts[n_reducts, word] = found.stems[word, family]
                reducts[n_reducts, ending_word] |= rest & ~(rest - ONE)
                rest &= rest - ONE
                n_reducts += ONE
    return stop, np.int64(n_reducts)  # type: ignore[return-value]
