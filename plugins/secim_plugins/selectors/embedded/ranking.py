"""Turning scores and a verdict on each column into a selection."""

from __future__ import annotations

import numpy as np

import secim


def best_of(
    data: secim.TrainingData,
    scores: secim.FloatArray,
    passing: secim.BoolArray | None,
    k: int | None,
) -> secim.Selection:
    """At most `k` of the passing columns, or of all if `passing` is None, best first.

    Constant columns rank last. Ties keep table order.
    """
    scores = np.where(data.constant, np.nan, scores)
    if passing is None:
        return secim.Selection.top(k, data.columns, scores)
    kept = np.flatnonzero(passing).tolist()
    return secim.Selection.top(k and min(k, len(kept)), data.names(kept), scores[kept])
