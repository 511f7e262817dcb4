"""The filters of mutual information: of each column by itself, and jointly."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt

import secim
from secim_plugins.selectors.filters.measures.association import categorical_codes
from secim_plugins.selectors.filters.measures.bins import BINS_HELP, BinCount, binned
from secim_plugins.selectors.filters.measures.information import MutualInformation
from secim_plugins.selectors.filters.measures.knn_mutual_info import KnnMutualInfo


class MutualInfo(secim.Filter):
    """Rank columns by their mutual information with the target, in nats.

    It sees dependence of any shape. Numbers are judged by the distances to their nearest neighbours
    (Kraskov and others, 2004; Ross, 2014) or, more quickly, in bins. Levels are counted.
    Only the binned estimate takes weights, and only whole numbers.
    """

    name = "mutual-info"
    needs_numbers = False

    estimate: Literal["neighbours", "binned"] = Field(
        "neighbours", description="How to treat numbers."
    )
    neighbours: PositiveInt = Field(
        3, description="For that estimate: more give less noise, but miss fine detail."
    )
    bins: BinCount | None = Field(
        None, description="For the binned estimate. " + BINS_HELP.format(root="square")
    )
    adjust: bool = Field(
        True,
        description="Take off what counts give by chance, or else a column of ids ranks first.",
    )

    @property
    def takes_weights(self) -> bool | Literal["counts"]:  # type: ignore[override]
        # A repeated row would be its own nearest neighbour.
        return "counts" if self.estimate == "binned" else False

    def score(self, data: secim.TrainingData) -> secim.FloatArray:
        if self.estimate == "binned":
            information = MutualInformation(*binned(data, self.bins))
            return information.mutual(np.arange(len(data.columns)), self.adjust)
        nats, estimates = np.zeros(len(data.columns)), KnnMutualInfo(data, self.neighbours)
        numeric = np.flatnonzero(~data.categorical & ~data.constant)
        nats[numeric] = estimates.numeric(numeric)
        categorical = np.flatnonzero(data.categorical)
        if not data.n_classes:
            nats[categorical] = estimates.categorical(categorical)
        elif len(categorical):
            information = MutualInformation(categorical_codes(data), data.y)
            nats[categorical] = information.mutual(np.arange(len(categorical)), self.adjust)
        return nats


class Jmi(secim.Filter):
    """Add columns one by one, by what each tells about the target when paired with those chosen.

    It favours a column that complements the others over one that repeats them (Yang and Moody,
    1999). The scores, and min_score, are each column's own mutual information, less chance.
    """

    name = "jmi"
    takes_weights = "counts"
    needs_numbers = False

    bins: BinCount | None = Field(None, description=BINS_HELP.format(root="cube"))

    def score(self, data: secim.TrainingData) -> secim.FloatArray:
        return self._information(data).mutual(np.arange(len(data.columns)))

    def select(self, data: secim.TrainingData) -> secim.Selection:
        information = self._information(data)
        scores = information.mutual(np.arange(len(data.columns)))
        kept = np.flatnonzero(data.constraints.kept & ~data.constant).tolist()
        return self.cut(data, scores, partial(_order, information, scores, kept))

    def _information(self, data: secim.TrainingData) -> MutualInformation:
        return MutualInformation(*binned(data, self.bins, root=3))


def _order(
    information: MutualInformation,
    scores: secim.FloatArray,
    kept: list[int],
    candidates: secim.IntArray,
) -> Iterator[int]:
    totals = np.zeros(len(scores))
    for partner in kept:
        totals[candidates] += information.joint(candidates, partner)
    merits = totals if kept else scores
    while len(candidates):
        best = candidates[secim.ranking(merits[candidates], 1)[0]]
        yield best
        candidates = candidates[candidates != best]
        totals[candidates] += information.joint(candidates, partner=best)
        merits = totals
