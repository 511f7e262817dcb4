"""ReliefF, and RReliefF for a numeric target."""

from __future__ import annotations

import numpy as np
from pydantic import Field, PositiveInt

import secim
from secim_plugins.selectors.filters.measures.columns import RowGroups
from secim_plugins.selectors.filters.measures.moments import divide_or_zero
from secim_plugins.selectors.filters.measures.relief_kernels import NearbyRows


class ReliefF(secim.Filter):
    """Rank columns by how much more they differ between near rows of unlike than of like target.

    It finds columns that matter only together, as in parity. Scores run from −1 to 1, and noise
    scores about 0 (Kononenko, 1994; Robnik-Šikonja and Kononenko, 1997).
    """

    name = "relieff"
    needs_numbers = False

    neighbours: PositiveInt = Field(10, description="Compare a row with this many of each class.")
    samples: PositiveInt = Field(
        2000, description="Look up the neighbours of at most this many rows, drawn at random."
    )

    def score(self, data: secim.TrainingData) -> secim.FloatArray:
        sample = np.arange(len(data.y))
        if len(sample) > self.samples:
            sample = np.sort(data.rng().choice(sample, self.samples, replace=False))
        groups = RowGroups.of(data.y if data.n_classes else np.zeros(len(data.y)))
        rows = NearbyRows(data, sample)
        neighbours = rows.neighbours(groups, self.neighbours)
        if data.n_classes:
            weights = _class_weights(groups, sample, neighbours)
        else:
            weights = _number_weights(data.y, sample, neighbours)
        return rows.differences(neighbours, weights)


def _class_weights(
    groups: RowGroups, sample: secim.IntArray, neighbours: secim.IntArray
) -> secim.FloatArray:
    """A row's own class weighs −1 in all, and the others share +1 by their sizes."""
    own, found = groups.labels[sample], neighbours >= 0
    others = len(groups.labels) - groups.sizes[own]
    by_class = divide_or_zero(groups.sizes, others[:, None])
    by_class[np.arange(len(sample)), own] = -1
    # A row needs both kinds of neighbour, or it would reward any column that varies.
    usable = (groups.sizes[own] > 1) & (others > 0)
    by_class *= usable[:, None] / max(usable.sum(), 1)
    return np.asarray(divide_or_zero(by_class, found.sum(axis=2))[:, :, None] * found)


def _number_weights(
    y: secim.FloatArray, sample: secim.IntArray, neighbours: secim.IntArray
) -> secim.FloatArray:
    """A pair counts as unlike by the difference of its targets, and as like by the rest."""
    found = neighbours >= 0
    unlike = divide_or_zero(np.abs(y[neighbours] - y[sample, None, None]), np.ptp(y)) * found
    like = (1 - unlike) * found
    if not (unlike.any() and like.any()):
        return np.zeros(neighbours.shape)
    return np.asarray(unlike / unlike.sum() - like / like.sum())
