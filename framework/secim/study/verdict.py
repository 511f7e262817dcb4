"""Deciding what to keep, and saying in three sentences what the scores support."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from secim.errors import join_names
from secim.study.intervals import ALPHA, Uncertainty
from secim.study.outcome import Estimate
from secim.study.result import SelectorResult, Verdict
from secim.study.spec.schema import ALL
from secim.study.suspicions import suspicions
from secim.text import counted, score_format

if TYPE_CHECKING:
    from secim.study.plan import Plan

_NAMES_SHOWN = 3
_TOLERANCE = 0.01
_FAR_BETTER = 5
"""In default tolerances."""
_UNSTABLE = 0.5


@dataclass(frozen=True)
class Evidence:
    """What a study found. A row that failed has no estimate."""

    rows: Sequence[SelectorResult]
    curves: Mapping[str, Sequence[SelectorResult]]
    """For each row that has a curve, its points, smallest first."""
    estimates: Mapping[str, Estimate]
    uncertainty: Uncertainty
    other_models: Mapping[str, Sequence[float | None]]
    """Each one's score on all columns, on the first few splits."""


def judge(evidence: Evidence, plan: Plan) -> Verdict:
    """Recommend the cheapest selection that beats the baseline and loses little to the best."""
    return _Judge(evidence, plan).verdict()


class _Judge:
    def __init__(self, evidence: Evidence, plan: Plan) -> None:
        self._evidence, self._plan = evidence, plan
        self._estimates, self._uncertainty = evidence.estimates, evidence.uncertainty
        self._metric = metric = plan.study.metric
        self._scored = [row for row in evidence.rows if row.error is None]
        self._unit = _TOLERANCE * (self._uncertainty.baseline_loss if metric.error_power else 1)
        self._tolerance = self._unit if plan.spec.tolerance is None else plan.spec.tolerance

    def verdict(self) -> Verdict:
        if not (candidates := list(filter(self._is_affordable, self._scored))):
            text = "Nothing could be scored, so nothing is recommended."
            return Verdict(beats_baseline=False, best=None, recommended=None, text=text)
        best = min(candidates, key=lambda row: (-self._merit(row), self._size(row)))
        better_model = self._better_model(best)
        comparisons = len(self._scored)
        if not any(self._beats_baseline(row, comparisons) for row in candidates):
            sentences = [
                f"Nothing beats the baseline ({self._metric.name} {self._baseline}) by more than "
                "chance could, so nothing is recommended.",
                f"Report that the best score was that of {best.name}, {self._with_interval(best)}.",
                _beware(
                    list(self._cautions(None, better_model)),
                    "that a weak signal may need more rows",
                ),
            ]
            return Verdict(
                beats_baseline=False,
                best=None,
                recommended=None,
                text=" ".join(sentences),
                better_model=better_model and better_model[0],
            )
        # Once there is a signal, a row need not prove it again against all the others' luck.
        useful = list(filter(self._beats_baseline, candidates))
        leader = min(useful, key=lambda row: (-self._merit(row), self._size(row)))
        as_good = [each for row in useful for each in self._as_good(row, leader)]
        choice = min(as_good, key=lambda row: (self._size(row), -self._merit(row)))
        leaks = suspicions(choice, self._evidence.rows, self._plan.suspects, self._uncertainty)
        cautions = [*(f"a leak: {each}" for each in leaks), *self._cautions(choice, better_model)]
        sentences = [
            self._keep(choice, leader),
            f"Report {self._metric.name} {self._with_interval(choice)} with "
            f"{self._model_of(choice)}, against a baseline of {self._baseline}.",
            _beware(cautions, "that this holds for new rows like these, and shows no cause"),
        ]
        return Verdict(
            beats_baseline=True,
            best=best.name,
            recommended=choice.name,
            text=" ".join(sentences),
            suspicions=leaks,
            better_model=better_model and better_model[0],
        )

    def _as_good(self, row: SelectorResult, leader: SelectorResult) -> list[SelectorResult]:
        """The row, if it loses little; or else the first larger point of its curve that does."""
        if row.name not in self._evidence.curves:
            return [row] * (self._loss(row, leader) <= self._tolerance)
        # It chose its size on inner folds, and noise in the test scores should not overrule that.
        larger = (
            each for each in self._evidence.curves[row.name] if self._size(each) > self._size(row)
        )
        for each in filter(self._beats_baseline, [row, *larger]):
            own, other = self._estimates[each.name], self._estimates[leader.name]
            noise = self._uncertainty.standard_error(own, other)
            if self._loss(each, leader) <= self._tolerance + noise:
                return [each]
        return []

    def _keep(self, choice: SelectorResult, leader: SelectorResult) -> str:
        n_columns = self._uncertainty.n_columns
        if choice.name == ALL:
            keep = f"Keep all {counted(n_columns, 'column')}"
            if not (
                others := [row for row in self._scored if self._size(row) < self._size(choice)]
            ):
                return f"{keep}."
            second = max(others, key=self._merit)
            if (loss := self._loss(second, choice)) <= self._tolerance:
                return f"{keep}: no selection beats the baseline by more than chance could."
            return (
                f"{keep}: the best selection, {second.name}, loses {self._format(loss)}, and the "
                f"tolerance is {self._tolerance:.4g}."
            )
        share = f"{len(choice.columns or ()):,} of {counted(n_columns, 'column')}"
        keep = f"Keep the {share} that {choice.name} chose"
        if choice.cost is not None:
            whole = self._plan.cost_of(self._plan.study.table.features.columns)
            keep += f", at a cost of {choice.cost:,g} out of {whole:,g}"
        rival = leader if leader is not choice else self._scored[0]
        if rival is choice or (rival is not leader and rival.name != ALL):
            return f"{keep}."
        ends = self._uncertainty.difference(
            self._estimates[rival.name], self._estimates[choice.name]
        )
        loss, most = self._loss(choice, rival), max(self._metric.sign * end for end in ends)
        name = "all columns" if rival.name == ALL else rival.name
        change = "worse" if loss > 0 else "better"
        measured = f"{self._format(abs(loss))} {change} than" if loss else "the same as"
        risk = f", and on new rows may lose up to {self._format(most)}" if most > 0 else ""
        return f"{keep}: that scores {measured} {name}{risk}."

    def _cautions(
        self, choice: SelectorResult | None, better_model: tuple[str, float] | None
    ) -> Iterator[str]:
        if better_model:
            name, margin = better_model
            yield (
                f"the model: {name} on all columns scores about {margin:.2g} better than anything "
                'here (try model = "auto")'
            )
        rows = self._evidence.rows
        if failed := [row.name for row in rows if row.error is not None]:
            yield f"a failure: {join_names(failed, _NAMES_SHOWN)} could not be scored"
        if cut_short := [row.name for row in rows if row.out_of_budget]:
            yield f"an unfinished search: {join_names(cut_short, _NAMES_SHOWN)} ran out of budget"
        if claims := list(filter(self._is_claim_refuted, self._scored)):
            row = (
                choice if choice in claims else max(claims, key=lambda row: abs(row.inflation or 0))
            )
            assert row is not None
            yield (
                f"a claim that failed: {row.name} promised {self._format(row.claimed)} and scored "
                f"{self._format(row.test_of_claim)}"
            )
        if choice and choice.p_value is not None and self._least_p_value <= ALPHA < choice.p_value:
            yield f"chance: shuffled targets often score as well (p = {choice.p_value:.2g})"
        if choice and choice.stability is not None and choice.stability < _UNSTABLE:
            yield (
                f"reading much into these columns: other rows give other ones (stability "
                f"{choice.stability:z.2f})"
            )

    def _better_model(self, best: SelectorResult) -> tuple[str, float] | None:
        """Another model that scores far above the best row, and by how much."""
        own, margins = self._estimates[best.name], {}
        for name, scores in self._evidence.other_models.items():
            if scores:
                differences = np.array(scores, dtype=np.float64) - own.by_split[: len(scores)]
                margins[name] = float(self._metric.sign * differences.mean())
        least = max(_FAR_BETTER * self._unit, 2 * self._uncertainty.standard_error(own))
        far_better = [(name, margin) for name, margin in margins.items() if margin > least]
        return max(far_better, key=lambda each: each[1], default=None)

    def _is_claim_refuted(self, row: SelectorResult) -> bool:
        if row.inflation is None:
            return False
        noise = self._uncertainty.standard_error(self._estimates[row.name])
        return self._metric.sign * row.inflation > max(2 * noise, self._unit)

    def _beats_baseline(self, row: SelectorResult, comparisons: int = 1) -> bool:
        return self._uncertainty.beats_baseline(self._estimates[row.name], comparisons)

    def _loss(self, row: SelectorResult, other: SelectorResult) -> float:
        return self._merit(other) - self._merit(row)

    def _merit(self, row: SelectorResult) -> float:
        return float(self._metric.signed_score(self._estimates[row.name].test))

    def _size(self, row: SelectorResult) -> float:
        estimate = self._estimates[row.name]
        return estimate.size if estimate.cost is None else estimate.cost

    def _is_affordable(self, row: SelectorResult) -> bool:
        """If every selector has a budget, `all` is no choice unless it is within one too."""
        budgets = [each.max_cost for each in self._plan.spec.selectors.values()]
        return row.name != ALL or any(each is None or self._size(row) <= each for each in budgets)

    def _with_interval(self, row: SelectorResult) -> str:
        ends = " to ".join(map(self._format, row.interval or ()))
        return f"{self._format(row.test)} (95% interval {ends})"

    def _model_of(self, row: SelectorResult) -> str:
        chosen = Counter(split.model for split in row.splits if split.model)
        kinds = " or ".join(name for name, _ in chosen.most_common(_NAMES_SHOWN))
        if (name := self._plan.study.model.name) in kinds:  # Tuned, as in ridge[alpha=10].
            return f"the model {kinds}"
        return f"the model {name}" + f" ({kinds})" * bool(kinds)

    @property
    def _least_p_value(self) -> float:
        return 1 / (1 + self._plan.spec.checks.permutations)

    @property
    def _baseline(self) -> str:
        return self._format(self._uncertainty.baseline.test)

    @cached_property
    def _format(self) -> Callable[[float | None], str]:
        return score_format(row.test for row in self._scored)


def _beware(cautions: Sequence[str], otherwise: str) -> str:
    return f"Beware of {'; and of '.join(cautions)}." if cautions else f"Beware only {otherwise}."
