"""Refusing to work in a forked process in which Polars would wait for ever."""

import multiprocessing
import os
import threading
from functools import cache

from secim.errors import SecimError

_SECONDS_FOR_POLARS = 5
_IMPORTED_IN = os.getpid()


def require_working_polars() -> None:
    """Raise `SecimError` if this process was forked from one that had started Polars' threads.

    A fork copies no threads, and Polars cannot start them again.
    """
    is_child = os.getpid() != _IMPORTED_IN or multiprocessing.parent_process() is not None
    if is_child and _trial(os.getpid()).is_alive():
        raise SecimError(
            "this process was forked from one that had used Polars, which hangs after a fork. "
            'Start it with "spawn", as in multiprocessing.get_context("spawn").Pool()'
        )


@cache
def _trial(process: int) -> threading.Thread:
    """A thread that gives Polars' threads a little work, once in each process."""
    import polars as pl

    thread = threading.Thread(target=lambda: pl.Series([2, 1, 2]).unique().sort(), daemon=True)
    thread.start()
    thread.join(_SECONDS_FOR_POLARS)
    return thread
