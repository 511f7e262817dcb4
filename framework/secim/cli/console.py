"""Standard error, where progress, notes and errors go."""

import logging
import sys

from secim.report.text import printable


def say(message: str) -> None:
    """Write to standard error. Line breaks apart, what came from users stays plain text."""
    print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr)


class NoteHandler(logging.Handler):
    """Shows what the library logs."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "note: " if record.levelno >= logging.WARNING else ""
        say(prefix + record.getMessage())
