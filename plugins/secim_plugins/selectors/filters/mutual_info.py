"""Mutual information."""

from __future__ import annotations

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
