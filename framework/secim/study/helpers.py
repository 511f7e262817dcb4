"""Helper processes, on joblib's executor. They map one saved copy of the plan into memory."""

from __future__ import annotations

import os
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from pickle import PicklingError

import joblib
import numpy as np
import psutil
from joblib.externals import loky

from secim.api.registry import Registry
from secim.io.files import explaining_write_errors
from secim.parallel.thread_limits import ONE_THREAD, count_cores
from secim.study.evaluation import evaluate
from secim.study.jobs import Job, perform
from secim.study.outcome import Outcome
from secim.study.plan import Plan

_BYTES_A_PROCESS = 400 << 20
_COPIES_A_TASK = 3
# These two libraries read their setting once, so only a new process can be given it.
_ENVIRONMENT = ONE_THREAD | {"NUMBA_NUM_THREADS": "1", "POLARS_MAX_THREADS": "1"}


def default_jobs(plan: Plan) -> int:
    """As many cores as there are, or as memory has room for."""
    a_task = _BYTES_A_PROCESS + _COPIES_A_TASK * plan.study.table.features.bytes_as_numbers
    return int(np.clip(psutil.virtual_memory().available // a_task, 1, count_cores()))


@contextmanager
def helpers_for(
    plan: Plan, jobs: int | None, n_tasks: int, plugins: Sequence[Path]
) -> Iterator[list[Helper]]:
    """Helpers that, with this process, make `jobs` workers. They are killed on the way out."""
    with tempfile.TemporaryDirectory(prefix="secim-", ignore_cleanup_errors=True) as folder:
        saved = Path(folder) / "plan"
        count = min((jobs or default_jobs(plan)) - 1, n_tasks)
        try:
            if count:
                with explaining_write_errors(saved):
                    joblib.dump(plan, saved)
        except (PicklingError, AttributeError):  # A class that was defined inside a function.
            count = 0
        helpers = [Helper(saved, tuple(plugins)) for _ in range(count)]
        try:
            yield helpers
        finally:
            for helper in helpers:
                helper.dismiss()


class Helper:
    """One process. If it dies, say for lack of memory, its tasks fail and another replaces it."""

    def __init__(self, saved: Path, plugins: tuple[Path, ...]) -> None:
        self._arguments = saved, plugins
        self._executor = self._new_executor()
        self._dismissed = False
        # Without it, a process could start just after `dismiss` has looked for one to kill.
        self._lock = threading.Lock()

    def serve(self, work: Callable[[Callable[[list[Job]], list[Outcome]]], None]) -> None:
        """Start the process and, once it has loaded the plan, work."""
        if hasattr(signal, "pthread_sigmask"):
            # The process inherits this, and so leaves Ctrl-C to its parent.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        # A helper that cannot load the plan, whose classes may live in a notebook, just stays out.
        if self._submit([]).exception() is None:
            work(self._perform_all)

    def dismiss(self) -> None:
        """Kill the process, whatever it is doing."""
        with self._lock:
            self._dismissed = True
            self._executor.shutdown(kill_workers=True)

    def _submit(self, tasks: list[Job]) -> Future[list[Outcome]]:
        with self._lock:
            future: Future[list[Outcome]] = self._executor.submit(
                _perform_all, *self._arguments, tasks
            )
        return future

    def _perform_all(self, tasks: list[Job]) -> list[Outcome]:
        try:
            return self._submit(tasks).result()
        except loky.BrokenProcessPool:
            with self._lock:
                if not self._dismissed:
                    self._executor = self._new_executor()
            error = "its process died, perhaps for lack of memory. Try fewer --jobs"
            return [Outcome(error=error)] * len(tasks)

    def _new_executor(self) -> loky.ProcessPoolExecutor:
        settings = {"initializer": _settle_in, "initargs": (os.getpid(), self._arguments[0].parent)}
        return loky.ProcessPoolExecutor(1, env=_ENVIRONMENT, **settings)


def _settle_in(parent: int, folder: Path) -> None:
    def leave_with_parent() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.1)
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)

    os.dup2(2, 1)
    sys.stdout = sys.stderr
    threading.Thread(target=leave_with_parent, daemon=True).start()


@cache
def _loaded(saved: Path, plugins: tuple[Path, ...]) -> Plan:
    Registry(plugins)
    plan: Plan = joblib.load(saved, mmap_mode="r")
    # Load the slow libraries now, so that no task waits for them while another worker is idle.
    evaluate(plan, plan.splits[0], (), 0)
    import_module("sklearn.model_selection")
    return plan


def _perform_all(saved: Path, plugins: tuple[Path, ...], tasks: list[Job]) -> list[Outcome]:
    plan = _loaded(saved, plugins)
    return [perform(plan, task) for task in tasks]
