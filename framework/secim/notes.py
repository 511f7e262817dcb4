"""Remarks for the user that are not errors."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

log = logging.getLogger("secim")
"""Notes are logged as warnings, and news of progress as info. The command line shows both."""

_collected: ContextVar[list[str] | None] = ContextVar("notes", default=None)


def note(message: str) -> None:
    """Tell the user something that they should know about their data or their result.

    During a run the note becomes part of the result, once however often it is raised. Elsewhere
    it goes to the ``secim`` logger.
    """
    notes = _collected.get()
    if notes is None:
        log.warning("%s", message)
    elif message not in notes:
        notes.append(message)


@contextmanager
def collecting_notes(*, pass_on: bool = False) -> Iterator[list[str]]:
    """Gather the notes raised inside the block, instead of logging them.

    With `pass_on` they are raised again after the block, even if it fails: they may say why.
    """
    notes: list[str] = []
    token = _collected.set(notes)
    try:
        yield notes
    finally:
        _collected.reset(token)
        for message in notes if pass_on else ():
            note(message)
