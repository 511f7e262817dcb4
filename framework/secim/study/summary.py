"""Summing up the outcomes of all jobs as one result."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from secim.io.files import table_name
from secim.study.evaluation import estimate, split_mean
from secim.study.intervals import Uncertainty
from secim.study.outcome import Estimate, Outcome, Scores, Selected
from secim.study.result import Result, SelectorResult, SplitResult
from secim.study.spec.schema import ALL
from secim.study.stability import frequencies, stability
from secim.study.verdict import judge, with_suspicions

if TYPE_CHECKING:
    from secim.api.metric import Metric
    from secim.study.jobs import Job
    from secim.study.plan import Plan


def summarise(plan: Plan, outcomes: Mapping[Job, Outcome], baseline: Sequence[Scores]) -> Result:
    """Build the result. `outcomes` are in the order of the plan's jobs."""
    by_name: dict[str, dict[Job, Outcome]] = defaultdict(dict)
    for job, outcome in outcomes.items():
        by_name[job.name][job] = outcome
    errors = {
        name: next((outcome.error for outcome in own.values() if outcome.error is not None), None)
        for name, own in by_name.items()
    }
    scores = {
        name: estimate(plan, [o.scores[0] for job, o in own.items() if job.split is not None])
        for name, own in by_name.items()
        if errors[name] is None
    }
    study, spec = plan.study, plan.spec
    uncertainty = Uncertainty.of(study, plan.splits, estimate(plan, baseline))
    rows = [
        _row(plan, name, own, scores, uncertainty)
        if errors[name] is None
        else SelectorResult(**_keys(plan, name), error=errors[name])
        for name, own in by_name.items()
    ]
    sizes = {row.name: len(row.columns) for row in rows if row.columns is not None}
    verdict = judge(scores, sizes, uncertainty, spec.tolerance)
    return Result(
        title=spec.title,
        metric=study.metric.name,
        greater_is_better=study.metric.greater_is_better,
        baseline=uncertainty.baseline.test,
        results=tuple(rows),
        verdict=with_suspicions(verdict, rows, plan.suspects, uncertainty),
        target=spec.data.target,
        task=study.rows.target.task,
        classes=study.table.classes,
        n_rows=len(study.table),
        model=study.model.name,
        design=plan.design,
        notes=plan.notes,
    )


def p_value(score: float, shuffled: Sequence[float], n_shuffles: int, metric: Metric) -> float:
    """The share of targets, the real one included, that score at least as well as the real one.

    A shuffle that could not be scored counts as one that did.
    """
    worse = int((metric.signed_score(shuffled) < metric.signed_score(score)).sum())
    return (1 + n_shuffles - worse) / (1 + n_shuffles)


def _row(
    plan: Plan,
    name: str,
    outcomes: Mapping[Job, Outcome],
    scores: Mapping[str, Estimate],
    uncertainty: Uncertainty,
) -> SelectorResult:
    honest = [outcome for job, outcome in outcomes.items() if job.split is not None]
    on_all_rows = next(
        (o for job, o in outcomes.items() if job.split is None and job.permutation is None), None
    )
    final = (on_all_rows if plan.spec.split.refits and on_all_rows else honest[0]).selected
    assert final is not None
    splits = [
        SplitResult(columns=chosen.columns, train=own.train, test=own.test, claimed=chosen.claimed)
        for outcome in honest
        if (chosen := outcome.selected) and (own := outcome.scores[0])
    ]
    selections = [split.columns for split in splits]
    test = scores[name].test
    selected = [outcome.selected for outcome in honest if outcome.selected]
    notes = [note for each in (*selected, final) for note in each.notes]
    notes += [note for outcome in outcomes.values() for note in outcome.notes]
    notes += _on_empty_selections(final, selected)

    figures: dict[str, Any] = {}
    if name != ALL and ALL in scores:
        figures["gain"] = test - scores[ALL].test
        comparisons = len(plan.spec.selectors)
        figures["gain_interval"] = uncertainty.difference(scores[name], scores[ALL], comparisons)
    if (claimed := split_mean(plan, [split.claimed for split in splits])) is not None:
        same_model = estimate(plan, [(each.claim_scores or each.scores)[0] for each in honest])
        figures |= {"claimed": claimed, "inflation": claimed - same_model.test}
        notes += [
            f"its inflation is measured with its own model ({own_model['use']}), not the study's"
            for each in honest
            if each.claim_scores and each.selected and (own_model := each.selected.model)
        ]
    if on_all_rows and on_all_rows.scores:
        leaky = estimate(plan, on_all_rows.scores)
        figures |= {"leaky_train": leaky.train, "leaky_test": leaky.test, "leak": leaky.test - test}
    if n_shuffles := plan.spec.checks.permutations:
        shuffles = [outcome for job, outcome in outcomes.items() if job.permutation is not None]
        shuffled = [each.test for o in shuffles for each in o.scores if each.test is not None]
        chance = p_value(test, shuffled, n_shuffles, plan.study.metric)
        figures |= {"shuffled": shuffled, "p_value": chance}

    return SelectorResult(
        **_keys(plan, name),
        columns=final.columns,
        train=scores[name].train,
        test=test,
        interval=uncertainty.score(scores[name]),
        stability=stability(selections, len(plan.study.table.features.columns)),
        seconds=sum(each.seconds for each in selected),
        splits=tuple(splits),
        frequency=frequencies(selections),
        scores=final.scores,
        rows=final.rows,
        optimistic_path=final.path,
        optimistic_best_by_size=final.best_by_size,
        notes=tuple(dict.fromkeys(notes)),
        **figures,
    )


def _keys(plan: Plan, name: str) -> dict[str, Any]:
    options = {} if name == ALL else json.loads(plan.spec.selectors[name].model_dump_json())
    path = plan.spec.data.path
    return {"name": name, "dataset": path and table_name(path), "options": options}


def _on_empty_selections(final: Selected, by_split: Sequence[Selected]) -> Iterator[str]:
    if not final.columns:
        yield f"no column was chosen: {final.reason}"
    elif empty := [each for each in by_split if not each.columns]:
        yield f"no column was chosen in {len(empty)} of {len(by_split)} splits: {empty[0].reason}"
