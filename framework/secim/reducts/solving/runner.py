"""Running a solver part by part: here, on threads or on a cluster, with the same answer."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, chain
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from secim.api.clauses import Clauses
from secim.api.solver import Bound, Query, ReductSolver, Tally
from secim.api.versions import plugin_versions
from secim.arrays import Masks
from secim.errors import SecimError
from secim.parallel.budget import Budget
from secim.parallel.dask import Cluster
from secim.parallel.thread_limits import default_jobs
from secim.parallel.threads import OrderedPrefetcher

if TYPE_CHECKING:
    from distributed import Client, Future

Item = TypeVar("Item")


@dataclass(frozen=True)
class SolverRunner:
    """Runs a solver within a budget, on `jobs` threads or on a Dask cluster."""

    solver: ReductSolver
    budget: Budget
    jobs: int | None = None
    client: Client | None = None

    def reducts(self, clauses: Clauses, query: Query) -> Generator[Masks, None, None]:
        """The wanted reducts in batches, in one order. An empty batch is a step that found none."""
        parts = self.solver.parts(clauses, query)
        yield from self._run_parts(_batches, _remote_batches, clauses, parts, in_order=True)

    def tallies(self, clauses: Clauses, query: Query) -> Generator[Tally, None, None]:
        """Tallies that add up to the count of the wanted reducts."""
        # The last part is all that was left unsplit. It tends to be the largest, so it goes first.
        parts = self.solver.parts(clauses, query)[::-1]
        yield from self._run_parts(_tallies, _remote_tallies, clauses, parts, in_order=False)

    def unsplit(self, clauses: Clauses, query: Query) -> Generator[Masks, None, None]:
        """The wanted reducts from one call of the solver, which is the quickest to start."""
        return self._run([_batches(self.solver, query, clauses)], 1, in_order=True)

    def bounds(self, clauses: Clauses, query: Query) -> Generator[Bound, None, None]:
        """Ever tighter bounds on the least cost of a wanted reduct."""
        return self._run([self.solver.cheapest(clauses, query)], 1, in_order=True)

    def samples(
        self, clauses: Clauses, query: Query, seed: int
    ) -> Generator[Tally | None, None, None]:
        """Random estimates of the count, until one is exact."""
        return self._run([self.solver.sample(clauses, query, seed)], 1, in_order=True)

    def _run_parts(
        self,
        local: Callable[..., Iterator[Item]],
        remote: Callable[..., Iterator[Item]],
        clauses: Clauses,
        parts: list[Query],
        in_order: bool,
    ) -> Iterator[Item]:
        if self.client is None:
            tasks = [local(self.solver, part, clauses) for part in parts]
            jobs = self.jobs or (default_jobs() if len(tasks) > 1 else 1)
            yield from self._run(tasks, jobs, in_order)
            return
        with Cluster(self.client, plugin_versions([self.solver])) as cluster:
            shared = cluster.share(clauses)
            tasks = [remote(cluster, self.solver, part, shared) for part in parts]
            # Two requests for each thread, so that none idles while an answer travels.
            yield from self._run(tasks, 2 * max(1, cluster.count_threads()), in_order)

    def _run(
        self, tasks: list[Iterator[Item]], jobs: int, in_order: bool
    ) -> Generator[Item, None, None]:
        steps, jobs = [enumerate(task) for task in tasks], max(1, min(jobs, len(tasks)))
        # Against a deadline even one task gets a thread, so that a slow solver cannot overrun it.
        if jobs == 1 and self.budget.timeout is None:
            yield from self._within_budget(chain.from_iterable(steps))
        else:
            prefetcher = OrderedPrefetcher(steps, lambda step: _bytes(step[1]), in_order=in_order)
            with closing(prefetcher.items(jobs, self.budget.check)) as items:
                yield from self._within_budget(items)

    def _within_budget(self, steps: Iterator[tuple[int, Item]]) -> Iterator[Item]:
        for number, item in steps:
            # Even a trivial part yields once, so only its later yields stand for work.
            if number or not isinstance(item, np.ndarray) or len(item):
                yield item
            self.budget.check(steps=min(number, 1))


def _batches(
    solver: ReductSolver, query: Query, clauses: Clauses, skip: int = 0
) -> Iterator[Masks]:
    """The wanted reducts among a solver's batches, without the first `skip` of them."""
    for batch in solver.solve(clauses, query):
        is_masks = isinstance(batch, np.ndarray) and batch.dtype == np.uint64
        if not is_masks or batch.shape[1:] != clauses.masks.shape[1:]:
            raise SecimError(
                f"solver {solver.name!r} yielded {batch!r:.60}, not masks. Use clauses.pack(sets)"
            )
        wanted = query.admitted(batch)
        yield wanted[skip:]
        skip = max(0, skip - len(wanted))


def _tallies(solver: ReductSolver, query: Query, clauses: Clauses) -> Iterator[Tally]:
    """A solver's tallies. Its work starts only when the first is asked for."""
    yield from solver.count(clauses, query)


def _remote_batches(
    cluster: Cluster, solver: ReductSolver, query: Query, clauses: Future[Any]
) -> Iterator[Masks]:
    """A worker that starts the part again skips the reducts that have arrived."""
    arrived = 0

    def start() -> Callable[[Clauses], Iterator[Masks]]:
        return partial(_batches, solver, query, skip=arrived)

    for batch in cluster.stream(start, clauses, _bytes):
        arrived += len(batch)
        yield batch


def _remote_tallies(
    cluster: Cluster, solver: ReductSolver, query: Query, clauses: Future[Any]
) -> Iterator[Tally]:
    """Workers send running totals, so one that starts the part again counts nothing twice."""

    def totals(shared: Clauses) -> Iterator[Tally]:
        return accumulate(solver.count(shared, query))

    arrived = None
    for total in cluster.stream(lambda: totals, clauses, _bytes):
        if arrived is None or total.total >= arrived.total:
            yield total - arrived if arrived else total
            arrived = total


def _bytes(item: object) -> int:
    """About the memory that a batch, a tally or a bound takes."""
    arrays = 2 * item.by_size.nbytes if isinstance(item, Tally) else getattr(item, "nbytes", 0)
    return arrays + 1024
