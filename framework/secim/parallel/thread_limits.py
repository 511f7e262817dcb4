"""How many jobs run at once, and one thread for each, whatever library a model calls.

Parallelism comes from jobs. One thread each also makes sums the same for any number of processes.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from threadpoolctl import ThreadpoolController

# LightGBM, and scikit-learn under n_jobs=-1, start as many threads as joblib counts cores.
_JOBLIB_CORES = "LOKY_MAX_CPU_COUNT"
_OPENMP = "OMP_NUM_THREADS"
_BLAS = {name: f"{name.upper()}_NUM_THREADS" for name in ("openblas", "mkl", "blis")}

ONE_THREAD = dict.fromkeys([_OPENMP, *_BLAS.values(), "VECLIB_MAXIMUM_THREADS", _JOBLIB_CORES], "1")
"""The environment under which a library uses one thread from the moment that it is loaded."""


class _ProcessLimits:
    """The limits that hold for the whole process, for as long as any thread needs them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._undo = ExitStack()
        self._users_settings: dict[str, str | None] = {}

    @contextmanager
    def held(self, pools: ThreadpoolController) -> Iterator[None]:
        with self._lock:
            if not self._holders:
                self._users_settings = {name: os.environ.get(name) for name in ONE_THREAD}
                self._undo.callback(_free_libraries_loaded_since, pools)
                self._undo.callback(_set_environment, self._users_settings)
                self._undo.enter_context(pools.select(user_api="blas").limit(limits=1))
                _set_environment(ONE_THREAD)
            self._holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._undo.close()

    def count_cores(self) -> int:
        import joblib

        with self._lock, ExitStack() as stack:
            if self._holders:
                stack.callback(_set_environment, ONE_THREAD)
                _set_environment({_JOBLIB_CORES: self._users_settings[_JOBLIB_CORES]})
            return int(joblib.cpu_count())


_limits = _ProcessLimits()


@contextmanager
def one_thread() -> Iterator[ThreadpoolController]:
    """Limit BLAS, and OpenMP in this thread, including the libraries that the block loads.

    Yields the libraries that were loaded before, for `openmp_limited` in other threads.
    """
    pools = ThreadpoolController()
    with _limits.held(pools), openmp_limited(pools):
        yield pools


@contextmanager
def openmp_limited(pools: ThreadpoolController) -> Iterator[None]:
    """OpenMP keeps a limit for each thread. This sets that of the calling one."""
    with pools.select(user_api="openmp").limit(limits=1):
        yield


def default_jobs(bytes_per_job: int = 1) -> int:
    """As many jobs as there are cores, also under `one_thread`, or as free memory has room for."""
    import psutil

    room = int(psutil.virtual_memory().available) // bytes_per_job
    return max(1, min(room, _limits.count_cores()))


def _set_environment(settings: Mapping[str, str | None]) -> None:
    for name, value in settings.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def _free_libraries_loaded_since(before: ThreadpoolController) -> None:
    """Give them the number of threads that they would have started with."""
    known = {library.filepath for library in before.lib_controllers}
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for library in ThreadpoolController().lib_controllers:
        if library.filepath not in known:
            asked = os.environ.get(_BLAS.get(library.internal_api, _OPENMP), os.getenv(_OPENMP, ""))
            library.set_num_threads(int(asked) if asked.isdecimal() else cores or 1)
