"""Selectors side by side."""

from collections import defaultdict
from typing import Self

from pydantic import Field, PositiveInt, model_validator

import secim


class Vote(secim.Selector):
    """Keep the columns that enough of several selectors choose.

    Columns rank by their votes, then by their mean place among the selectors that chose them.
    """

    name = "vote"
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
        elected = ranked[: secim.Selection.size(self.k, len(data.columns))]
        votes = tuple(len(places[each]) for each in elected)
        return secim.Selection(data.names(elected), votes).if_empty(
            f"none was chosen by {needed} of the {len(self.selectors)} selectors"
        )
