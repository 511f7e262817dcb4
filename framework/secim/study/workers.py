"""Running the jobs of a plan, on this machine or on a Dask cluster."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

from secim.api.registry import Registry
from secim.api.versions import plugin_versions
from secim.parallel.dask import Cluster, connect
from secim.parallel.processes import map_in_processes
from secim.parallel.thread_limits import one_thread
from secim.study.jobs import Job, perform
from secim.study.outcome import Outcome
from secim.study.plan import Plan

_TABLE_COPIES_PER_JOB = 3


def run_locally(
    plan: Plan, jobs: Sequence[Job], n_processes: int | None, plugins: Sequence[Path]
) -> Generator[tuple[Job, Outcome]]:
    """Yield each job with its outcome, as they finish."""
    return map_in_processes(
        partial(perform, replace(plan, cohort=None)),
        jobs,
        n_processes,
        bytes_per_call=_TABLE_COPIES_PER_JOB * plan.study.table.features.bytes_as_numbers,
        initializer=partial(_load_code, plugins),
        if_killed=Outcome(error="its process died, perhaps for lack of memory. Try fewer --jobs"),
    )


def run_remotely(
    plan: Plan, jobs: Sequence[Job], address: str, registry: Registry
) -> Generator[tuple[Job, Outcome]]:
    """Yield each job with its outcome, as they finish. Dask redoes those of a lost worker."""
    # The table is read already, so the workers do not need its reader.
    data = plan.spec.data.model_copy(update={"use": None})
    plan = replace(plan, spec=plan.spec.model_copy(update={"data": data}), cohort=None)
    packages = plugin_versions(plan.spec.components)
    with connect(address, registry.files, Registry) as client, Cluster(client, packages) as cluster:
        yield from cluster.map(_perform_on_one_thread, jobs, cluster.share(plan))


def _load_code(plugins: Sequence[Path]) -> None:
    Registry(plugins)
    # It is slow to import, and no job should wait for it while another worker is idle.
    import_module("sklearn.model_selection")


def _perform_on_one_thread(job: Job, plan: Plan) -> Outcome:
    with one_thread():
        return perform(plan, job)
