"""Running a spec from start to end."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from secim.api.registry import Registry, installed
from secim.authoring.arguments import spec_and_table, with_components
from secim.data.kinds import TaskName
from secim.errors import InputError, join_names, prefixing_errors
from secim.notes import collecting_notes, log, note
from secim.parallel.forking import require_working_polars
from secim.study.comparison import Comparison, StudyResult
from secim.study.jobs import Job, baseline_scores, jobs_of
from secim.study.outcome import Outcome, Selected
from secim.study.plan import Plan, SpecSource, make_plan, specs_of
from secim.study.result import STUDIES, Result
from secim.study.run_folder import ComparisonFolder, RunFolder
from secim.study.spec.schema import ALL, Spec
from secim.study.spec.several import Part, parts_of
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
) -> Result | Comparison:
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
    ``error`` set in the result, and the others finish. A spec of several tables or models gives a
    `Comparison`, in which the same holds for a table.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs: should be 1 or more, or None for all cores, not {jobs}")
    require_working_polars()
    registry = Registry(plugins) if plugins else installed()
    spec_file = None if target is not None or not isinstance(spec, str | PathLike) else Path(spec)
    roles = {"weight": sample_weight, "group": groups}
    spec, data = spec_and_table(spec, data, registry, target, task, roles)
    spec = with_components(spec, model, metric, cv)
    runner = _Runner(registry, spec_file, report, jobs, scheduler, progress)
    path = None if out is None else Path(out)
    with prefixing_errors(f"{runner.source}: "):
        parts = parts_of(spec)
    if parts is not None:
        return runner.comparison(parts, data, path)
    result = runner.study(make_plan(spec, data, registry, runner.source), path, {})
    for row in result.results:
        for message in row.notes:
            note(f"{row.name}: {message}")
        if row.error is not None:
            log.error("%s failed: %s", row.name, row.error)
    return result


@dataclass(frozen=True)
class _Runner:
    """How the studies of one spec are run."""

    registry: Registry
    spec_file: Path | None
    report: bool
    n_processes: int | None
    scheduler: str | None
    progress: Progress | None

    @property
    def source(self) -> str:
        return str(self.spec_file or "spec")

    def study(self, plan: Plan, out: Path | None, shared: dict[Job, Selected]) -> Result:
        """`shared` has the selections that hold for any model. This study adds its own."""
        with ExitStack() as stack:
            folder = None
            if out is not None:
                opened = RunFolder.opened(out, plan, self.registry.files, self.spec_file)
                folder = stack.enter_context(opened)
            outcomes = self._outcomes(plan, folder, shared)
            result = summarise(plan, outcomes, baseline_scores(plan))
            if folder:
                folder.finish(result)
                self._write_report(folder.path)
        for job, outcome in outcomes.items():
            if outcome.selected and not outcome.selected.uses_study_model:
                shared[job] = outcome.selected
        return result

    def comparison(self, parts: list[Part], frame: Any, out: Path | None) -> Comparison:
        """Run each study in turn. A slip in the spec is found first, and stops them all."""
        specs = specs_of(parts, frame, self.registry, self.source)
        with ExitStack() as stack:
            folder = None
            if out is not None:
                opened = ComparisonFolder.opened(out, specs, self.registry.files, self.spec_file)
                folder = stack.enter_context(opened)
            studies = list(self._studies(parts, specs, frame, out))
            if not any(each.result for each in studies):
                raise InputError(f"{self.source}: no study could be run")
            comparison = Comparison.of(specs[0].title, studies)
            if folder:
                folder.finish(comparison)
                self._write_report(folder.path)
        rows = (row for each in studies if each.result for row in each.result.results)
        if noted := dict.fromkeys(row.name for row in rows if row.notes):
            note(f"each study's own page and result have notes on {join_names(noted, 8)}")
        return comparison

    def _studies(
        self, parts: list[Part], specs: list[Spec], frame: Any, out: Path | None
    ) -> Iterator[StudyResult]:
        told, shared = set[str](), dict[Job, Selected]()
        for number, (part, spec) in enumerate(zip(parts, specs, strict=True)):
            is_repeat = number > 0 and part.dataset == parts[number - 1].dataset
            if not is_repeat:
                shared.clear()
            folder = f"{STUDIES}/{part.folder}"
            model = part.model or (spec.model.title if spec.model else "default")
            study = partial(StudyResult, dataset=part.dataset, model=model, folder=folder)
            runner = replace(
                self, progress=self.progress and _stage(self.progress, number, len(parts))
            )
            with collecting_notes() as notes:
                try:
                    plan = make_plan(
                        part.tables, frame, self.registry, part.place, quietly=is_repeat
                    )
                except InputError as error:
                    log.error("%s", error)
                    finished = study(error=str(error))
                else:
                    result = runner.study(plan, out and out / folder, shared)
                    finished = study(result=result)
                    for row in result.failed:
                        log.error("%s: %s failed: %s", part.place, row.name, row.error)
            for message in (f"{part.dataset}: {each}" for each in notes):
                if message not in told:
                    told.add(message)
                    note(message)
            yield finished

    def _write_report(self, folder: Path) -> None:
        if self.report:
            from secim.report.page import write_report

            write_report(folder)

    def _outcomes(
        self, plan: Plan, folder: RunFolder | None, shared: Mapping[Job, Selected]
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
        pending = [replace(job, selected=shared[job]) if job in shared else job for job in pending]
        # The longest jobs go first, so that workers start early and none is left alone at the end.
        pending = sorted(
            pending,
            key=lambda job: (-1 if job.permutation is None else job.permutation, job.name == ALL),
        )
        if self.scheduler is None:
            finishing = run_locally(plan, pending, self.n_processes, self.registry.files)
        else:
            finishing = run_remotely(plan, pending, self.scheduler, self.registry)
        reused = len(done)
        report = self.progress or (lambda finished, total: None)
        report(0, len(pending))
        with closing(finishing):
            for job, outcome in finishing:
                done[job] = outcome
                if folder:
                    folder.save(job, outcome)
                report(len(done) - reused, len(pending))
        return {job: done[job] for job in jobs}


def _stage(progress: Progress, number: int, n_studies: int) -> Progress:
    """Show one study's progress as a part of all, as if each had as many jobs."""
    return lambda finished, total: progress(number * total + finished, n_studies * total)
