"""Selectors in a row."""

from pydantic import Field

import secim


class Chain(secim.Selector):
    """Run selectors in turn, each on the columns that the one before it kept.

    The usual hybrid is a quick filter, then a wrapper on what is left.
    """

    name = "chain"
    steps: tuple[secim.Selector, ...] = Field(min_length=1, description="The selectors, in order.")

    def select(self, data: secim.TrainingData) -> secim.Selection:
        for step in self.steps[:-1]:
            data = data.keep(sorted(data.positions(data.select(step).columns)))
        return data.select(self.steps[-1])
