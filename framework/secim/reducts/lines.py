"""Column sets as lines of text, at the speed of the search."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np

from secim.arrays import IntArray, Masks
from secim.kernels.bits import lowest_bit
from secim.kernels.jit import kernel
from secim.kernels.vectors import COPIED_BYTES, copy_bytes

_BUFFER_BYTES = 2**19
_NEW_LINE = ord("\n")


def spelled(name: str) -> str:
    """A name as one word: itself if it is plain, or else a JSON string.

    >>> print(*map(spelled, ["yaş", "blood type", "=A1"]))
    yaş "blood type" "=A1"
    """
    if re.fullmatch(r"\w[\w.\-]*", name):
        return name
    return json.dumps(name, ensure_ascii=not name.isprintable())


class LineWriter:
    """Writes a set on each line, as its `spelled` names with a space between them, in UTF-8."""

    def __init__(self, file: BinaryIO, columns: Sequence[str]) -> None:
        words = [f"{spelled(name)} ".encode() for name in columns]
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
