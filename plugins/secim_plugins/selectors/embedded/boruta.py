"""Boruta: every column that does better than chance."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import Field, PositiveInt

import secim
from secim_plugins.selectors.embedded.importance import ImportanceSelector

_MIN_SHADOWS = 5


class Boruta(ImportanceSelector):
    """Keep all the columns that matter more to a forest than shuffled copies do.

    Each round fits the model on the columns still in play and a shuffled shadow of each. A column
    scores a hit if it is more important than every shadow. It is confirmed, or dropped, once its
    hits are too many, or too few, to come from a fair coin. Its score is its mean importance. The
    aim is every relevant column, so redundant ones are kept too.

    Kursa and Rudnicki, Feature Selection with the Boruta Package, J. Stat. Software 36, 2010.
    """

    name = "boruta"

    model: secim.Model | None = Field(
        None,
        description="The model to ask; left out, a forest of 100 trees of depth 5, whose nodes "
        "search the square root of the number of columns.",
    )
    max_rounds: PositiveInt = Field(100, description="The most rounds to play.")
    alpha: float = Field(
        0.01,
        gt=0,
        lt=0.5,
        description="The significance level of each test, before it is divided by the number of "
        "columns.",
    )
    keep_undecided: bool = Field(
        False, description="Also keep columns that are neither confirmed nor dropped at the end."
    )

    def select(self, data: secim.TrainingData) -> secim.Selection:
        from scipy.special import bdtr

        rng, level = data.rng(), self.alpha / len(data.columns)
        confirmed, undecided = np.zeros(len(data.columns), bool), ~data.constant
        hits, totals = np.zeros(len(data.columns), np.int64), np.zeros(len(data.columns))
        played = 0
        while played < self.max_rounds and undecided.any():
            # With this many misses a column cannot be confirmed, even by hitting from now on.
            hopeless = bdtr(played - hits[undecided], self.max_rounds, 0.5) >= level
            if hopeless.all() and not self.keep_undecided:
                break
            playing = np.flatnonzero(confirmed | undecided)
            both = _with_shadows(data, playing, rng)
            forest = {"use": "forest", "max_depth": 5, "column_share": len(both.columns) ** -0.5}
            model = (
                self.asked(data) if self.model or self.by == "shap" else secim.Model.named(forest)
            )
            shadows, real = np.split(self.importances(both, model), [-len(playing)])
            hits[playing] += real > shadows.max()
            totals[playing] += real
            played += 1
            at_most = bdtr(np.arange(played + 1), played, 0.5)
            confirmed |= undecided & (at_most[played - hits] < level)
            undecided &= ~confirmed & (at_most[hits] >= level)
        if undecided.any() and not self.keep_undecided:
            secim.note(
                f"boruta left out columns that {self.max_rounds:,} rounds cannot decide. "
                "Raise max_rounds, or set keep_undecided"
            )
        kept = confirmed | (undecided & self.keep_undecided)
        selection = secim.Selection.ranked(None, data, totals / max(played, 1), kept)
        return selection.if_empty("none was confirmed to matter more than shuffled columns do")


def _with_shadows(
    data: secim.TrainingData, playing: secim.IntArray, rng: np.random.Generator
) -> secim.TrainingData:
    """The shadows, then the columns: a tie that goes to the earlier column must not be a hit."""
    shadows = np.resize(playing, max(len(playing), _MIN_SHADOWS))
    both = replace(data, validation=None).keep([*shadows.tolist(), *playing.tolist()])

    def shuffled(cells: Any, rng: np.random.Generator) -> Any:
        columns = cells.T.copy()
        rng.permuted(columns[: len(shadows)], axis=1, out=columns[: len(shadows)])
        return columns.T

    # A copy of the generator gives the marks of missing cells the same shuffles as the values.
    missing = None if both.missing is None else shuffled(both.missing, deepcopy(rng))
    X = shuffled(both.X, rng)
    return replace(both, X=X, missing=missing, seed=int(rng.integers(1 << 32)))
