"""The scores of a search in progress, kept on disk so that a killed search can resume."""

from __future__ import annotations

import struct
import time
from collections.abc import Sequence
from pathlib import Path

from secim.api.model import Subset
from secim.io.files import explaining_write_errors

_ENTRY = struct.Struct("<qd")
_SECONDS_BETWEEN_SAVES = 1.0


class Checkpoint:
    """Each subset that one job scored, in order, as its hash and its score.

    A job is a pure function, so when it runs again it asks for the same subsets in the same order
    and gets them from here. At the first difference, the rest of the old entries are dropped.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        saved = path.read_bytes() if path.exists() else b""
        self._entries = bytearray(saved[: len(saved) - len(saved) % _ENTRY.size])
        self._replayed = 0
        self._saved = len(self._entries)
        self._saved_at = time.monotonic()

    def recall(self, subsets: Sequence[Subset]) -> list[float]:
        """The known scores of the first of these subsets."""
        scores = []
        for subset in subsets[: (len(self._entries) - self._replayed) // _ENTRY.size]:
            digest, score = _ENTRY.unpack_from(self._entries, self._replayed)
            if digest != hash(subset):
                del self._entries[self._replayed :]
                self._saved = self._replayed
                break
            scores.append(score)
            self._replayed += _ENTRY.size
        return scores

    def record(self, subsets: Sequence[Subset], scores: Sequence[float]) -> None:
        """Add new scores, and save if a while has passed."""
        self._entries += b"".join(map(_ENTRY.pack, map(hash, subsets), scores))
        self._replayed = len(self._entries)
        if time.monotonic() - self._saved_at >= _SECONDS_BETWEEN_SAVES:
            with explaining_write_errors(self._path), self._path.open("ab") as file:
                file.truncate(self._saved)
                file.write(self._entries[self._saved :])
            self._saved, self._saved_at = len(self._entries), time.monotonic()
