"""Running tasks on a Dask cluster."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import replace

from secim.api.registry import Registry
from secim.parallel.dask import Cluster, connect
from secim.parallel.thread_limits import one_thread
from secim.study.jobs import Job, perform
from secim.study.outcome import Outcome
from secim.study.plan import Plan


def run_remotely(
    plan: Plan, tasks: Sequence[Job], address: str, registry: Registry
) -> Generator[tuple[Job, Outcome]]:
    """Yield each task with its outcome, as they finish. Dask redoes those of a lost worker."""
    # The table is read already, so the workers do not need its reader.
    data = plan.spec.data.model_copy(update={"use": None})
    plan = replace(plan, spec=plan.spec.model_copy(update={"data": data}))
    with connect(address, registry) as client:
        cluster = Cluster(client, [plan.study.model, *plan.spec.selectors.values()])
        cluster.require_usable()
        yield from cluster.map(_perform, tasks, cluster.share(plan))


def _perform(task: Job, plan: Plan) -> Outcome:
    with one_thread():
        return perform(plan, task)
