"""Standard output is for results. Progress, notes, errors and all else go to standard error."""

import io
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn, TextIO

from secim.text import printable

if TYPE_CHECKING:
    from secim.parallel.budget import Budget

_FIRST_SECOND_ON_A_TERMINAL = 1.0
_FIRST_SECOND_IN_A_LOG = 30.0
_PREFIXES = {logging.WARNING: "note: ", logging.ERROR: "error: "}
_STANDARD_OUTPUT = ("/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")


@contextmanager
def standard_output_reserved() -> Iterator[None]:
    """Leave `sys.stdout` as the only way to standard output, and only within the block.

    Descriptor 1, to which C libraries and child processes print, goes to standard error for good:
    C writes out its buffers as late as the end of the process.
    """
    original = sys.stdout
    if not isinstance(original, io.TextIOWrapper) or sys.stderr is None:
        yield
        return
    buffering = 1 if original.line_buffering or original.write_through else -1
    sys.stdout = results = os.fdopen(
        os.dup(1), "w", buffering, original.encoding, "backslashreplace"
    )
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout = sys.stderr
        results.close()


def results_only() -> AbstractContextManager[TextIO]:
    """A context for running plugins, in which `print` writes to standard error."""
    return redirect_stdout(sys.stderr)


def output_path(path: Path | None) -> Path | None:
    """The path itself; or if it names standard output, the path that leads there now."""
    if path is not None and path.as_posix() in _STANDARD_OUTPUT:
        return Path(f"/dev/fd/{sys.stdout.fileno()}")
    return path


def exit_at_once(message: str, status: int) -> NoReturn:
    """End the process with a message, after which no thread that still runs can print."""
    # An orderly exit would release the semaphores of the workers. If they were left, the process
    # that tracks them would print a warning after this one has ended.
    if multiprocessing_util := sys.modules.get("multiprocessing.util"):
        multiprocessing_util._run_finalizers(0)
    with os.fdopen(os.dup(2), "w", encoding=sys.stderr.encoding) as last:
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, 1)
        os.dup2(nowhere, 2)
        print(message, file=last)
    os._exit(status)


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
    with _live_line(printable(label), has_bar=True) as update:
        yield lambda done, total: update(completed=done, total=total)


@contextmanager
def search_progress() -> Iterator[Callable[["Budget"], None]]:
    """A callback for a `Budget`. A terminal gets a live line; a log gets one ever more rarely."""
    is_terminal, update = sys.stderr.isatty(), None
    due = _FIRST_SECOND_ON_A_TERMINAL if is_terminal else _FIRST_SECOND_IN_A_LOG

    def show(budget: "Budget") -> None:
        nonlocal due, update
        if budget.elapsed < due:
            return
        status = ": ".join(filter(None, [budget.stage, budget.status or "searching"]))
        line = f"{budget.elapsed:,.0f} s, {status}. Ctrl-C stops and keeps what was found"
        if is_terminal:
            update = update or stack.enter_context(_live_line(line, has_bar=False))
            update(description=line)
        else:
            say(line)
            due *= 2

    with ExitStack() as stack:
        yield show


@contextmanager
def _live_line(text: str, *, has_bar: bool) -> Iterator[Callable[..., None]]:
    """A line that is redrawn in place, and erased at the end. Yields the function to update it."""
    from rich import progress
    from rich.console import Console
    from rich.table import Column

    label = progress.TextColumn("{task.description}", markup=False, table_column=Column())
    bar = [progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn()]
    left = [progress.TextColumn("left:"), progress.TimeRemainingColumn()]
    columns = [label, *bar, *left] if has_bar else [progress.SpinnerColumn(), label]
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, speed_estimate_period=3600
    ) as display:
        yield partial(display.update, display.add_task(text, total=None))
