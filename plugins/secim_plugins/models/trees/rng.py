"""Random numbers that depend on a seed and a step alone.

A node's draws thus do not depend on which other nodes were visited, or in what order.
"""

import numpy as np

from secim_plugins.models.trees._types import inline_kernel


@inline_kernel
def splitmix64(seed: np.uint64, step: int) -> np.uint64:
    """What the SplitMix64 generator gives this many steps from a seed."""
    bits = seed + np.uint64(step) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inline_kernel
def random_below(seed: np.uint64, step: int, count: int) -> np.int64:
    """A whole number below `count`."""
    return np.int64((splitmix64(seed, step) >> np.uint64(32)) * np.uint64(count) >> np.uint64(32))
