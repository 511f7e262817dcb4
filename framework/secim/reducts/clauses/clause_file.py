"""Reading a ``.hg`` file: a clause on each line, as whole numbers."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np

from secim.api.clauses import masks_at, word_count
from secim.api.reading import reading_errors
from secim.errors import InputError
from secim.reducts.clauses.antichain import MAX_BYTES
from secim.reducts.clauses.source import ClauseSource

_LARGEST = 10**18


def read_clauses(path: Path) -> ClauseSource:
    """The clauses of a file. Its columns are the numbers that occur, in ascending order."""
    with reading_errors(path, "clauses"):
        text = path.read_text(encoding="utf-8-sig")
        if not text.strip():
            raise InputError("the file is empty")
        if text.encode().translate(None, b"0123456789 \t\n"):
            raise InputError(_syntax_error(text))
        # No column is negative, so -1 can mark the end of a line.
        numbers = np.fromstring(f"{text}\n".replace("\n", " -1 "), dtype=np.int64, sep=" ")
        if numbers.max() >= _LARGEST:
            raise InputError(_syntax_error(text))
        sizes = np.diff(np.flatnonzero(numbers < 0), prepend=-1) - 1
        sizes, numbers = sizes[sizes > 0], numbers[numbers >= 0]
        names = np.unique(numbers)
        if 8 * len(sizes) * word_count(len(names)) > MAX_BYTES:
            raise InputError(
                f"{len(sizes):,} clauses over {len(names):,} columns would fill more than "
                f"{MAX_BYTES >> 20} MB, which is the limit"
            )
    masks = masks_at(np.searchsorted(names, numbers), sizes, len(names))
    return ClauseSource(tuple(map(str, names.tolist())), masks)


def _syntax_error(text: str) -> str:
    line, word = next(
        (line, word)
        for line, words in enumerate(text.split("\n"), 1)
        for word in re.findall(r"[^ \t]+", words)
        if not re.fullmatch(r"[0-9]{1,18}", word)
    )
    return (
        f"line {line}: {word[:40]!r} is not a column. A clause is a line of whole numbers "
        "of at most 18 digits, with spaces between them"
    )
