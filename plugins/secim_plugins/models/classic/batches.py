"""Batches of subsets as arrays, for the kernels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

import secim
from secim_plugins.models.classic.vectors import helper


class Changes(NamedTuple):
    """The columns in which each subset of a batch differs from the parent, laid end to end."""

    columns: secim.IntArray
    signs: secim.FloatArray
    """1 for a column added, -1 for one taken away."""
    edges: secim.IntArray


@dataclass(frozen=True, eq=False)
class Batch:
    """Subsets laid end to end: subset ``i`` is ``members[edges[i] : edges[i + 1]]``."""

    members: secim.IntArray
    edges: secim.IntArray

    @classmethod
    def of(cls, subsets: Sequence[Sequence[int]]) -> Batch:
        edges = np.fromiter(chain([0], map(len, subsets)), np.int64, len(subsets) + 1).cumsum()
        return cls(np.fromiter(chain.from_iterable(subsets), np.int64, edges[-1]), edges)

    @classmethod
    def single(cls, members: secim.IntArray) -> Batch:
        return cls(members, np.array([0, len(members)]))

    def __len__(self) -> int:
        return len(self.edges) - 1

    def __getitem__(self, place: int) -> secim.IntArray:
        return self.members[self.edges[place] : self.edges[place + 1]]

    @cached_property
    def parent(self) -> secim.IntArray:
        """The columns that most subsets hold: the set from which they differ least."""
        return np.flatnonzero(2 * np.bincount(self.members) > len(self))

    @cached_property
    def changes(self) -> Changes:
        owners = np.repeat(np.arange(len(self)), np.diff(self.edges))
        inherited = np.isin(self.members, self.parent, kind="table")
        lacks = np.ones((len(self), len(self.parent)), dtype=bool)
        lacks[owners[inherited], self.parent.searchsorted(self.members[inherited])] = False
        losers, lost = lacks.nonzero()
        owners = np.concatenate([losers, owners[~inherited]])
        columns = np.concatenate([self.parent[lost], self.members[~inherited]])
        order = owners.argsort(kind="stable")
        edges = owners[order].searchsorted(np.arange(len(self) + 1))
        return Changes(columns[order], np.where(order < len(lost), -1.0, 1.0), edges)


@helper
def shared_prefix(members: secim.IntArray, edges: secim.IntArray, subset: int) -> int:
    """How many leading columns a subset of a batch has in common with the one before it."""
    length = 0
    if 0 < subset < len(edges) - 1:
        earlier, start, stop = edges[subset - 1], edges[subset], edges[subset + 1]
        most = min(start - earlier, stop - start)
        while length < most and members[earlier + length] == members[start + length]:
            length += 1
    return length
