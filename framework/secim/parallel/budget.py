"""The one place where long work reports its progress and learns that it must stop."""

from __future__ import annotations

import math
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, TypeAlias

from secim.errors import SecimError
from secim.kernels.clock import CLOCK

Reason: TypeAlias = Literal["limit", "timeout", "effort", "interrupt"]

cancellation: ContextVar[threading.Event | None] = ContextVar("cancellation", default=None)
"""An event that is set once nobody waits for this thread's work, as after Ctrl-C in a notebook."""


class StoppedError(SecimError):
    """The time or the effort that a question was allowed ran out."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(f"the search stopped at its {reason}")
        self.reason = reason


class Budget:
    """The time and effort that one question may use.

    Every loop that can last calls `check` several times a second. `timeout` is in seconds, not
    counting those spent on compiling. `effort` is in steps, each a fixed amount of work that takes
    about a tenth of a second, so a search stops at the same point on any machine.
    """

    def __init__(
        self,
        timeout: float | None = None,
        effort: float | None = None,
        show: Callable[[Budget], None] | None = None,
    ) -> None:
        self._deadline = CLOCK.now() + (timeout or math.inf)
        self.timeout = timeout
        self.effort = effort
        self.stage = self.status = ""
        """For a progress display, such as "subsample 2 of 20" and "15 reducts so far"."""
        self.seconds: dict[str, float] = defaultdict(float)
        self.stopped: Reason | None = None
        self._show = show
        self._steps = 0.0
        self._start = time.monotonic()

    @property
    def elapsed(self) -> float:
        """Seconds since the question was asked."""
        return time.monotonic() - self._start

    def check(self, steps: float = 0) -> None:
        """Record some steps of work, and raise `StoppedError` if no more is allowed."""
        raise_if_cancelled()
        self._steps += steps
        if self._show:
            self._show(self)
        if self._steps > (self.effort or math.inf):
            raise StoppedError("effort")
        if CLOCK.now() > self._deadline:
            raise StoppedError("timeout")

    @contextmanager
    def timing(self, phase: str) -> Iterator[None]:
        """Add the time of the block to `seconds`. Blocks may nest."""
        before, start = self.seconds[phase], self.elapsed
        try:
            yield
        finally:
            self.seconds[phase] = before + self.elapsed - start

    @contextmanager
    def catching_stops(self) -> Iterator[None]:
        """Let a stop or Ctrl-C end the block early, and record it in `stopped`."""
        try:
            yield
        except StoppedError as stop:
            self.stopped = stop.reason
        except KeyboardInterrupt:
            self.stopped = "interrupt"


def raise_if_cancelled() -> None:
    """Pass Ctrl-C, which only the main thread receives, on to the work of this thread."""
    if (event := cancellation.get()) and event.is_set():
        raise KeyboardInterrupt


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back until the end of a short block that must not be left half done."""
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return
    held = []
    signal.signal(signal.SIGINT, lambda number, _: held.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
    if held:
        handler(signal.SIGINT, None)
