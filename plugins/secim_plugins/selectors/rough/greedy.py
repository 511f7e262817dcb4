"""Greedy reducers: one reduct of a table of any width."""

from __future__ import annotations

from typing import ClassVar, Literal

from pydantic import Field

import secim
from secim_plugins.selectors.rough.base import RoughSelector, unless_interrupted


class Greedy(RoughSelector):
    """A selector that adds the most useful column until the classes are discerned, then prunes."""

    name: ClassVar[Literal["johnson", "quickreduct"]]

    approximate: float = Field(
        0.0, ge=0, lt=1, description="The share that may stay undiscerned; above 0 for noisy data."
    )

    def reduce(self, data: secim.TrainingData) -> secim.Selection:
        found = unless_interrupted(
            self.discernibility(data).greedy(self.name, approximate=self.approximate)
        )
        return secim.Selection(found.order or ())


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
