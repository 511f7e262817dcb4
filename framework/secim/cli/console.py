"""Standard output is for results. Progress, notes, errors and all else go to standard error."""

import io
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from pathlib import Path
from typing import NoReturn, TextIO

from secim.text import printable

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
    # An orderly exit would release the semaphores of the helpers. If they were left, the process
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
