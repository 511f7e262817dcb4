"""A clock that stands still while kernels are compiled or loaded, as they are at first use."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any


class _Clock:
    """Pauses may nest, and may come from any thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._depth = 0
        self._paused_at = self._skipped = 0.0

    def now(self) -> float:
        """Seconds from an arbitrary start."""
        if "numba" in sys.modules:
            pause_for_numba()
        with self._lock:
            return (self._paused_at if self._depth else time.perf_counter()) - self._skipped

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Leave out the time that the block takes."""
        self.pause()
        try:
            yield
        finally:
            self.resume()

    def pause(self) -> None:
        with self._lock:
            if not self._depth:
                self._paused_at = time.perf_counter()
            self._depth += 1

    def resume(self) -> None:
        with self._lock:
            if self._depth == 1:
                self._skipped += time.perf_counter() - self._paused_at
            self._depth = max(0, self._depth - 1)


CLOCK = _Clock()


@cache
def pause_for_numba() -> None:
    """From now on, pause the clock whenever Numba compiles. This imports Numba."""
    from numba.core import event

    class Pauser(event.Listener):
        def on_start(self, event: Any) -> None:
            CLOCK.pause()

        def on_end(self, event: Any) -> None:
            CLOCK.resume()

    event.register("numba:compile", Pauser())
