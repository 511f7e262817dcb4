"""Running tasks on a Dask cluster."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError

from threadpoolctl import threadpool_limits

from secim.cluster import connect
from secim.errors import SecimError
from secim.registry import Registry
from secim.results.outcome import Outcome
from secim.running.plan import Plan
from secim.running.tasks import Task, perform


def run_remotely(
    plan: Plan, tasks: Sequence[Task], address: str, registry: Registry
) -> Generator[tuple[Task, Outcome]]:
    """Yield each task with its outcome, as they finish. Dask redoes those of a lost worker."""
    with connect(address, registry) as client:
        from distributed import KilledWorker, as_completed

        client.run(_use_one_thread)
        [shared] = client.scatter([plan], broadcast=True, hash=False)
        futures = client.map(_perform, tasks, plan=shared, pure=False)
        task_of = dict(zip(futures, tasks, strict=True))
        for future in as_completed(futures, loop=client.loop):
            try:
                yield task_of.pop(future), future.result()
            except KilledWorker:
                raise SecimError(
                    "a task killed each worker that ran it; is memory short?"
                ) from None
            except CancelledError:
                raise SecimError(f"the cluster at {address} is lost. Run again to resume") from None


def _use_one_thread() -> None:
    threadpool_limits(1)


def _perform(task: Task, plan: Plan) -> Outcome:
    return perform(plan, task)
