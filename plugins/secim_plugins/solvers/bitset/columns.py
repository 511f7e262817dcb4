"""Operations on one column set."""

import numpy as np

import secim
from secim.kernels.bits import lowest_bit, popcount
from secim_plugins.solvers.bitset.state import ONE, Words, step

ENOUGH_TO_COMPARE = 16


@step
def bit_of(column: int) -> np.uint64:
    """A column's bit within its word."""
    return ONE << np.uint64(column & 63)


@step
def size_of(columns: Words) -> int:
    """How many columns there are."""
    size = 0
    for word in range(len(columns)):
        size += popcount(columns[word])
    return size


@step
def cost_of(columns: Words, costs: secim.FloatArray) -> float:
    """The total cost of the columns."""
    cost = 0.0
    for word in range(len(columns)):
        rest = columns[word]
        while rest:
            cost += costs[64 * word + lowest_bit(rest)]
            rest &= rest - ONE
    return cost


@step
def best_of(columns: Words, gains: secim.FloatArray) -> int:
    """The column with the greatest gain, the earliest on a tie; -1 if there are no columns.

    Of very many columns only the first few words are compared, or taking each in turn would cost
    the square of their number.
    """
    best, most, n_compared = -1, -np.inf, 0
    for word in range(len(columns)):
        if n_compared >= ENOUGH_TO_COMPARE:
            break
        rest = columns[word]
        n_compared += popcount(rest)
        while rest:
            column = 64 * word + lowest_bit(rest)
            rest &= rest - ONE
            if gains[column] > most:
                best, most = column, gains[column]
    return best
