"""Where the sets that a question finds end up: in memory, in a file, or only in the counts."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from secim.api.solver import Tally
from secim.arrays import Masks
from secim.io.files import replacing
from secim.parallel.budget import Budget, uninterrupted
from secim.reducts.lines import LineWriter
from secim.reducts.listing import Listing
from secim.reducts.results import in_full


class Findings:
    """Gathers sets so that, whenever the work stops, the counts match what was kept."""

    def __init__(self, columns: tuple[str, ...], watch: Budget, noun: str) -> None:
        self.columns, self._watch, self._noun = columns, watch, noun
        self.tally = Tally(np.zeros(len(columns) + 1, np.int64), np.zeros(len(columns), np.int64))
        self.listing: Listing | None = None

    def count(self, tallies: Iterable[Tally]) -> None:
        """Add up tallies."""
        for tally in tallies:
            self._add(tally)

    def keep(self, batches: Iterable[Masks], out: Path | None = None) -> None:
        """List the sets, or write them to the file `out`, which a failure leaves as it was."""
        if out is None:
            self.listing = Listing()
            return self._pour(batches, self.listing)
        with ExitStack() as stack:
            # Appending, because standard output may lead to a file that has content.
            file = stack.enter_context(stack.enter_context(replacing(out)).open("ab"))
            with self._watch.keeping_findings():
                self._pour(batches, LineWriter(file, self.columns))
            with uninterrupted():
                stack.close()
        return None

    def _pour(self, batches: Iterable[Masks], sink: Listing | LineWriter) -> None:
        for batch in filter(len, batches):
            tally = Tally.of(batch, len(self.columns))
            with uninterrupted():
                sink.add(batch)
                self._add(tally)

    def _add(self, tally: Tally) -> None:
        self.tally += tally
        self._watch.news = f"{in_full(self.tally.total)} {self._noun} so far"
