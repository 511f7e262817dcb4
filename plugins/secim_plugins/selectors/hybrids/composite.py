"""Selectors that are made of other selectors."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean
from typing import Self

from pydantic import Field, PositiveInt, model_validator

import secim


class Chain(secim.Selector):
    """Run selectors in turn, each on the columns that the one before it kept.

    The usual hybrid is a quick filter, then a wrapper on what is left. The columns that a step
    names in `keep` or `start` reach it, whatever the steps before it chose.
    """

    name = "chain"
    takes_weights = True

    steps: tuple[secim.Selector, ...] = Field(min_length=1, description="The selectors, in order.")

    def column_p_values(self, data: secim.TrainingData) -> dict[str, float]:
        """Those of the first step. A later one tests only columns that have been picked."""
        return self.steps[0].column_p_values(data)

    def select(self, data: secim.TrainingData) -> secim.Selection:
        for place, step in enumerate(self.steps[:-1], start=1):
            selection = data.select(step)
            required = secim.matching_columns(_required_by(self.steps[place:]), data.columns)
            kept = data.constraints.first(data.positions([*selection.columns, *required]))
            if not kept:
                return selection.if_empty(f"in step {place} ({step.name}), {selection.reason}")
            data = data.keep(sorted(kept))
        return data.select(_within(self.max_cost, self.steps[-1]))


def _within(max_cost: float | None, selector: secim.Selector) -> secim.Selector:
    """The selector under its holder's budget too, so that it seeks what can be paid for."""
    if max_cost is None or (selector.max_cost is not None and selector.max_cost <= max_cost):
        return selector
    if isinstance(selector, secim.Wrapper) and selector.k:
        selector = selector.model_copy(update={"k": None, "max_columns": selector.k})
    return selector.model_copy(update={"max_cost": max_cost})


def _required_by(steps: tuple[secim.Selector, ...]) -> Iterator[str]:
    for step in steps:
        for each in step.with_inner():
            if isinstance(each, secim.Selector):
                yield from each.required_columns()


class Vote(secim.Selector):
    """Keep the columns that enough of several selectors choose.

    Columns rank by their votes, then by their mean place among the selectors that chose them.
    """

    name = "vote"
    takes_weights = True

    selectors: tuple[secim.Selector, ...] = Field(min_length=1, description="The voters.")
    min_votes: PositiveInt | None = Field(
        None, description="The votes that a column needs: a majority, or one if `k` is set."
    )
    k: PositiveInt | None = Field(None, description="Keep at most this many columns.")

    @model_validator(mode="after")
    def _check_votes(self) -> Self:
        if (self.min_votes or 0) > len(self.selectors):
            raise ValueError(f"min_votes is {self.min_votes}, with {len(self.selectors)} selectors")
        return self

    def select(self, data: secim.TrainingData) -> secim.Selection:
        places: dict[int, list[int]] = defaultdict(list)
        for selector in self.selectors:
            for place, column in enumerate(data.positions(data.select(selector).columns)):
                places[column].append(place)
        needed = self.min_votes or (1 if self.k else len(self.selectors) // 2 + 1)

        def rank(column: int) -> tuple[bool, int, int, int]:
            return data.constant[column], -len(places[column]), sum(places[column]), column

        ranked = sorted((column for column in places if len(places[column]) >= needed), key=rank)
        size = secim.Selection.size(self.k, len(data.constraints.heads))
        elected = data.constraints.first(ranked, size, self.max_cost)
        votes = tuple(len(places[each]) for each in elected)
        return secim.Selection(data.names(elected), votes).if_empty(
            f"none was chosen by {needed} of the {len(self.selectors)} selectors"
        )


class BestOf(secim.Selector):
    """Try several selectors on inner folds, and use the one that scores best there.

    Picking the winner from a table of results inflates its score. Here the pick is made inside
    each split, so its test score is honest. A tie goes to the cheaper, then to the earlier one.
    """

    name = "best-of"
    takes_weights = True

    selectors: tuple[secim.Selector, ...] = Field(min_length=1, description="The candidates.")

    def select(self, data: secim.TrainingData) -> secim.Selection:
        selectors = [_within(self.max_cost, each) for each in self.selectors]
        trials = [_trial(selector, data) for selector in selectors]
        by_cost = sorted(range(len(trials)), key=lambda place: trials[place][1])
        merits = [data.metric.sign * trials[place][0] for place in by_cost]
        winner = by_cost[secim.ranking(merits, 1)[0]]
        secim.note(f"candidate {winner + 1} ({selectors[winner].name}) won at least once")
        return replace(data.select(selectors[winner]), claimed=trials[winner][0], model=None)


def _trial(selector: secim.Selector, data: secim.TrainingData) -> tuple[float, float]:
    """A selector's score and mean cost, selecting anew on each fold's own training rows."""
    cv, predictions, costs = data.cross_validation(), [], []
    for fold in cv.folds:
        kept = fold.keep(data.positions(fold.train.select(selector).columns))
        predictions.append(kept.predict()[None])
        costs.append(kept.data.constraints.cost_of(range(len(kept.data.columns))))
    return float(cv.scores(predictions)[0]), fmean(costs)
