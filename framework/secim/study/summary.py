"""Summing up the outcomes of all jobs as one result."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import TYPE_CHECKING, Any

from secim.data.diagnostics.near_copies import near_copies
from secim.io.files import table_name
from secim.study.cohort_scores import with_cohort_scores
from secim.study.evaluation import estimate, other_tests, split_mean
from secim.study.intervals import Uncertainty
from secim.study.outcome import Estimate, Outcome, Scores, Selected
from secim.study.result import Result, SelectorResult, Source, SplitResult, counts_of
from secim.study.spec.grid import without_grid
from secim.study.spec.schema import ALL
from secim.study.stability import stability
from secim.study.verdict import Evidence, judge

if TYPE_CHECKING:
    from secim.api.metric import Metric
    from secim.study.jobs import Job
    from secim.study.plan import Plan


def summarise(plan: Plan, outcomes: Mapping[Job, Outcome], baseline: Sequence[Scores]) -> Result:
    """Build the result. `outcomes` are in the order of the plan's jobs."""
    by_name: dict[str, dict[Job, Outcome]] = defaultdict(dict)
    other_models = {}
    for job, outcome in outcomes.items():
        if job.other_model:
            other_models[job.other_model] = [each.test for each in outcome.scores]
        else:
            by_name[job.name][job] = outcome
    study, spec = plan.study, plan.spec
    builder = _RowBuilder(plan, Uncertainty.of(plan, estimate(plan, baseline)))
    rows = [builder.row(name, own) for name, own in by_name.items()]
    evidence = Evidence(rows, builder.curves, builder.estimates, builder.uncertainty, other_models)
    verdict, curve = (
        judge(evidence, plan),
        [each for own in builder.curves.values() for each in own],
    )
    rows += [point for point in curve if point.name == verdict.recommended]
    chosen = dict.fromkeys(column for row in rows[1:] for column in row.columns or ())
    chosen |= dict.fromkeys(column for row in rows[1:] for column in row.counts)
    result = Result(
        title=spec.title,
        metric=study.metric.name,
        greater_is_better=study.metric.greater_is_better,
        other_metrics={each.name: each.greater_is_better for each in spec.other_metrics},
        baseline=builder.uncertainty.baseline.test,
        results=tuple(rows),
        verdict=verdict,
        target=spec.data.target,
        task=study.rows.target.task,
        classes=study.table.classes,
        n_rows=len(study.table),
        model=study.model.name,
        design=plan.design,
        notes=plan.notes,
        curve=tuple(curve),
        near_copies=near_copies(study.table.features, list(chosen)),
        spec=spec.as_toml(),
    )
    result._source = Source(plan)
    return with_cohort_scores(result, plan)


def p_value(score: float, shuffled: Sequence[float], n_shuffles: int, metric: Metric) -> float:
    """The share of targets, the real one included, that score at least as well as the real one.

    A shuffle that could not be scored counts as one that did.
    """
    worse = int((metric.signed_score(shuffled) < metric.signed_score(score)).sum())
    return (1 + n_shuffles - worse) / (1 + n_shuffles)


class _RowBuilder:
    """Builds the rows of a result, ``all`` first, and keeps their estimates and their curves."""

    def __init__(self, plan: Plan, uncertainty: Uncertainty) -> None:
        self._plan, self.uncertainty = plan, uncertainty
        self.estimates: dict[str, Estimate] = {}
        self.curves: dict[str, list[SelectorResult]] = {}

    def row(self, name: str, outcomes: Mapping[Job, Outcome]) -> SelectorResult:
        plan, keys = self._plan, self._keys(name)
        if errors := [each.error for each in outcomes.values() if each.error is not None]:
            return SelectorResult(**keys, error=errors[0])
        honest = [outcome for job, outcome in outcomes.items() if job.split is not None]
        on_all_rows = next(
            (o for job, o in outcomes.items() if job.split is None and job.permutation is None),
            None,
        )
        final = (on_all_rows if plan.spec.split.refits and on_all_rows else honest[0]).selected
        assert final is not None
        selected = [outcome.selected for outcome in honest if outcome.selected]
        scores = [outcome.scores[0] for outcome in honest]
        figures = self._scored(name, selected, scores, len(plan.spec.selectors))
        figures |= self._claim(honest) | self._checks(outcomes, on_all_rows, figures["test"])
        if final.ranking and all(outcome.curve for outcome in honest):
            self.curves[name] = list(self._curve(name, final, selected, honest))
        notes = [note for each in (*selected, final) for note in each.notes]
        notes += [note for outcome in outcomes.values() for note in outcome.notes]
        notes += _on_empty_selections(final, selected)
        notes += [
            f"its inflation is measured with its own model ({own_model['use']}), not the study's"
            for each in honest
            if each.claim_scores and each.selected and (own_model := each.selected.model)
        ]
        return SelectorResult(
            **keys,
            **figures,
            **_tests(final, {*final.columns, *figures["counts"]}),
            columns=final.columns,
            cost=self._cost(final.columns),
            seconds=sum(each.seconds for each in selected),
            scores=final.scores,
            rows=final.rows,
            optimistic_path=final.path,
            optimistic_best_by_size=final.best_by_size,
            out_of_budget=any(each.out_of_budget for each in (*selected, final)),
            notes=tuple(dict.fromkeys(notes)),
        )

    def _keys(self, name: str) -> dict[str, Any]:
        spec = self._plan.spec
        return {
            "name": name,
            "dataset": spec.data.path and table_name(spec.data.path),
            "model": self._plan.study.model.name,
            "selector": without_grid(name),
            "options": {} if name == ALL else json.loads(spec.selectors[name].model_dump_json()),
        }

    def _scored(
        self, name: str, selected: Sequence[Selected], scores: Sequence[Scores], comparisons: int
    ) -> dict[str, Any]:
        """The figures that follow from each split's columns and honest scores."""
        selections = [each.columns for each in selected]
        size, cost = fmean(map(len, selections)), fmean(map(self._plan.cost_of, selections))
        own = replace(estimate(self._plan, scores), size=size, cost=cost)
        self.estimates[name] = own
        splits = tuple(
            SplitResult(
                columns=chosen.columns,
                claimed=chosen.claimed,
                cost=self._cost(chosen.columns),
                **each.model_dump(include={"train", "test", "model"}),
            )
            for chosen, each in zip(selected, scores, strict=True)
        )
        counts = counts_of(splits)
        figures: dict[str, Any] = {
            "train": own.train,
            "test": own.test,
            "interval": self.uncertainty.score(own),
            "stability": stability(selections, self.uncertainty.n_columns),
            "splits": splits,
            "metrics": {self._plan.study.metric.name: tuple(each.test for each in scores)},
            "counts": counts,
            "frequency": {column: count / len(splits) for column, count in counts.items()},
        }
        for place, test in enumerate(other_tests(self._plan, scores)):
            metric = self._plan.spec.other_metrics[place].name
            by_split = (each.other_tests[place] if each.other_tests else None for each in scores)
            figures["metrics"][metric] = tuple(by_split)
            figures.setdefault("other_tests", {})[metric] = test
        if name != ALL and (everything := self.estimates.get(ALL)):
            figures["gain"] = own.test - everything.test
            figures["gain_interval"] = self.uncertainty.difference(own, everything, comparisons)
        return figures

    def _curve(
        self, name: str, final: Selected, selected: Sequence[Selected], honest: Sequence[Outcome]
    ) -> Iterator[SelectorResult]:
        plan = self._plan
        for place, size in enumerate(plan.curve_sizes):
            columns = plan.leading(final.ranking, size)
            if place and columns == plan.leading(final.ranking, size - 1):
                return
            point = f"{name}@{size}"
            firsts = [Selected(columns=plan.leading(each.ranking, size)) for each in selected]
            figures = self._scored(point, firsts, [each.curve[place] for each in honest], 1)
            figures |= self._keys(name) | {"name": point} | _tests(final, set(columns))
            yield SelectorResult(
                **figures, columns=columns, cost=self._cost(columns), rows=final.rows
            )

    def _cost(self, columns: Sequence[str]) -> float | None:
        return self._plan.cost_of(columns) if self._plan.spec.data.costs else None

    def _claim(self, honest: Sequence[Outcome]) -> dict[str, Any]:
        claims = [each.selected.claimed for each in honest if each.selected]
        if (claimed := split_mean(self._plan, claims)) is None:
            return {}
        scores = [(each.claim_scores or each.scores)[0] for each in honest]
        return {"claimed": claimed, "inflation": claimed - estimate(self._plan, scores).test}

    def _checks(
        self, outcomes: Mapping[Job, Outcome], on_all_rows: Outcome | None, test: float
    ) -> dict[str, Any]:
        plan = self._plan
        figures: dict[str, Any] = {}
        if on_all_rows and on_all_rows.scores:
            leaky = estimate(plan, on_all_rows.scores)
            figures |= {"leaky_train": leaky.train, "leaky_test": leaky.test}
            figures["leak"] = leaky.test - test
        if n_shuffles := plan.spec.checks.permutations:
            shuffles = [outcome for job, outcome in outcomes.items() if job.permutation is not None]
            shuffled = [each.test for o in shuffles for each in o.scores if each.test is not None]
            chance = p_value(test, shuffled, n_shuffles, plan.study.metric)
            figures |= {"shuffled": shuffled, "p_value": chance}
        return figures


def _tests(final: Selected, columns: set[str]) -> dict[str, dict[str, float]]:
    """The p- and q-values of some of the columns that a selector tested."""
    if not (p_values := final.p_values):
        return {}
    from scipy.stats import false_discovery_control

    adjusted = false_discovery_control([*p_values.values()]).reshape(-1).tolist()
    q_values = {name: q for name, q in zip(p_values, adjusted, strict=True) if name in columns}
    return {"p_values": {name: p_values[name] for name in q_values}, "q_values": q_values}


def _on_empty_selections(final: Selected, by_split: Sequence[Selected]) -> Iterator[str]:
    if not final.columns:
        yield f"no column was chosen: {final.reason}"
    elif empty := [each for each in by_split if not each.columns]:
        yield f"no column was chosen in {len(empty)} of {len(by_split)} splits: {empty[0].reason}"
