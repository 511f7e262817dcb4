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

# These kernels allocate nothing, so they can do without reference counts, whose upkeep would cost
# more than the work in a small node. Helpers are not called from Python and need no wrapper.
entry = secim.kernel(inner=True, no_cfunc_wrapper=True)
helper = secim.kernel(inner=True, no_cfunc_wrapper=True, no_cpython_wrapper=True, forceinline=True)


def integers(*names: str) -> list[tuple[str, type]]:
    """Integer fields for a structured dtype."""
    return [(name, np.int64) for name in names]
