"""Running the parts of a search on Dask workers.

A part can be endless, so a task only advances it for a moment, and the worker keeps the suspended
solver for the next task. Each task says how far the client has got: if that worker is lost, another
starts the part again and passes over what was already delivered.
"""

from __future__ import annotations

import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from secim.api.clauses import Clauses
from secim.api.solver import Query, ReductSolver, Tally
from secim.arrays import Masks
from secim.parallel.dask import Cluster
from secim.reducts.solving.runner import part_tallies, wanted_batches

if TYPE_CHECKING:
    from distributed import Client

_TASK_SECONDS = 0.5
_TASK_BYTES = 2**22


@dataclass
class _Progress:
    """A part that a worker has begun."""

    items: Iterator[Any]
    passed: int = 0
    total: Tally | None = None
    is_done: bool = False

    def moment(self) -> Iterator[Any]:
        deadline = time.monotonic() + _TASK_SECONDS
        for item in self.items:
            yield item
            if time.monotonic() > deadline:
                return
        self.is_done = True


_begun: dict[str, dict[Query, _Progress]] = {}


@dataclass(frozen=True)
class Remote:
    """One search on a cluster."""

    cluster: Cluster
    solver: ReductSolver
    clauses: Any
    """A future, so that the clauses travel to each worker once."""
    jobs: int
    search: str = field(default_factory=lambda: uuid.uuid4().hex)

    def batches(self, part: Query) -> Iterator[Masks]:
        """A part's reducts, in the solver's order."""
        delivered, worker, is_done = 0, None, False
        while not is_done:
            batch, worker, is_done = self._ask(_list, worker, part, delivered)
            delivered += len(batch)
            yield batch

    def tallies(self, part: Query) -> Iterator[Tally]:
        """Tallies that add up to a part's. Workers send running totals, which a restart resets."""
        delivered, worker, is_done = None, None, False
        while not is_done:
            total, worker, is_done = self._ask(_count, worker, part)
            if total and (is_done or not delivered or total.total >= delivered.total):
                yield total - delivered if delivered else total
                delivered = total

    def _ask(self, task: Callable[..., Any], worker: str | None, *arguments: Any) -> Any:
        arguments = (self.search, self.solver, *arguments, self.clauses)
        return self.cluster.result(self.cluster.submit(task, *arguments, worker=worker))


@contextmanager
def remotely(client: Client, solver: ReductSolver, clauses: Clauses) -> Iterator[Remote]:
    """Send the clauses to the workers, and have them forget the search afterwards."""
    cluster = Cluster(client, [solver])
    cluster.require_usable()
    # Two requests for each thread, so that none idles while an answer travels.
    jobs = 2 * max(1, cluster.count_threads())
    remote = Remote(cluster, solver, cluster.share(clauses), jobs)
    try:
        yield remote
    finally:
        if client.status == "running":
            with suppress(OSError):
                client.run(_forget, remote.search, on_error="ignore")


def _list(
    search: str, solver: ReductSolver, part: Query, delivered: int, clauses: Clauses
) -> tuple[Masks, str, bool]:
    progress = _begun.setdefault(search, {}).pop(part, None)
    if progress is None or progress.passed > delivered:
        progress = _Progress(wanted_batches(solver, clauses, part))
    batches, size = [clauses.masks[:0]], 0
    for batch in progress.moment():
        batches.append(batch[max(0, delivered - progress.passed) :])
        progress.passed += len(batch)
        size += batches[-1].nbytes
        if size > _TASK_BYTES:
            break
    return np.vstack(batches), _suspend(search, part, progress), progress.is_done


def _count(
    search: str, solver: ReductSolver, part: Query, clauses: Clauses
) -> tuple[Tally | None, str, bool]:
    progress = _begun.setdefault(search, {}).pop(part, None)
    progress = progress or _Progress(part_tallies(solver, clauses, part))
    for tally in progress.moment():
        progress.total = progress.total + tally if progress.total else tally
    return progress.total, _suspend(search, part, progress), progress.is_done


def _suspend(search: str, part: Query, progress: _Progress) -> str:
    """Keep an unfinished part for the next task, and give the address to send that task to."""
    from distributed import get_worker

    if not progress.is_done:
        _begun.get(search, {})[part] = progress
    return str(get_worker().address)


def _forget(search: str) -> None:
    _begun.pop(search, None)
