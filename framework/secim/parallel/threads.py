"""Running generators on threads, and handing on what they yield in bounded memory."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import Generic, TypeVar

Item = TypeVar("Item")

_MAX_BYTES = 24 * 2**20
_AHEAD_OF_READER = 4
_HEARTBEAT_SECONDS = 0.05
_JOIN_SECONDS = 0.3


class OrderedPrefetcher(Generic[Item]):
    """Runs tasks on threads. In order, all of one task's items come before any of the next's.

    A task that is ahead of the reader waits while the buffers are full. The task that is being
    read can always go on, so there is no deadlock.
    """

    def __init__(
        self, tasks: Sequence[Iterable[Item]], size: Callable[[Item], int], *, in_order: bool
    ) -> None:
        self._size = size
        self._unstarted = deque(enumerate(tasks))
        self._in_order = in_order
        self._buffers: list[deque[Item]] = [deque() for _ in (tasks if in_order else [0])]
        self._running = [1] * len(tasks) if in_order else [len(tasks)]
        self._reading = self._bytes = 0
        self._failure: BaseException | None = None
        self._closed = False
        self._lock = threading.Lock()
        self._has_items, self._has_room = (threading.Condition(self._lock) for _ in range(2))

    def items(self, jobs: int, heartbeat: Callable[[], None]) -> Generator[Item, None, None]:
        """Yield every item, and call `heartbeat` while waiting. Closing this ends the tasks."""
        # Daemons, because a plugin that never yields must not keep the process alive.
        threads = [threading.Thread(target=self._work, daemon=True) for _ in range(jobs)]
        try:
            for thread in threads:
                thread.start()
            while self._reading < len(self._buffers):
                yield from self._next()
                heartbeat()
        finally:
            with self._lock:
                self._closed = True
                self._has_room.notify_all()
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join(_JOIN_SECONDS / jobs)

    def _next(self) -> list[Item]:
        with self._lock:
            buffer = self._buffers[self._reading]
            if not buffer and self._running[self._reading]:
                self._has_items.wait(_HEARTBEAT_SECONDS)
            if self._failure:
                raise self._failure
            self._has_room.notify_all()
            if buffer:
                self._bytes -= self._size(buffer[0])
                return [buffer.popleft()]
            self._reading += not self._running[self._reading]
            return []

    def _work(self) -> None:
        try:
            while True:
                with self._lock:
                    if self._closed or not self._unstarted:
                        return
                    number, task = self._unstarted.popleft()
                self._run(number if self._in_order else 0, task)
        except BaseException as failure:
            self._failure = failure

    def _run(self, slot: int, task: Iterable[Item]) -> None:
        for item in task:
            with self._lock:
                self._buffers[slot].append(item)
                self._bytes += self._size(item)
                if slot == self._reading:
                    self._has_items.notify()
                self._has_room.wait_for(lambda: self._closed or self._may_go_on(slot))
                if self._closed:
                    return
        with self._lock:
            self._running[slot] -= 1
            if slot == self._reading:
                self._has_items.notify()

    def _may_go_on(self, slot: int) -> bool:
        is_awaited = slot == self._reading and len(self._buffers[slot]) < _AHEAD_OF_READER
        return is_awaited or self._bytes < _MAX_BYTES
