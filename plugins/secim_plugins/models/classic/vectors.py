"""The small loops that the models' kernels are made of."""

from __future__ import annotations

import secim

helper = secim.kernel(inner=True, fastmath={"contract"})
"""For a kernel that allocates nothing. It counts no references, which costs more than a short
loop does."""


@helper
def set_multiple(result: secim.FloatArray, factor: float, values: secim.FloatArray) -> None:
    for place in range(len(result)):
        result[place] = factor * values[place]


@helper
def add_multiple(total: secim.FloatArray, factor: float, values: secim.FloatArray) -> None:
    for place in range(len(total)):
        total[place] += factor * values[place]


@secim.kernel(inner=True, fastmath={"reassoc", "contract"})
def dot(left: secim.FloatArray, right: secim.FloatArray) -> float:
    """The sum of products, over the length of `left`."""
    total = 0.0
    for place in range(len(left)):
        total += left[place] * right[place]
    return total
