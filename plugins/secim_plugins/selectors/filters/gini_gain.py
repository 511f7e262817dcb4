"""The gain of a column's best single cut."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from pydantic import Field, PositiveInt

import secim

_CELLS_PER_BATCH = 1 << 19


class GiniGain(secim.Filter):
    """Score each column by the Gini gain of its best single cut, as a tree's root would.

    In regression the score is the share of the target's variance that the cut explains.
    """

    name = "gini-gain"
    takes_weights = True

    min_leaf: PositiveInt = Field(1, description="The fewest rows on each side of a cut.")
    cuts: int | None = Field(
        None,
        ge=2,
        description="Try only the cuts that divide a node's distinct values into this many equal "
        "parts; left out, every midpoint between two values is tried.",
    )

    def score(self, data: secim.TrainingData) -> secim.FloatArray:
        options = {"max_depth": 1, "min_leaf": self.min_leaf, "cuts": self.cuts}
        stump, rows = secim.Model.named({"use": "tree", **options}), np.arange(len(data.y))
        if data.n_classes:
            y, mean = data.y, data.class_sizes / data.row_info.total_weight
        else:
            y = secim.Scaler.fit_transform(data.y[:, None], weights=data.weights)[1][0]
            mean = np.average(y, weights=data.weights)
        row_info = replace(data.row_info, target=replace(data.row_info.target, values=y))
        data, gains = replace(data, row_info=row_info, validation=None), []
        positions, step = range(len(data.columns)), max(1, _CELLS_PER_BATCH // len(rows))
        for start in positions[::step]:
            block = data.keep(positions[start : start + step])
            ends = replace(block.take(rows[[0, -1]]), X=np.stack([block.X.min(0), block.X.max(0)]))
            stumps = stump.subset_predictor(
                secim.Fold(replace(block, validation=ends), rows, np.arange(2))
            )
            assert stumps is not None
            sides = stumps.predict([(each,) for each in range(len(block.columns))])
            # A split's gain is the variance of what it predicts, which its two sides determine.
            left, right = sides[:, 0], sides[:, 1]
            gains.append(((left - mean) * (mean - right) * (left != right)).sum(axis=1))
        return np.concatenate(gains)
