"""How the tree's kernels are compiled, and the array types that they share."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import secim

Indices: TypeAlias = NDArray[np.uint32]
"""Unsigned, like the counters that index them, which spares each access a test for negatives."""

Records: TypeAlias = NDArray[Any]
Record: TypeAlias = Any
"""An element of a structured array. Inside a kernel it is a view, whose fields are attributes."""

inline_kernel = secim.kernel(
    inner=True, no_cfunc_wrapper=True, no_cpython_wrapper=True, forceinline=True
)
"""For a kernel that only other kernels call, and that so needs no wrapper."""


def int_fields(*names: str) -> list[tuple[str, type]]:
    """Integer fields for a structured dtype."""
    return [(name, np.int64) for name in names]
