"""Stability selection."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from pydantic import Field, PositiveInt

import secim

DEFAULT_SHARE = 0.6


class Stability(secim.Selector):
    """Run a selector on many random halves of the rows, and keep what it picks most often.

    A column's score is the share of the halves in which it was picked. A tie goes to the column
    that the selector ranked higher, then to the earlier. Halves come in complementary pairs, keep
    the classes in proportion and keep groups and copies together. If the selector picks q of p
    columns, at most q² / ((2 × min_share − 1) × p) irrelevant ones are expected to be kept: about
    four with the defaults, and usually far fewer.

    Meinshausen and Bühlmann, Stability Selection, JRSS B 72, 2010.
    """

    name = "stability"
    takes_weights = True

    selector: secim.Selector | None = Field(
        None,
        description="The selector to run; left out, one that picks √(0.8 p) of p columns: `lasso`, "
        "or `f-test` if columns outnumber rows, where a lasso picks among similar ones at random.",
    )
    halves: PositiveInt = Field(100, description="How many times to run it.")
    k: PositiveInt | None = Field(None, description="Keep at most this many columns.")
    min_share: float | None = Field(
        None,
        ge=0,
        le=1,
        description=f"Keep columns picked at least this often; {DEFAULT_SHARE} if there is no `k`.",
    )

    def select(self, data: secim.TrainingData) -> secim.Selection:
        use = "f-test" if len(data.columns) > len(data.y) else "lasso"
        k = len(data.constraints.kept_heads) + round(math.sqrt(0.8 * len(data.constraints.heads)))
        selector = self.selector or secim.Selector.named({"use": use, "k": k})
        rng, (picks, rank_sums) = data.rng(), np.zeros((2, len(data.columns)))
        for rows in islice(_halves(data, rng), self.halves):
            half = replace(data.take(rows), seed=int(rng.integers(1 << 32)))
            picked = list(data.positions(half.select(selector).columns))
            picks[picked] += 1
            rank_sums[picked] += np.arange(len(picked))
        # Several columns are often picked every time, and `ranked` leaves ties in their order.
        order = rank_sums.argsort(kind="stable")
        data = data.keep(order.tolist())
        shares = np.where(data.constant, 0, picks[order] / self.halves)
        if self.k and self.min_share is None:
            return secim.Selection.ranked(self.k, data, shares)
        least = DEFAULT_SHARE if self.min_share is None else self.min_share
        return secim.Selection.ranked(self.k, data, shares, shares >= least).if_empty(
            f"none was picked in {least:.0%} of the halves, and the steadiest in "
            f"{shares.max():.0%}. Set k, or a lower min_share"
        )


def _halves(data: secim.TrainingData, rng: np.random.Generator) -> Iterator[secim.IntArray]:
    """Deal the groups, or else the rows with their copies, to two sides in turn, class by class."""
    _, first_rows, unit_of = np.unique(data.row_info.units, return_index=True, return_inverse=True)
    if len(first_rows) < 2:
        unit = "row" if data.row_info.groups is None else "group"
        raise secim.InputError(f"stability needs two halves, but there is one training {unit}")
    classes = data.y[first_rows] if data.n_classes else np.zeros(len(first_rows))
    while True:
        dealing_order = np.lexsort([rng.random(len(classes)), classes]).argsort()
        for side in range(2):
            yield np.flatnonzero(dealing_order[unit_of] % 2 == side)
