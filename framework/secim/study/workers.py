"""Sharing tasks between this process and helper processes on this machine.

This process starts on the tasks at once. Helpers take a few seconds to load, so they are started
only if the run will last, and each joins in when it is ready: a short run never waits for them.
"""

from __future__ import annotations

import multiprocessing
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue

from threadpoolctl import ThreadpoolController

from secim.api.scorer import abandoned
from secim.parallel.thread_limits import one_thread, openmp_limited
from secim.study.jobs import Job, perform
from secim.study.outcome import Outcome
from secim.study.plan import Plan

_SECONDS_TO_LOAD_A_HELPER = 3.0
_SECONDS_A_BATCH = 0.1


def run_locally(
    plan: Plan, tasks: Sequence[Job], jobs: int | None, plugins: Sequence[Path]
) -> Generator[tuple[Job, Outcome]]:
    """Yield each task with its outcome, as they finish. This thread stays free for Ctrl-C."""
    board = _Board(tasks)
    with ExitStack() as stack:
        pools = stack.enter_context(one_thread())
        stack.callback(board.close)
        board.employ(partial(_work_here, board, plan, pools))
        while board.pending and board.seconds_ahead < _SECONDS_TO_LOAD_A_HELPER:
            yield from board.outcomes(until=time.monotonic() + 0.1)
        # A daemonic process, such as a worker of a multiprocessing pool, may not have children.
        if board.pending and jobs != 1 and not multiprocessing.current_process().daemon:
            from secim.study.helpers import helpers_for

            for helper in stack.enter_context(helpers_for(plan, jobs, len(board.pending), plugins)):
                board.employ(partial(helper.serve, board.work))
        yield from board.outcomes()


def _work_here(board: _Board, plan: Plan, pools: ThreadpoolController) -> None:
    abandoned.set(board.closed)
    with openmp_limited(pools):
        board.work(lambda batch: [perform(plan, task) for task in batch])


class _Board:
    """Tasks that workers take, and the outcomes that they hand in."""

    def __init__(self, tasks: Sequence[Job]) -> None:
        self.pending = deque(tasks)
        self.closed = threading.Event()
        self._total = self._awaited = len(tasks)
        self._start = time.monotonic()
        self._finished: SimpleQueue[tuple[Job, Outcome] | BaseException] = SimpleQueue()
        self._lock = threading.Lock()

    @property
    def seconds_ahead(self) -> float:
        """A guess at the time left: from the pace so far, and at least as long as has passed."""
        # Loading the libraries, which the first task pays for, counts as one task more.
        begun = self._total - len(self.pending) + 1
        return (time.monotonic() - self._start) * max(len(self.pending) / begun, 1)

    def employ(self, worker: Callable[[], None]) -> None:
        """Run a worker in a thread. What it raises, `outcomes` raises."""

        def guarded() -> None:
            try:
                worker()
            except BaseException as error:
                self._finished.put(error)

        threading.Thread(target=guarded, daemon=True).start()

    def work(self, perform_all: Callable[[list[Job]], list[Outcome]]) -> None:
        """Do tasks until none is left. Quick ones go in batches, to spread the cost of sending."""
        last, size = None, 1
        while batch := self._take(last, size):
            start = time.perf_counter()
            for finished in zip(batch, perform_all(batch), strict=True):
                self._finished.put(finished)
            last = batch[-1]
            size = int(len(batch) * _SECONDS_A_BATCH / (time.perf_counter() - start))

    def outcomes(self, until: float = float("inf")) -> Generator[tuple[Job, Outcome]]:
        """Yield what is handed in, up to the last task or a moment on the monotonic clock."""
        while self._awaited and time.monotonic() < until:
            with suppress(Empty):
                finished = self._finished.get(timeout=0.1)
                if isinstance(finished, BaseException):
                    raise finished
                self._awaited -= 1
                yield finished

    def close(self) -> None:
        """Hand out no more tasks."""
        self.closed.set()
        with self._lock:
            self.pending.clear()

    def _take(self, last: Job | None, size: int) -> list[Job]:
        """The next task, and up to `size` in all if they are as quick as the last."""
        batch: list[Job] = []
        with self._lock:
            while self.pending and len(batch) < size and _alike(self.pending[0], last):
                batch.append(self.pending.popleft())
            if self.pending and not batch:
                batch.append(self.pending.popleft())
        return batch


def _alike(task: Job, other: Job | None) -> bool:
    if other is None or task.name != other.name:
        return False
    return (task.permutation is None) == (other.permutation is None)
