"""Calling a function on many items, in this process and in worker processes on this machine.

This process starts on the items at once. A worker takes a few seconds to load, so workers are
started only if the work will last, and each joins in when it is ready.
"""

from __future__ import annotations

import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from pickle import PicklingError
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from secim.io.files import explaining_write_errors
from secim.parallel.budget import cancellation
from secim.parallel.thread_limits import ONE_THREAD, default_jobs, one_thread, openmp_limited

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORKER_START_SECONDS = 3.0
_BYTES_PER_PROCESS = 400 << 20
# These two libraries read their setting once, so only a new process can be given it.
_ENVIRONMENT = ONE_THREAD | {"NUMBA_NUM_THREADS": "1", "POLARS_MAX_THREADS": "1"}

_loaded: dict[Path, Callable[[Any], Any]] = {}


def map_in_processes(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    jobs: int | None,
    *,
    bytes_per_call: int,
    initializer: Callable[[], object],
    if_killed: Result,
) -> Generator[tuple[Item, Result]]:
    """Yield each item with its result, as the calls finish. This thread stays free for Ctrl-C.

    Args:
        function: It is saved once, and workers map the arrays that it holds into memory. If it
            cannot be pickled, or loaded there, this process makes all the calls.
        items: The argument of each call.
        jobs: How many processes work, with this one; by default all that cores and memory allow.
        bytes_per_call: The memory that a call needs.
        initializer: Each worker calls it before loading `function`.
        if_killed: The result of the call that a worker had in hand when it died.
    """
    queue = _TaskQueue(items)
    with ExitStack() as stack:
        pools = stack.enter_context(one_thread())
        stack.callback(queue.close)

        def work_here() -> None:
            cancellation.set(queue.closed)
            with openmp_limited(pools):
                queue.work(function)

        queue.add_worker(work_here)
        while queue.pending and queue.seconds_left < _WORKER_START_SECONDS:
            yield from queue.results(until=time.monotonic() + 0.1)
        # A daemonic process, such as a worker of a multiprocessing pool, may not have children.
        if queue.pending and jobs != 1 and not multiprocessing.current_process().daemon:
            jobs = jobs or default_jobs(_BYTES_PER_PROCESS + bytes_per_call)
            if jobs > 1 and (saved := stack.enter_context(_saved(function))):
                for _ in range(min(jobs - 1, len(queue.pending))):
                    process = _WorkerProcess(saved, initializer, if_killed)
                    stack.callback(process.kill)
                    queue.add_worker(partial(process.start, queue))
        yield from queue.results()


class _TaskQueue:
    """Items that workers take, and the results that they return."""

    def __init__(self, items: Sequence[Any]) -> None:
        self.pending = deque(items)
        self.closed = threading.Event()
        self._total = self._awaited = len(items)
        self._start = time.monotonic()
        self._finished: SimpleQueue[tuple[Any, Any] | BaseException] = SimpleQueue()

    @property
    def seconds_left(self) -> float:
        """An estimate from the pace so far, and at least as long as has passed."""
        # Loading the libraries, which the first call pays for, counts as one call more.
        begun = self._total - len(self.pending) + 1
        return (time.monotonic() - self._start) * max(len(self.pending) / begun, 1)

    def add_worker(self, worker: Callable[[], None]) -> None:
        """Run a worker in a thread. What it raises, `results` raises."""

        def guarded() -> None:
            try:
                worker()
            except BaseException as error:
                self._finished.put(error)

        threading.Thread(target=guarded, daemon=True).start()

    def work(self, call: Callable[[Any], Any]) -> None:
        """Take items until none is left."""
        while True:
            try:
                item = self.pending.popleft()
            except IndexError:
                return
            self._finished.put((item, call(item)))

    def results(self, until: float = float("inf")) -> Iterator[tuple[Any, Any]]:
        """Yield what has finished, up to the last item or a time on the monotonic clock."""
        while self._awaited and time.monotonic() < until:
            with suppress(Empty):
                finished = self._finished.get(timeout=0.1)
                if isinstance(finished, BaseException):
                    raise finished
                self._awaited -= 1
                yield finished

    def close(self) -> None:
        """Hand out no more items, and cancel the work of this process."""
        self.closed.set()
        self.pending.clear()


class _WorkerProcess:
    """One process, which another replaces if it dies.

    Each has an executor of its own, since a death fails every call that its executor has in hand.
    """

    def __init__(self, saved: Path, initializer: Callable[[], object], if_killed: object) -> None:
        from joblib.externals.loky import ProcessPoolExecutor

        settings = {"initializer": _init_worker, "initargs": (os.getpid(), saved.parent)}
        self._new_executor = partial(ProcessPoolExecutor, 1, env=_ENVIRONMENT, **settings)
        self._executor = self._new_executor()
        self._saved, self._initializer, self._if_killed = saved, initializer, if_killed
        self._is_killed = False
        # Without it, a process could start just after `kill` has looked for one.
        self._lock = threading.Lock()

    def start(self, queue: _TaskQueue) -> None:
        """Start the process and, once it has loaded the function, take work from the queue."""
        if hasattr(signal, "pthread_sigmask"):
            # The process inherits this, and so leaves Ctrl-C to its parent.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        # Loading fails if the function needs a class that was defined in a notebook.
        if self._submit(_load).exception() is None:
            queue.work(self._result)

    def kill(self) -> None:
        """End the process, whatever it is doing."""
        with self._lock:
            self._is_killed = True
            self._executor.shutdown(kill_workers=True)

    def _submit(self, *call: Any) -> Any:
        with self._lock:
            return self._executor.submit(*call, self._saved, self._initializer)

    def _result(self, item: object) -> Any:
        try:
            return self._submit(_call, item).result()
        except BrokenExecutor:
            with self._lock:
                if not self._is_killed:
                    self._executor = self._new_executor()
            return self._if_killed


@contextmanager
def _saved(function: object) -> Iterator[Path | None]:
    """A temporary file that holds the function; None if it cannot be pickled."""
    import joblib

    with tempfile.TemporaryDirectory(prefix="secim-", ignore_cleanup_errors=True) as folder:
        path, saved = Path(folder) / "function", None
        with suppress(PicklingError, AttributeError), explaining_write_errors(path):
            joblib.dump(function, path)
            saved = path
        yield saved


def _init_worker(parent: int, folder: Path) -> None:
    import psutil

    def exit_with_parent() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.1)
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)

    os.dup2(2, 1)
    sys.stdout = sys.stderr
    threading.Thread(target=exit_with_parent, daemon=True).start()


def _load(saved: Path, initializer: Callable[[], object]) -> None:
    import joblib

    if saved not in _loaded:
        initializer()
        _loaded[saved] = joblib.load(saved, mmap_mode="r")


def _call(item: object, saved: Path, initializer: Callable[[], object]) -> object:
    _load(saved, initializer)
    return _loaded[saved](item)
