"""Asking a solver, part by part: here, on threads or on a cluster, with the same answer."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from secim.api.clauses import Clauses
from secim.api.solver import Bound, Query, ReductSolver, Tally
from secim.arrays import Masks
from secim.errors import SecimError
from secim.parallel.budget import Budget
from secim.parallel.threads import OrderedPrefetcher

if TYPE_CHECKING:
    from distributed import Client

Item = TypeVar("Item")


@dataclass(frozen=True)
class Search:
    """A solver, the means to run it, and the watch that can stop it."""

    solver: ReductSolver
    watch: Budget
    jobs: int = 1
    cluster: Client | None = None

    def reducts(self, clauses: Clauses, query: Query) -> Generator[Masks, None, None]:
        """The wanted reducts in batches, in one order. An empty batch is a step that found none."""
        parts = self.solver.parts(clauses, query)
        if self.cluster is None:
            tasks = [wanted_batches(self.solver, clauses, part) for part in parts]
            yield from self._run(tasks, self.jobs, in_order=True)
        else:
            from secim.reducts.solving.dask import remotely

            with remotely(self.cluster, self.solver, clauses) as remote:
                yield from self._run(list(map(remote.batches, parts)), remote.jobs, in_order=True)

    def tallies(self, clauses: Clauses, query: Query) -> Generator[Tally, None, None]:
        """Tallies that add up to the count of the wanted reducts."""
        # The last part is all that was left unsplit. It tends to be the largest, so it goes first.
        parts = self.solver.parts(clauses, query)[::-1]
        if self.cluster is None:
            tasks = [part_tallies(self.solver, clauses, part) for part in parts]
            yield from self._run(tasks, self.jobs, in_order=False)
        else:
            from secim.reducts.solving.dask import remotely

            with remotely(self.cluster, self.solver, clauses) as remote:
                yield from self._run(list(map(remote.tallies, parts)), remote.jobs, in_order=False)

    def unsplit(self, clauses: Clauses, query: Query) -> Generator[Masks, None, None]:
        """The wanted reducts from one call of the solver, which is the quickest to start."""
        return self._run([wanted_batches(self.solver, clauses, query)], 1, in_order=True)

    def bounds(self, clauses: Clauses, query: Query) -> Generator[Bound, None, None]:
        """Ever tighter bounds on the least cost of a wanted reduct."""
        return self._run([self.solver.cheapest(clauses, query)], 1, in_order=True)

    def _run(
        self, tasks: list[Iterator[Item]], jobs: int, *, in_order: bool
    ) -> Generator[Item, None, None]:
        steps = [enumerate(task) for task in tasks]
        jobs = max(1, min(jobs, len(tasks)))
        # Against a deadline even one task gets a thread, so that a slow solver cannot outstay it.
        if jobs == 1 and self.watch.timeout is None:
            yield from self._watched(chain.from_iterable(steps))
        else:
            relay = OrderedPrefetcher(steps, _bytes_held, in_order=in_order)
            with closing(relay.items(jobs, self.watch.check)) as items:
                yield from self._watched(items)

    def _watched(self, steps: Iterable[tuple[int, Item]]) -> Iterator[Item]:
        for number, item in steps:
            # Even a trivial part yields once, so only its later yields stand for work.
            if number or not isinstance(item, np.ndarray) or len(item):
                yield item
            self.watch.check(steps=min(number, 1))


def _bytes_held(step: tuple[int, object]) -> int:
    item = step[1]
    held = 2 * item.by_size.nbytes if isinstance(item, Tally) else getattr(item, "nbytes", 0)
    return held + 1024


def wanted_batches(solver: ReductSolver, clauses: Clauses, query: Query) -> Iterator[Masks]:
    """A solver's batches, less what it was free to leave out and did not."""
    for batch in solver.solve(clauses, query):
        is_masks = isinstance(batch, np.ndarray) and batch.dtype == np.uint64
        if not is_masks or batch.shape[1:] != clauses.masks.shape[1:]:
            raise SecimError(
                f"solver {solver.name!r} yielded {batch!r:.60}, not masks. Use clauses.pack(sets)"
            )
        yield query.admitted(batch)


def part_tallies(solver: ReductSolver, clauses: Clauses, query: Query) -> Iterator[Tally]:
    """A solver's tallies. Its work starts only when the first is asked for."""
    yield from solver.count(clauses, query)
