"""Selection among all the reducts of the training rows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from pydantic import Field, NonNegativeFloat

import secim
from secim_plugins.selectors.rough.base import SearchingSelector, unless_interrupted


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
        None, description="For `cheapest`: each column's cost. One that is left out costs 1."
    )
    model: secim.Model | None = Field(
        None, description="For `best`: the model that scores reducts; by default the study's."
    )

    def check(self, task: secim.Task, columns: tuple[str, ...]) -> None:
        super().check(task, columns)
        if (self.pick == "cheapest") != (self.costs is not None):
            raise secim.InputError('costs: pick = "cheapest" needs them, and no other pick does')
        secim.require_columns("costs", self.costs or (), columns)

    def reduce(self, data: secim.TrainingData) -> secim.Selection:
        if self.pick == "core":
            return secim.Selection(self.discernibility(data).core()).if_empty(
                "none is in every reduct"
            )
        table = self.discernibility(data, solver=self.solver, effort=self.effort)
        if self.pick == "best":
            scorer = data.scorer(self.model)
            candidates = list(map(data.positions, self._candidates(table)))
            scorer.score(candidates)
            return scorer.selection(scorer.best(candidates))
        # After a filter in a chain, some columns that have a cost may be gone.
        costs = {name: (self.costs or {}).get(name, 1.0) for name in data.columns}
        wanted = {"costs": costs} if self.pick == "cheapest" else {"shortest": True}
        found = unless_interrupted(table.reducts(limit=self.budget, **wanted))
        if found.cost is None or found.cost != found.lower_bound:
            secim.note(f"reducts ran out of effort, so its choice is not proved the {self.pick}")
        candidates = list(map(data.positions, list(found) or unless_interrupted(table.greedy())))
        return secim.Selection(data.names(min(candidates, key=lambda each: (len(each), each))))

    def _candidates(self, table: secim.Discernibility) -> list[tuple[str, ...]]:
        listed = unless_interrupted(table.reducts(limit=self.budget))
        if listed.complete:
            return list(listed)
        # The first reducts of a search are long and much alike.
        answers = [
            unless_interrupted(table.greedy("johnson")),
            unless_interrupted(table.greedy("quickreduct")),
            unless_interrupted(table.reducts(shortest=True, limit=self.budget)),
        ]
        secim.note(f"reducts did not score every reduct, within its budget of {self.budget:,}")
        everything = [reduct for answer in [*answers, listed] for reduct in answer]
        return list(dict.fromkeys(everything))[: self.budget]
