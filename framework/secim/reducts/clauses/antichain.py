"""A growing family of column sets that can quickly tell whether a set contains one of them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from secim.api.clauses import masks_where, sizes_of
from secim.arrays import BoolArray, IntArray, Masks
from secim.errors import SecimError
from secim.kernels.intrinsics import lowest_bit
from secim.kernels.jit import kernel
from secim.parallel.budget import Budget, uninterrupted

MAX_BYTES = 2**29

_BLOCK = 256
_WORK_PER_BATCH = 2**21


class SubsetIndex(NamedTuple):
    """The members of a family, and for each column the members that lack it."""

    masks: Masks
    origins: IntArray
    """Where each member came from, such as a pair of rows."""
    lacking: Masks
    """Shape (blocks, columns, 4): one bit for each of a block's 256 members."""
    all_columns: Masks
    """The set of all columns."""
    size: IntArray
    """One number: how many members there are."""


class Antichain:
    """Keeps the minimal ones among the sets that it is given.

    A set that contains a member is rejected at once. The members that a new set absorbs stay
    until `minimise`, which is cheaper than looking for them each time.
    """

    def __init__(self, n_columns: int) -> None:
        self.n_columns = n_columns
        self.all_columns = masks_where(np.ones((1, n_columns), dtype=np.bool_))
        self.index = self._empty(_BLOCK)
        self.minimal = 0
        """How many members there were after the last `minimise`."""
        self._dropped = 0

    def __len__(self) -> int:
        return int(self.index.size[0])

    @property
    def masks(self) -> Masks:
        """The members. Right after `minimise`, none contains another and the smallest is first."""
        return self.index.masks[: len(self)]

    @property
    def additions(self) -> int:
        """How many members it has ever had."""
        return len(self) + self._dropped

    def add(self, mask: Masks, budget: Budget) -> None:
        """Add one set, unless it contains a member."""
        self.make_room(budget)
        _add_minimal(self.index, len(self), mask[None], np.zeros(1, np.int64))

    def absorbs(self, masks: Masks, budget: Budget) -> BoolArray:
        """Which of these sets contain a member."""
        masks, found = np.require(masks, requirements=["C", "W"]), np.zeros(len(masks), np.bool_)
        for batch in self._batches(len(masks), len(self), budget):
            _mark_containing(self.index, masks[batch], found[batch])
        return found

    def minimise(self, budget: Budget, new: Masks | None = None) -> None:
        """Drop the members that contain another, after adding some distinct `new` sets."""
        if new is None and len(self) == self.minimal:
            return
        masks, origins = self.masks, self.index.origins[: len(self)]
        if new is not None:
            masks, origins = np.vstack([masks, new]), np.append(origins, np.arange(len(new)))
        sizes = sizes_of(masks)
        order = np.argsort(sizes, kind="stable")
        index = self._empty(2 * len(masks) + _BLOCK)
        # Only a smaller set can lie within another, so sets of one size are not compared.
        for peers in np.split(order, np.flatnonzero(np.diff(sizes[order])) + 1):
            smaller = int(index.size[0])
            for batch in self._batches(len(peers), smaller, budget):
                _add_minimal(index, smaller, masks[peers[batch]], origins[peers[batch]])
        with uninterrupted():
            self.index, self.minimal = index, int(index.size[0])
            self._dropped += len(masks) - self.minimal

    def make_room(self, budget: Budget) -> None:
        """Ensure that a kernel can add at least one member."""
        if len(self) == len(self.index.masks):
            self.minimise(budget)

    def _empty(self, capacity: int) -> SubsetIndex:
        if capacity * self.all_columns.nbytes > 2 * MAX_BYTES:
            raise SecimError(
                f"the clauses would fill more than {MAX_BYTES >> 20} MB. Questions that need only "
                "some of them can still be answered: a limit, the shortest, or a greedy reduct"
            )
        return SubsetIndex(
            np.empty((capacity, self.all_columns.shape[1]), np.uint64),
            np.empty(capacity, np.int64),
            np.zeros((-(-capacity // _BLOCK), self.n_columns, 4), np.uint64),
            self.all_columns[0],
            np.zeros(1, np.int64),
        )

    def _batches(self, count: int, members: int, budget: Budget) -> Iterator[slice]:
        step = 1 + _WORK_PER_BATCH // ((1 + members // _BLOCK) * self.all_columns.nbytes)
        for start in range(0, count, step):
            budget.check()
            yield slice(start, start + step)


def sorted_sets(masks: Masks, budget: Budget) -> Masks:
    """The distinct sets, smallest first, in an order that depends on nothing but the sets."""
    order = np.arange(len(masks))
    for key in [*masks.T, sizes_of(masks)]:
        budget.check()
        order = order[np.argsort(key[order], kind="stable")]
    masks = masks[order]
    is_new = np.ones(len(masks), np.bool_)
    is_new[1:] = (masks[1:] != masks[:-1]).any(axis=1)
    return masks[is_new]


@kernel(inner=True)
def contains_member(index: SubsetIndex, members: int, mask: Masks) -> bool:
    """Whether a set contains one of the first `members`, or a later one of the same block."""
    for block in range((members + _BLOCK - 1) // _BLOCK):
        # A member lies within the set if it lacks every column outside the set.
        first = second = third = fourth = ~np.uint64(0)
        for word in range(len(mask)):
            outside = index.all_columns[word] & ~mask[word]
            while outside and first | second | third | fourth:
                lacking = index.lacking[block, 64 * word + lowest_bit(outside)]
                first, second = first & lacking[0], second & lacking[1]
                third, fourth = third & lacking[2], fourth & lacking[3]
                outside &= outside - np.uint64(1)
            if not first | second | third | fourth:
                break
        else:
            return True
    return False


@kernel(inner=True)
def add_member(index: SubsetIndex, mask: Masks, origin: int) -> None:
    """Append a set. There must be room for it."""
    place = index.size[0]
    block, lane, bit = place // _BLOCK, place % _BLOCK // 64, np.uint64(1) << np.uint64(place % 64)
    for word in range(len(mask)):
        index.masks[place, word] = mask[word]
        outside = index.all_columns[word] & ~mask[word]
        while outside:
            index.lacking[block, 64 * word + lowest_bit(outside), lane] |= bit
            outside &= outside - np.uint64(1)
    index.origins[place] = origin
    index.size[0] += 1


@kernel(inner=True)
def _mark_containing(index: SubsetIndex, masks: Masks, found: BoolArray) -> None:
    for place in range(len(masks)):
        found[place] = contains_member(index, index.size[0], masks[place])


@kernel(inner=True)
def _add_minimal(index: SubsetIndex, smaller: int, masks: Masks, origins: IntArray) -> None:
    for place in range(len(masks)):
        if not contains_member(index, smaller, masks[place]):
            add_member(index, masks[place], origins[place])
