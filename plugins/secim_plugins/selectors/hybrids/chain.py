"""Selectors in a row."""

from collections.abc import Iterator

from pydantic import Field

import secim


class Chain(secim.Selector):
    """Run selectors in turn, each on the columns that the one before it kept.

    The usual hybrid is a quick filter, then a wrapper on what is left. The columns that a step
    names in `keep` or `start` reach it, whatever the steps before it chose.
    """

    name = "chain"
    steps: tuple[secim.Selector, ...] = Field(min_length=1, description="The selectors, in order.")

    def select(self, data: secim.TrainingData) -> secim.Selection:
        for place, step in enumerate(self.steps[:-1], start=1):
            selection = data.select(step)
            kept = {*selection.columns, *_required_by(self.steps[place:])}
            if not kept:
                return selection.if_empty(f"in step {place} ({step.name}), {selection.reason}")
            data = data.keep(sorted(data.positions(list(kept))))
        return data.select(self.steps[-1])


def _required_by(steps: tuple[secim.Selector, ...]) -> Iterator[str]:
    for step in steps:
        for each in step.with_inner():
            if isinstance(each, secim.Selector):
                yield from each.required_columns()
