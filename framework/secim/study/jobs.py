"""The units of work in a run. Each is a pure function of the plan."""

from __future__ import annotations

import traceback
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from secim.api.component import Model
from secim.api.scorer import Checkpoint
from secim.api.selection import Selection
from secim.api.training import TrainingData
from secim.errors import InputError, SecimError
from secim.kernels.clock import CLOCK
from secim.notes import collecting_notes
from secim.study.evaluation import estimate, evaluate
from secim.study.other_models import other_models, trial_scores
from secim.study.outcome import Outcome, Scores, Selected
from secim.study.plan import Plan
from secim.study.spec.schema import ALL


@dataclass(frozen=True)
class Job:
    """One selector on one split; with no split, on all rows; or on one shuffled target."""

    name: str
    split: int | None = None
    permutation: int | None = None
    other_model: str | None = None
    """If set, the job only tries this model."""
    checkpoint: Path | None = field(default=None, compare=False)
    selected: Selected | None = field(default=None, compare=False)
    """Its selection, if an earlier run has made it. Then it only evaluates."""


def jobs_of(plan: Plan) -> list[Job]:
    """Every job of a plan, those of the splits first."""
    spec = plan.spec
    names = [ALL, *spec.selectors]
    jobs = [Job(name, split) for name in names for split in range(len(plan.splits))]
    if plan.spec.split.refits or spec.checks.leak:
        jobs += [Job(name) for name in spec.selectors]
    jobs += [Job(ALL, other_model=name) for name in other_models(plan)]
    shuffles = range(spec.checks.permutations)
    return jobs + [Job(name, permutation=shuffle) for shuffle in shuffles for name in names]


def workload(plan: Plan) -> tuple[int, int]:
    """How many selections a run makes, and the fewest fits that score them."""
    selectors, splits, checks = len(plan.spec.selectors), len(plan.splits), plan.spec.checks
    rounds = splits * (1 + checks.permutations)
    selections = selectors * (rounds + (plan.spec.split.refits or checks.leak))
    return selections, (selectors + 1) * rounds + selectors * splits * checks.leak


def baseline_scores(plan: Plan) -> list[Scores]:
    """The scores of the majority class, or of the mean, on each split."""
    return [evaluate(plan, split, (), 0)[0] for split in plan.splits]


def perform(plan: Plan, job: Job) -> Outcome:
    """Do a job. Whatever a component raises becomes the outcome's error."""
    try:
        with collecting_notes() as notes:
            outcome = _attempt(plan, job)
    except SecimError as error:
        return Outcome(error=str(error))
    except (Exception, SystemExit) as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{Path(place.filename).name}, line {place.lineno}"
        return Outcome(error=f"{type(error).__name__}: {error} ({where})")
    return outcome.model_copy(update={"notes": tuple(notes)})


def _attempt(plan: Plan, job: Job) -> Outcome:
    if job.other_model:
        return Outcome(scores=trial_scores(plan, job.other_model))
    path = job.checkpoint
    checkpoint = Checkpoint(path) if path and path.parent.is_dir() else None
    if job.permutation is None:
        return _evaluate(plan, job, job.selected or _select(plan, job, checkpoint))
    with collecting_notes():
        try:
            plan = plan.permuted(job.permutation)
        except InputError:
            return Outcome()
        scores, columns = [], plan.study.table.features.columns
        for number, split in enumerate(plan.splits):
            if job.name != ALL:
                data = _training_data(plan, number, checkpoint)
                columns = data.select(plan.spec.selectors[job.name]).columns
            seed = _seed(plan.spec.seed, number)
            scores.append(evaluate(plan, split, columns, seed, figures="test")[0])
    return Outcome(scores=[Scores(test=estimate(plan, scores).test)])


def _training_data(plan: Plan, split: int | None, checkpoint: Checkpoint | None) -> TrainingData:
    rows = () if split is None else (plan.splits[split].train, plan.splits[split].validation)
    data = plan.study.training_data(_seed(plan.spec.seed, split), *rows)
    return replace(data, checkpoint=checkpoint) if checkpoint else data


def _select(plan: Plan, job: Job, checkpoint: Checkpoint | None) -> Selected:
    """Choose columns from the job's training rows."""
    study = plan.study
    # Only the selection that users get needs its rows, its search and its tests on record.
    is_final = job.split is None or not plan.spec.split.refits
    if job.name == ALL and job.split is not None:
        rows = None if job.split else plan.splits[0].train
        return Selected.of(Selection(study.table.features.columns, rows=rows), study.table)
    data, selector = _training_data(plan, job.split, checkpoint), plan.spec.selectors[job.name]
    start = CLOCK.now()
    with collecting_notes() as notes:
        selection = data.select(selector)
    seconds, model = CLOCK.now() - start, selection.model
    is_own = selection.claimed is not None and model is not None and model is not study.model
    if not is_final:
        selection = replace(selection, scores=None, path=(), best_by_size=(), rows=None)
    return Selected.of(
        selection,
        study.table,
        ranking=plan.leading(selection.ranking, max(plan.curve_sizes, default=0)),
        p_values=selector.column_p_values(data) if is_final else {},
        out_of_budget=data.usage.out_of_budget,
        model=model.model_dump(mode="json") if model and is_own else None,
        uses_study_model=data.usage.model,
        seconds=seconds,
        notes=notes,
    )


def _evaluate(plan: Plan, job: Job, selected: Selected) -> Outcome:
    """Score a selection on the job's split; or, for the leak check, on every split."""
    if job.split is None:
        leaky = [
            evaluate(plan, split, selected.columns, _seed(plan.spec.seed, number), figures="train")
            for number, split in enumerate(plan.splits if plan.spec.checks.leak else ())
        ]
        return Outcome(selected=selected, scores=[scores for scores, _ in leaky])
    scored = partial(evaluate, plan, plan.splits[job.split], seed=_seed(plan.spec.seed, job.split))
    scores, fitted = scored(selected.columns)
    claims = []
    if (own := _own_model(plan, job, selected)) not in (None, plan.study.model):
        claims.append(scored(selected.columns, model=own, figures="test")[0])
    # The model that was chosen for the selection serves its other sizes too.
    sizes = plan.curve_sizes if selected.ranking else ()
    curve = [scored(plan.leading(selected.ranking, size), model=fitted)[0] for size in sizes]
    return Outcome(selected=selected, scores=[scores], claim_scores=claims, curve=curve)


def _own_model(plan: Plan, job: Job, selected: Selected) -> Model | None:
    if selected.model is None:
        return None
    # A model from a plugin file is not installed, but it is among the selector's options.
    for each in plan.spec.selectors[job.name].with_inner():
        if isinstance(each, Model) and each.model_dump(mode="json") == selected.model:
            return each
    return Model.named(selected.model)


@lru_cache(maxsize=1024)
def _seed(seed: int, split: int | None) -> int:
    if split is None:
        return seed
    return int(np.random.SeedSequence([seed, split]).generate_state(1)[0])
