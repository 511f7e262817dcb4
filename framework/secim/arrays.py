"""The array types that cross module boundaries, and how scores in them are compared."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

BoolArray: TypeAlias = NDArray[np.bool_]
FloatArray: TypeAlias = NDArray[np.float64]
IntArray: TypeAlias = NDArray[np.int64]

Masks: TypeAlias = NDArray[np.uint64]
"""Column sets, one a row, of shape (sets, words): column ``c`` is bit ``c % 64`` of word
``c // 64``."""


def rounded(scores: ArrayLike) -> FloatArray:
    """Scores to twelve significant digits, so that rounding errors break no tie.

    >>> bool(rounded(0.1 + 0.2) == rounded(0.3))
    True
    """
    mantissas, exponents = np.frexp(scores)
    return np.asarray(np.ldexp(mantissas.round(12), exponents))
