"""Running a spec from start to end."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from os import PathLike
from pathlib import Path
from typing import Any

from secim.api.registry import Registry, installed
from secim.authoring.arguments import spec_and_table, with_components
from secim.data.kinds import TaskName
from secim.errors import InputError
from secim.notes import log, note
from secim.parallel.forking import require_working_polars
from secim.study.jobs import Job, baseline_scores, jobs_of
from secim.study.outcome import Outcome
from secim.study.plan import Plan, SpecSource, make_plan
from secim.study.result import Result
from secim.study.run_folder import RunFolder
from secim.study.spec.schema import ALL
from secim.study.summary import summarise
from secim.study.workers import run_locally, run_remotely
from secim.text import counted

Progress = Callable[[int, int], None]


def run(
    spec: SpecSource | Any,
    data: Any = None,
    *,
    target: Any = None,
    task: TaskName | None = None,
    model: Any = None,
    metric: Any = None,
    cv: Any = None,
    sample_weight: Any = None,
    groups: Any = None,
    out: str | PathLike[str] | None = None,
    report: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
    plugins: Iterable[str | Path] = (),
    progress: Progress | None = None,
) -> Result:
    """Compare a spec's selectors, with scores from rows that selection never saw.

    Args:
        spec: The path of a TOML file, or the same tables as a dict. With `target`, it is a table
            instead: a frame, a matrix or a file's path. That gets the study
            which ``secim init`` writes.
        data: A pandas or Polars frame, in place of the spec's ``data.path``.
        target: The table's column to predict, or its values.
        task: With `target`: "classification" or "regression". By default it follows from it.
        model: In place of the spec's: a name, a dict, an estimator or a pipeline.
        metric: Likewise: a name, a dict, a scorer, or a function of true and predicted values.
        cv: In place of the spec's split: a number of folds, a splitter, or a list of training and
            test positions.
        sample_weight: Each row's weight, or the name of the column that has it.
        groups: Each row's group, or the name of the column that has it.
        out: A run folder to write, and to resume from. By default nothing is written.
        report: Whether that folder gets a ``report.html``.
        jobs: How many cores to use; by default all that memory allows.
        scheduler: The address of a Dask scheduler, to run on its cluster.
        plugins: Python files with components that are not installed.
        progress: Called with the number of finished jobs and of all jobs.

    Bad input raises `InputError` before anything is fitted. A selector that fails later has its
    ``error`` set in the result, and the others finish.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs: should be 1 or more, or None for all cores, not {jobs}")
    require_working_polars()
    registry = Registry(plugins) if plugins else installed()
    spec_file = None if target is not None or not isinstance(spec, str | PathLike) else Path(spec)
    roles = {"weight": sample_weight, "group": groups}
    spec, data = spec_and_table(spec, data, registry, target, task, roles)
    spec = with_components(spec, model, metric, cv)
    plan = make_plan(spec, data, registry, str(spec_file or "spec"))
    with ExitStack() as stack:
        folder = None
        if out is not None:
            opened = RunFolder.opened(Path(out), plan, registry.files, spec_file)
            folder = stack.enter_context(opened)
        outcomes = _outcomes(plan, folder, jobs, scheduler, registry, progress)
        result = summarise(plan, outcomes, baseline_scores(plan))
        if folder:
            folder.finish(result)
            if report:
                from secim.report.page import write_report

                write_report(folder.path)
    for row in result.results:
        for message in row.notes:
            note(f"{row.name}: {message}")
        if row.error is not None:
            log.error("%s failed: %s", row.name, row.error)
    return result


def _outcomes(
    plan: Plan,
    folder: RunFolder | None,
    n_processes: int | None,
    scheduler: str | None,
    registry: Registry,
    progress: Progress | None,
) -> dict[Job, Outcome]:
    """The outcome of every job, in the plan's order: saved ones, and the rest done now."""
    jobs = jobs_of(plan)
    done: dict[Job, Outcome] = {}
    pending = jobs
    if folder:
        done = {job: outcome for job in jobs if (outcome := folder.load(job))}
        pending = [folder.prepared(job) for job in jobs if job not in done]
        if done:
            log.info(
                "Reusing %s of %s from %s",
                f"{len(done):,}",
                counted(len(jobs), "job"),
                folder.path,
            )
    # The longest jobs go first, so that workers start early and none is left alone at the end.
    pending = sorted(
        pending,
        key=lambda job: (-1 if job.permutation is None else job.permutation, job.name == ALL),
    )
    if scheduler is None:
        finishing = run_locally(plan, pending, n_processes, registry.files)
    else:
        finishing = run_remotely(plan, pending, scheduler, registry)
    reused = len(done)
    report = progress or (lambda finished, total: None)
    report(0, len(pending))
    with closing(finishing):
        for job, outcome in finishing:
            done[job] = outcome
            if folder:
                folder.save(job, outcome)
            report(len(done) - reused, len(pending))
    return {job: done[job] for job in jobs}
