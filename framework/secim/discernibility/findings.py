"""Where the sets that a question finds end up: in memory, in a file, or only in the counts."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from secim.arrays import Masks
from secim.discernibility.lines import LineWriter
from secim.discernibility.listing import Listing
from secim.discernibility.solver import Tally
from secim.discernibility.watch import Watch, uninterrupted
from secim.errors import InputError, SecimError


class Findings:
    """Gathers sets so that, whenever the work stops, the counts match what was kept."""

    def __init__(self, columns: tuple[str, ...], watch: Watch, noun: str) -> None:
        self.columns, self._watch, self._noun = columns, watch, noun
        self.tally = Tally(np.zeros(len(columns) + 1, np.int64), np.zeros(len(columns), np.int64))
        self.listing: Listing | None = None

    def count(self, tallies: Iterable[Tally]) -> None:
        """Add up tallies."""
        for tally in tallies:
            self._add(tally)

    def keep(self, batches: Iterable[Masks], out: Path | None = None) -> None:
        """List the sets, or write them to the file `out`."""
        if out is None:
            self.listing = Listing()
            return self._pour(batches, self.listing)
        try:
            file = out.open("wb")
        except OSError as error:
            raise InputError(f"out: {out} cannot be written: {error.strerror}") from None
        try:
            with file:
                return self._pour(batches, LineWriter(file, self.columns))
        except BrokenPipeError:
            raise
        except OSError as error:
            raise SecimError(f"{out} is unfinished: {error.strerror}") from None

    def _pour(self, batches: Iterable[Masks], sink: Listing | LineWriter) -> None:
        for batch in filter(len, batches):
            tally = Tally.of(batch, len(self.columns))
            with uninterrupted():
                sink.add(batch)
                self._add(tally)

    def _add(self, tally: Tally) -> None:
        self.tally += tally
        self._watch.news = f"{self.tally.total:,} {self._noun} so far"
