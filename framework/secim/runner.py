"""Running a spec from start to end."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, closing
from os import PathLike
from pathlib import Path
from typing import Any

import tomli

from secim.api.registry import Registry, installed
from secim.authoring.starter import starter_spec, starter_spec_of_frame
from secim.data.frames import as_frame, is_frame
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
    target: str | None = None,
    task: TaskName | None = None,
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
            instead: a frame, or a file's path. That gets the study which ``secim init`` writes.
        data: A pandas or Polars frame, in place of the spec's ``data.path``.
        target: The table's column to predict.
        task: With `target`: "classification" or "regression". By default it follows from it.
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
    if target is not None:
        if data is not None:
            raise InputError("data: with `target`, give the table once, as the first argument")
        spec, data = _study_of(spec, target, task, registry)
    elif is_frame(spec) or task is not None:
        raise InputError('target: name the column to predict, as in secim.run(frame, target="y")')
    plan = make_plan(spec, data, registry)
    with ExitStack() as stack:
        folder = None
        if out is not None:
            spec_file = None if isinstance(spec, Mapping) else Path(spec)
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


def _study_of(
    table: Any, target: str, task: TaskName | None, registry: Registry
) -> tuple[dict[str, Any], Any]:
    """The spec that ``secim init`` would write for a table, and the table unless it is a file."""
    if isinstance(table, str | PathLike):
        text = starter_spec(Path(table), target, {}, Path(), registry, task, quietly=True)
        return tomli.loads(text), None
    frame = as_frame(table)
    return tomli.loads(starter_spec_of_frame(frame, target, task)), frame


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
