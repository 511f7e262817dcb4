"""Level 1 BLAS as plain loops, since on short vectors a call to the library costs more."""

from __future__ import annotations

import secim


@secim.kernel(inner=True, fastmath={"contract"})
def scaled_copy(result: secim.FloatArray, factor: float, values: secim.FloatArray) -> None:
    for place in range(len(result)):
        result[place] = factor * values[place]


@secim.kernel(inner=True, fastmath={"contract"})
def axpy(total: secim.FloatArray, factor: float, values: secim.FloatArray) -> None:
    """Add a multiple of `values` to `total`."""
    for place in range(len(total)):
        total[place] += factor * values[place]


@secim.kernel(inner=True, fastmath={"reassoc", "contract"})
def dot(left: secim.FloatArray, right: secim.FloatArray) -> float:
    """The sum of products, over the length of `left`."""
    total = 0.0
    for place in range(len(left)):
        total += left[place] * right[place]
    return total
