"""News of a long search for reducts, on standard error."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from secim.cli.console import say

if TYPE_CHECKING:
    from rich.status import Status

    from secim.parallel.budget import Budget

_FIRST_ON_A_TERMINAL = 1.0
_REFRESH_SECONDS = 0.2
_FIRST_IN_A_LOG = 30.0


@contextmanager
def showing_status() -> Iterator[Callable[[Budget], None]]:
    """A callback for a watch. A terminal gets a live line; a log gets a line ever more rarely."""
    is_terminal = sys.stderr.isatty()
    due = _FIRST_ON_A_TERMINAL if is_terminal else _FIRST_IN_A_LOG
    status: Status | None = None

    def show(watch: Budget) -> None:
        nonlocal due, status
        if watch.elapsed < due:
            return
        news = ": ".join(filter(None, [watch.stage, watch.news or "searching"]))
        line = f"{watch.elapsed:,.0f} s, {news}. Ctrl-C stops and keeps what was found"
        if is_terminal:
            from rich.console import Console

            status = status or stack.enter_context(Console(stderr=True).status(line))
            status.update(line)
            due = watch.elapsed + _REFRESH_SECONDS
        else:
            say(line)
            due *= 2

    with ExitStack() as stack:
        yield show
