"""Selecting a reduct of the training rows: the best of all, a stable one, or a greedy one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt

import secim
from secim_plugins.selectors.rough.base import RoughSelector, SearchingSelector, unless_interrupted


class Reducts(SearchingSelector):
    """Keep a reduct: a minimal set of columns that tells the classes apart as well as all do.

    `pick` says which: the `best` by the model's score on inner folds, the `shortest`, or the
    `cheapest` by `costs`. `core` keeps the columns that all reducts share, which may be none. Ties
    go to the smaller reduct, then to the earlier columns. Where there are more reducts than the
    `budget`, `best` tries the shortest and the greedy ones first, and says so.
    """

    name = "reducts"

    pick: Literal["best", "shortest", "cheapest", "core"] = Field(
        "best", description="Which reduct to keep."
    )
    costs: Mapping[str, NonNegativeFloat] | None = Field(
        None, description="For `cheapest`: costs to use in place of the table's."
    )
    model: secim.Model | None = Field(
        None, description="For `best`: the model that scores reducts; by default the study's."
    )

    def check(self, task: secim.Task, columns: tuple[str, ...]) -> None:
        super().check(task, columns)
        if self.pick != "cheapest" and self.costs is not None:
            raise secim.InputError('costs: only pick = "cheapest" uses them')
        secim.require_columns("costs", self.costs or (), columns)

    def reduce(self, data: secim.TrainingData) -> secim.Selection:
        if self.pick == "core":
            return secim.Selection(self.discernibility(data).core()).if_empty(
                "none is in every reduct"
            )
        table = self.discernibility(data, solver=self.solver, effort=self.effort)
        if self.pick == "best":
            scorer = data.scorer(self.model, max_cost=self.max_cost)
            candidates = list(map(data.positions, self._candidates(data, table)))
            scorer.score(candidates)
            return scorer.selection(scorer.best(candidates))
        costs = self._costs(data)
        is_by_size = self.pick == "shortest" and not data.constraints.kept_heads
        wanted = {"shortest": True} if is_by_size else {"costs": costs}
        found = unless_interrupted(table.reducts(limit=self.budget, **wanted))
        if found.cost is None or found.cost != found.lower_bound:
            _note_cut_short(
                data, f"reducts ran out of effort, so its choice is not proved the {self.pick}"
            )
        candidates = list(map(data.positions, list(found) or unless_interrupted(table.greedy())))
        return secim.Selection(data.names(min(candidates, key=lambda each: (len(each), each))))

    def _costs(self, data: secim.TrainingData) -> dict[str, float]:
        """What each column adds to the selection. A kept one is there anyway."""
        costs = data.constraints.costs if self.pick == "cheapest" else np.ones(len(data.columns))
        if self.costs is not None:
            costs = np.array([self.costs.get(name, 1.0) for name in data.columns])
        return dict(zip(data.columns, (costs * ~data.constraints.kept).tolist(), strict=True))

    def _candidates(
        self, data: secim.TrainingData, table: secim.Discernibility
    ) -> list[tuple[str, ...]]:
        listed = unless_interrupted(table.reducts(limit=self.budget))
        if listed.complete:
            return list(listed)
        # The first reducts of a search are long and much alike.
        heuristics: list[Literal["johnson", "quickreduct"]] = ["johnson"]
        if table.table and not table.table.is_inexact.any():
            heuristics.append("quickreduct")
        answers = [
            *(unless_interrupted(table.greedy(each)) for each in heuristics),
            unless_interrupted(table.reducts(shortest=True, limit=self.budget)),
        ]
        _note_cut_short(
            data, f"reducts did not score every reduct, within its budget of {self.budget:,}"
        )
        everything = [reduct for answer in [*answers, listed] for reduct in answer]
        return list(dict.fromkeys(everything))[: self.budget]


class DynamicReducts(SearchingSelector):
    """Keep the reduct that is also a reduct of the most subsamples of the training rows.

    A reduct that needs a column only for a few odd rows loses it in the subsamples that lack them
    (Bazan, Skowron and Synak, 1994). Ties go to the smaller reduct, then to the earlier columns.
    Where there are more reducts than the `budget`, the candidates are the shortest, and it says so.
    """

    name = "dynamic-reducts"

    samples: PositiveInt = Field(20, description="How many subsamples to draw.")
    fraction: float = Field(0.8, gt=0, le=1, description="The share of the rows in each.")

    def reduce(self, data: secim.TrainingData) -> secim.Selection:
        table = self.discernibility(data, solver=self.solver, effort=self.effort)
        sees_all = unless_interrupted(table.count(limit=self.budget)).complete
        found = table.dynamic(
            shortest=not sees_all,
            limit=self.budget,
            samples=self.samples,
            fraction=self.fraction,
            min_stability=0,
            seed=int(data.rng().integers(2**32)),
        )
        if not unless_interrupted(found):
            _note_cut_short(
                data, "dynamic-reducts ran out of effort, and keeps a greedy reduct instead"
            )
            return secim.Selection(unless_interrupted(table.greedy())[0])
        if not (sees_all and found.complete):
            _note_cut_short(
                data, "dynamic-reducts did not try every reduct, within its budget and effort"
            )
        return secim.Selection(found[0])


class Greedy(RoughSelector):
    """A selector that adds the most useful column until the classes are discerned, then prunes."""

    name: ClassVar[Literal["johnson", "quickreduct"]]

    approximate: float = Field(
        0.0, ge=0, lt=1, description="The share that may stay undiscerned; above 0 for noisy data."
    )

    def reduce(self, data: secim.TrainingData) -> secim.Selection:
        table, kept = self.discernibility(data), data.names(data.constraints.first(()))
        found = table.greedy(self.name, approximate=self.approximate, start=kept)
        return secim.Selection(unless_interrupted(found).order or ())


class Johnson(Greedy):
    """Keep a reduct built from the columns that tell apart the most pairs of rows.

    Each round adds the column that tells apart the most pairs of rows with different classes, the
    earlier on a tie (Johnson, 1974). Columns that turn out to be needless are then dropped.
    `approximate` is a share of those pairs.
    """

    name = "johnson"


class QuickReduct(Greedy):
    """Keep a reduct built from the columns that decide the class of the most rows.

    Each round adds the column that most enlarges the positive region (Chouchoulas and Shen, 2001);
    of equals, the one that tells apart the most pairs, and then the earlier. Columns that turn out
    to be needless are then dropped. `approximate` is a share of the positive region's rows.
    """

    name = "quickreduct"


def _note_cut_short(data: secim.TrainingData, message: str) -> None:
    data.usage.out_of_budget = True
    secim.note(message)
