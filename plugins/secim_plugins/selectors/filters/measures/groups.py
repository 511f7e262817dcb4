"""Rows grouped by a label, such as their class."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

import secim

Rows: TypeAlias = NDArray[np.uint32]
"""Positions of rows, or of their groups. Being unsigned spares each look-up a test."""


class RowGroups(NamedTuple):
    """A partition of the rows, with no empty group."""

    labels: Rows
    """Each row's group."""
    sizes: secim.IntArray
    rows: Rows
    """The rows of the first group, then those of the second, and so on."""
    edges: secim.IntArray
    """Where each group starts in `rows`, and where the last one ends."""

    @classmethod
    def of(cls, codes: NDArray[Any]) -> RowGroups:
        """Group rows by whole numbers from 0 up, of which some may be unused."""
        codes = codes.astype(np.int64)
        sizes = np.bincount(codes)
        labels = codes if sizes.all() else (np.cumsum(sizes > 0) - 1)[codes]
        sizes = sizes[sizes > 0]
        rows, edges = counting_sort(np.arange(len(codes)), labels, len(sizes))
        return cls(labels.astype(np.uint32), sizes, rows, edges)


@secim.kernel
def counting_sort(
    order: secim.IntArray, labels: secim.IntArray, n_groups: int
) -> tuple[Rows, secim.IntArray]:
    """Sort the rows in `order` by label, stably. Gives them, and the edges of the groups."""
    edges = np.zeros(n_groups + 2, np.int64)
    for label in labels:
        edges[label + 2] += 1
    for group in range(2, len(edges)):
        edges[group] += edges[group - 1]
    rows = np.empty(len(order), np.uint32)
    for row in order:
        rows[edges[labels[row] + 1]] = row
        edges[labels[row] + 1] += 1
    return rows, edges[:-1]
