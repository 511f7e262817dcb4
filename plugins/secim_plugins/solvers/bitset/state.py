"""The arrays in which a search keeps its place between calls of the kernel."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

import secim

inlined = secim.kernel(inner=True, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""Compiles a piece of the search, which allocates nothing and which only other kernels call."""

ZERO, ONE, FULL = np.uint64(0), np.uint64(1), ~np.uint64(0)

BLOCK = 4
"""The 64-bit words in one vector."""

N_GAINS = 32
"""The rows of `SearchStack.gains`."""

Words: TypeAlias = NDArray[np.uint64]
"""One column set, padded with zeros to whole blocks."""

Struct: TypeAlias = Any
"""One element of an array of `NODE` or of `CURSOR`."""

NODE = np.dtype(
    [
        ("uncovered", np.int64),  # Its first segment: the clauses that no chosen column meets.
        ("end", np.int64),  # The segments up to here each hold one column's critical clauses.
        ("size", np.int64),  # How many columns are chosen,
        ("cost", np.float64),  # and what they cost.
        ("pending", np.int64),  # The last column chosen, if no segments were made; else -1.
        ("forced", np.int64),  # Whether all its branches are needed, and so are taken as one.
        ("share", np.float64),  # The probes for its next branch; infinite unless sampling.
        ("decay", np.float64),  # The factor by which each later branch gets fewer.
        ("credit", np.float64),  # The fraction of a probe that skipped branches have saved up.
        ("weight", np.float64),  # How many nodes of the whole tree this one stands for.
    ],
    align=True,
)

CURSOR = np.dtype(
    [
        ("depth", np.int64),  # The current node of the path; -1 when the search is over.
        ("fresh", np.int64),  # Whether that node has yet to be visited.
        ("resident", np.int64),  # The nodes above this depth have no rows in the pool.
        ("waiting", np.int64),  # The nodes on the subtree's stack.
        ("n_found", np.int64),  # The families found in the last call.
        ("work", np.float64),  # Roughly the processor cycles so far, weighted as the nodes are.
        ("is_sampling", np.int64),  # Whether only some branches are taken,
        ("has_skipped", np.int64),  # and whether one has been left out.
        ("random", np.uint64),  # The state of the generator that picks them.
        ("max_size", np.int64),
        ("max_cost", np.float64),
    ],
    align=True,
)


class SearchStack(NamedTuple):
    """The nodes from the root to the current one. Each array has a row for each depth."""

    nodes: NDArray[np.void]
    chosen: secim.Masks
    candidates: secim.Masks
    """The columns that may still be chosen."""
    branches: secim.Masks
    """The candidates that have yet to be tried here."""
    gains: secim.FloatArray
    """How promising each branch is. It only sets an order, so depths far apart share a row."""
    move: Words
    """The columns that the branch being entered adds."""
    scratch: Words


class Pool(NamedTuple):
    """The clauses that still matter to each node of the path, as a stack of segments of rows."""

    words: NDArray[np.uint64]
    """The rows, end to end. A vector read from a row runs on into the next rows, harmlessly: it
    is always combined with `Words`, whose padding is zero."""
    starts: secim.IntArray
    stops: secim.IntArray
    width: int
    """The words in a row."""
    n_blocks: int
    """The vectors that it takes to read a row."""


class Subtree(NamedTuple):
    """A subtree whose candidates have been renumbered to fit in 32 bits."""

    rows: NDArray[np.uint32]
    stops: secim.IntArray
    """Where each segment of `rows` ends; the first holds the uncovered clauses."""
    stack: NDArray[np.uint32]
    """The nodes that wait, in three rows: chosen columns, candidates and watched columns."""
    found: NDArray[np.uint32]
    """A row of prefixes, and one of leaves."""


class Families(NamedTuple):
    """Reducts that differ in one column: a prefix makes a reduct with any one of its leaves.

    The sets have the shape (words, families). A prefix with no leaves is a reduct itself.
    """

    prefixes: NDArray[np.uint64]
    leaves: NDArray[np.uint64]
    weights: secim.FloatArray
    """In a sample, how many families of the whole tree each stands for."""


class State(NamedTuple):
    """All that a search reads and writes."""

    cursor: NDArray[np.void]
    path: SearchStack
    pool: Pool
    subtree: Subtree
    found: Families
    clauses: secim.Masks
    costs: secim.FloatArray
