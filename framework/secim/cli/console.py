"""Standard error, where progress, notes and errors go."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from secim.report.text import printable

_PREFIXES = {logging.WARNING: "note: ", logging.ERROR: "error: "}


def say(message: str) -> None:
    """Write to standard error. Line breaks apart, what came from users stays plain text."""
    print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr, flush=True)


class NoteHandler(logging.Handler):
    """Shows what the library logs."""

    def emit(self, record: logging.LogRecord) -> None:
        say(_PREFIXES.get(record.levelno, "") + record.getMessage())


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """On a terminal, a bar with the time left. Yields what to call with work done and in all."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("left:"),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        speed_estimate_period=3600,
    )
    with bar:
        task = bar.add_task(printable(label), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
