"""Names for the array types that cross module boundaries."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

BoolArray: TypeAlias = NDArray[np.bool_]
FloatArray: TypeAlias = NDArray[np.float64]
IntArray: TypeAlias = NDArray[np.int64]

Masks: TypeAlias = NDArray[np.uint64]
"""Column sets, one a row, of shape (sets, words): column ``c`` is bit ``c % 64`` of word
``c // 64``."""
