"""Many column sets, held as positions: on a wide table their masks would be mostly zeros."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np

from secim.api.clauses import masks_at, positions_of, sizes_of, word_count
from secim.arrays import Masks

_WORDS_PER_BATCH = 2**14
_POSITION = np.dtype(">i4")


class Listing:
    """Column sets in the order in which they were added."""

    def __init__(self) -> None:
        self._batches: list[tuple[np.ndarray, np.ndarray]] = []

    def add(self, masks: Masks) -> None:
        """Append a batch."""
        self._batches.append((positions_of(masks).astype(np.int32), sizes_of(masks)))

    def named(self, columns: tuple[str, ...], size: int | None = None) -> Iterator[tuple[str, ...]]:
        """Each set as its column names; or only the sets of one size."""
        names = np.array(columns, dtype=object)
        for positions, sizes in self._batches:
            if size is not None:
                positions, sizes = positions[np.repeat(sizes == size, sizes)], sizes[sizes == size]
            members = iter(names[positions].tolist())
            yield from (tuple(islice(members, count)) for count in sizes.tolist())


class DistinctSets:
    """The first so many distinct column sets that were added."""

    def __init__(self, n_columns: int, most: int) -> None:
        self._n_columns, self._most = n_columns, most
        self._sets: dict[bytes, None] = {}

    def __len__(self) -> int:
        return min(len(self._sets), self._most)

    @property
    def is_full(self) -> bool:
        """Whether it takes no more."""
        return len(self._sets) >= self._most

    def add(self, masks: Masks) -> None:
        """Append those of a batch that are new."""
        if len(masks) and not self.is_full:
            packed = positions_of(masks).astype(_POSITION).tobytes()
            ends = pairwise([0, *(_POSITION.itemsize * np.cumsum(sizes_of(masks))).tolist()])
            self._sets.update({packed[start:stop]: None for start, stop in ends})

    def sets(self) -> Iterator[bytes]:
        """Each set as bytes, which sort as its positions do."""
        return islice(self._sets, self._most)

    def batches(self) -> Iterator[Masks]:
        """The sets as masks again."""
        return self.packed(self.sets())

    def packed(self, sets: Iterator[bytes]) -> Iterator[Masks]:
        """Some of the `sets` as masks, in batches."""
        while batch := list(islice(sets, 1 + _WORDS_PER_BATCH // word_count(self._n_columns))):
            sizes = np.fromiter(map(len, batch), np.int64) // _POSITION.itemsize
            yield masks_at(np.frombuffer(b"".join(batch), _POSITION), sizes, self._n_columns)
