"""Where the column sets of an answer go: into memory, into a file, or only into the counts."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from decimal import Decimal
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from secim.api.clauses import flat_positions, masks_at, sizes_of, word_count
from secim.api.solver import Tally
from secim.arrays import IntArray, Masks
from secim.io.files import replacing
from secim.kernels.intrinsics import COPIED_BYTES, copy_bytes, lowest_bit
from secim.kernels.jit import kernel
from secim.parallel.budget import Budget, uninterrupted

_WORDS_PER_BATCH = 2**14
_POSITION = np.dtype(">i4")
_BUFFER_BYTES = 2**19
_NEW_LINE = ord("\n")


class Sink:
    """Gathers sets so that, whenever the work stops, the counts match what was kept."""

    def __init__(self, columns: tuple[str, ...], budget: Budget, noun: str) -> None:
        self.columns, self._budget, self._noun = columns, budget, noun
        self.tally = Tally.zero(len(columns))
        self.listing: Listing | None = None

    def count(self, tallies: Iterable[Tally]) -> None:
        """Add up tallies."""
        for tally in tallies:
            self._add(tally)

    def keep(self, batches: Iterable[Masks], out: Path | None = None) -> None:
        """List the sets, or write them to the file `out`, which a failure leaves as it was."""
        if out is None:
            self.listing = Listing()
            return self._write(batches, self.listing)
        with ExitStack() as stack:
            # Appending, because standard output may lead to a file that has content.
            file = stack.enter_context(stack.enter_context(replacing(out)).open("ab"))
            with self._budget.catching_stops():
                self._write(batches, LineWriter(file, self.columns))
            with uninterrupted():
                stack.close()
        return None

    def _write(self, batches: Iterable[Masks], sink: Listing | LineWriter) -> None:
        for batch in filter(len, batches):
            tally = Tally.of(batch, len(self.columns))
            with uninterrupted():
                sink.add(batch)
                self._add(tally)

    def _add(self, tally: Tally) -> None:
        self.tally += tally
        self._budget.status = f"{format_count(self.tally.total)} {self._noun} so far"


class Listing:
    """Column sets in order, held as positions: on a wide table, masks would be mostly zeros."""

    def __init__(self) -> None:
        self._batches: list[tuple[np.ndarray, np.ndarray]] = []

    def add(self, masks: Masks) -> None:
        """Append a batch."""
        self._batches.append((flat_positions(masks).astype(np.int32), sizes_of(masks)))

    def named(self, columns: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        """Each set as its column names."""
        names = np.array(columns, dtype=object)
        for positions, sizes in self._batches:
            members = iter(names[positions].tolist())
            yield from (tuple(islice(members, count)) for count in sizes.tolist())


class DistinctSets:
    """The first `limit` distinct column sets that were added."""

    def __init__(self, n_columns: int, limit: int) -> None:
        self._n_columns, self._limit = n_columns, limit
        self._sets: dict[bytes, None] = {}

    def __len__(self) -> int:
        return min(len(self._sets), self._limit)

    @property
    def is_full(self) -> bool:
        """Whether it takes no more."""
        return len(self._sets) >= self._limit

    def add(self, masks: Masks) -> None:
        """Append those of a batch that are new."""
        if len(masks) and not self.is_full:
            packed = flat_positions(masks).astype(_POSITION).tobytes()
            ends = pairwise([0, *(_POSITION.itemsize * np.cumsum(sizes_of(masks))).tolist()])
            self._sets.update({packed[start:stop]: None for start, stop in ends})

    def sets(self) -> Iterator[bytes]:
        """Each set as bytes, which sort as its positions do."""
        return islice(self._sets, self._limit)

    def batches(self) -> Iterator[Masks]:
        """The sets as masks again."""
        return self.packed(self.sets())

    def packed(self, sets: Iterator[bytes]) -> Iterator[Masks]:
        """Some of the `sets` as masks, in batches."""
        while batch := list(islice(sets, 1 + _WORDS_PER_BATCH // word_count(self._n_columns))):
            sizes = np.fromiter(map(len, batch), np.int64) // _POSITION.itemsize
            yield masks_at(np.frombuffer(b"".join(batch), _POSITION), sizes, self._n_columns)


class LineWriter:
    """Writes a set on each line, as its `quoted_name` names with a space between them, in UTF-8."""

    def __init__(self, file: BinaryIO, columns: Sequence[str]) -> None:
        words = [f"{quoted_name(name)} ".encode() for name in columns]
        self._file = file
        self._text = np.frombuffer(bytearray().join([*words, bytes(COPIED_BYTES)]), np.uint8)
        self._starts = np.cumsum([0, *map(len, words)])
        self._buffer = np.empty(_BUFFER_BYTES + len(self._text) + 1, np.uint8)

    def add(self, masks: Masks) -> None:
        """Write a batch."""
        masks = np.require(masks, requirements=["C", "W"])
        while len(masks):
            written, size = _format(masks, self._text, self._starts, self._buffer)
            self._file.write(self._buffer[:size].data)
            masks = masks[written:]


@kernel(inner=True)
def _format(masks: Masks, text: Any, starts: IntArray, buffer: Any) -> tuple[int, int]:
    """Fill the buffer with whole lines. Gives the number of lines and of bytes."""
    place = size = 0
    while place < len(masks) and size < _BUFFER_BYTES:
        line_start = size
        for word in range(masks.shape[1]):
            remaining = masks[place, word]
            while remaining:
                column = np.uint64(64 * word + lowest_bit(remaining))
                start, length = starts[column], starts[column + np.uint64(1)] - starts[column]
                copy_bytes(buffer, size, text, start)
                copied = COPIED_BYTES
                while copied < length:
                    copy_bytes(buffer, size + copied, text, start + copied)
                    copied += COPIED_BYTES
                size += length
                remaining &= remaining - np.uint64(1)
        # The line break takes the place of the last space.
        size += size == line_start
        buffer[size - 1] = _NEW_LINE
        place += 1
    return place, size


def quoted_name(name: str) -> str:
    """A name as one word: itself if it is plain, or else a JSON string.

    >>> print(*map(quoted_name, ["yaş", "blood type", "=A1"]))
    yaş "blood type" "=A1"
    """
    if re.fullmatch(r"\w[\w.\-]*", name):
        return name
    return json.dumps(name, ensure_ascii=not name.isprintable())


def format_count(count: int) -> str:
    """A count with commas. By itself, Python refuses to print more than 4,300 digits.

    >>> format_count(2**70)
    '1,180,591,620,717,411,303,424'
    """
    return f"{Decimal(count):,}"
