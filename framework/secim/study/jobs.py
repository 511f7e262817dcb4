"""The units of work in a run. Each is a pure function of the plan."""

from __future__ import annotations

import traceback
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from secim.api.checkpoint import Checkpoint
from secim.api.selection import Selection
from secim.api.splitter import Split
from secim.errors import InputError, SecimError
from secim.kernels.clock import CLOCK
from secim.notes import collecting_notes
from secim.study.evaluation import estimate, evaluate
from secim.study.outcome import Outcome, Scores, Selected
from secim.study.permutation import permuted
from secim.study.plan import Plan
from secim.study.spec.schema import ALL


@dataclass(frozen=True)
class Job:
    """One selector on one split; with no split, on all rows; or on one shuffled target."""

    name: str
    split: int | None = None
    permutation: int | None = None
    checkpoint: Path | None = field(default=None, compare=False)


def jobs_of(plan: Plan) -> list[Job]:
    """Every task of a plan, the honest scores first."""
    spec = plan.spec
    names = [ALL, *spec.selectors]
    tasks = [Job(name, split) for name in names for split in range(len(plan.splits))]
    if plan.spec.split.refits or spec.checks.leak:
        tasks += [Job(name) for name in spec.selectors]
    shuffles = range(spec.checks.permutations)
    return tasks + [Job(name, permutation=shuffle) for name in names for shuffle in shuffles]


def workload(plan: Plan) -> tuple[int, int]:
    """How many selections a run makes, and how many fits score them. Wrappers fit more inside."""
    selectors, splits, checks = len(plan.spec.selectors), len(plan.splits), plan.spec.checks
    rounds = splits * (1 + checks.permutations)
    selections = selectors * (rounds + (plan.spec.split.refits or checks.leak))
    return selections, (selectors + 1) * rounds + selectors * splits * checks.leak


def baseline_scores(plan: Plan) -> list[Scores]:
    """The scores of the majority class, or of the mean, on each split."""
    return [evaluate(plan, split, (), 0) for split in plan.splits]


def perform(plan: Plan, task: Job) -> Outcome:
    """Do a task. Whatever a component raises becomes the outcome's error."""
    try:
        with collecting_notes() as notes:
            outcome = _attempt(plan, task)
    except SecimError as error:
        return Outcome(error=str(error))
    except (Exception, SystemExit) as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{Path(place.filename).name}, line {place.lineno}"
        return Outcome(error=f"{type(error).__name__}: {error} ({where})")
    return outcome.model_copy(update={"notes": tuple(notes)})


def _attempt(plan: Plan, task: Job) -> Outcome:
    checkpoint = (
        Checkpoint(task.checkpoint) if task.checkpoint and task.checkpoint.parent.is_dir() else None
    )
    if task.permutation is not None:
        return _on_shuffled_target(plan, task.name, task.permutation, checkpoint)
    if task.split is not None:
        return _on_split(plan, task.name, task.split, checkpoint)
    selection, seconds = _select(plan, task.name, None, plan.spec.seed, checkpoint)
    leaky = plan.splits if plan.spec.checks.leak else []
    return Outcome(
        selected=Selected.of(selection, plan.study.table),
        scores=[
            evaluate(plan, split, selection.columns, _seed(plan, index))
            for index, split in enumerate(leaky)
        ],
        seconds=seconds,
    )


def _on_split(plan: Plan, name: str, index: int, checkpoint: Checkpoint | None) -> Outcome:
    split, seed = plan.splits[index], _seed(plan, index)
    selection, seconds = _select(plan, name, split, seed, checkpoint)
    model = selection.model
    is_other = selection.claimed is not None and model not in (None, plan.study.model)
    if plan.spec.split.refits:
        # Only the selection that users get needs its rows and its search on record.
        selection = Selection(selection.columns, claimed=selection.claimed, reason=selection.reason)
    return Outcome(
        selected=Selected.of(selection, plan.study.table),
        scores=[evaluate(plan, split, selection.columns, seed)],
        claim_model=model.name if model and is_other else None,
        claim_scores=[evaluate(plan, split, selection.columns, seed, model)] if is_other else [],
        seconds=seconds,
    )


def _on_shuffled_target(
    plan: Plan, name: str, shuffle: int, checkpoint: Checkpoint | None
) -> Outcome:
    with collecting_notes():
        try:
            plan = permuted(plan, shuffle)
        except InputError:
            return Outcome()
        outcomes = [_on_split(plan, name, index, checkpoint) for index in range(len(plan.splits))]
    return Outcome(scores=[Scores(test=estimate(plan, [o.scores[0] for o in outcomes]).test)])


def _select(
    plan: Plan, name: str, split: Split | None, seed: int, checkpoint: Checkpoint | None
) -> tuple[Selection, float]:
    study = plan.study
    if name == ALL:
        assert split is not None
        return Selection(study.table.features.columns, rows=split.train), 0.0
    rows = () if split is None else (split.train, split.validation)
    data = replace(study.training_data(seed, *rows), checkpoint=checkpoint)
    start = CLOCK.now()
    selection = data.select(plan.spec.selectors[name])
    return selection, CLOCK.now() - start


def _seed(plan: Plan, split: int) -> int:
    return int(np.random.SeedSequence([plan.spec.seed, split]).generate_state(1)[0])
