"""The clock of timeouts. It stands still while kernels compile, as they do on a first run."""

import time
from typing import Any

from numba.core import event


class _Clock(event.Listener):
    """Compilations nest, but Numba runs them on one thread at a time."""

    _depth = 0
    _paused_at = _skipped = 0.0

    def now(self) -> float:
        """Seconds from an arbitrary start."""
        return (self._paused_at if self._depth else time.monotonic()) - self._skipped

    def on_start(self, event: Any) -> None:
        if not self._depth:
            self._paused_at = time.monotonic()
        self._depth += 1

    def on_end(self, event: Any) -> None:
        if self._depth == 1:
            self._skipped += time.monotonic() - self._paused_at
        self._depth = max(0, self._depth - 1)


CLOCK = _Clock()
event.register("numba:compile", CLOCK)
