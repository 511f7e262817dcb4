"""Recursive feature elimination."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from pydantic import Field, PositiveInt

import secim
from secim_plugins.selectors.embedded.importance import ImportanceSelector


class Rfe(ImportanceSelector):
    """Fit a model, drop its least important columns, and repeat.

    Without `k`, the whole elimination is tried in each inner fold, and the number of columns that
    scores best there is kept; on a tie, the smaller. Of equally important columns, the later one is
    dropped first.

    Guyon, Weston, Barnhill and Vapnik, Gene Selection for Cancer Classification using Support
    Vector Machines, Machine Learning 46, 2002.
    """

    name = "rfe"

    k: PositiveInt | None = Field(
        None, description="How many columns to keep; left out, the inner folds decide."
    )
    step: PositiveInt | None = Field(
        None, description="How many columns to drop at a time; left out, a tenth of those left."
    )

    def select(self, data: secim.TrainingData) -> secim.Selection:
        model = self.asked(data).tuned(data)
        if self.k is None:
            size, claimed = self._best_size(data, model)
        else:
            size, claimed = secim.Selection.size(self.k, len(data.constraints.heads)), None
        [(kept, fitted)] = deque(self._rounds(data, model, size), maxlen=1)
        left = data.keep(kept)
        selection = secim.Selection.ranked(None, left, self.importances(left, model, fitted))
        return replace(selection, claimed=claimed, model=self.asked(data))

    def _rounds(
        self, data: secim.TrainingData, model: secim.Model, fewest: int
    ) -> Iterator[tuple[list[int], secim.FittedModel]]:
        """Each round's columns, in table order, and the model fitted on them."""
        kept, left, fitted = np.arange(len(data.columns)), data, data.fit(model)
        yield kept.tolist(), fitted
        for size in self._sizes(data, fewest)[1:]:
            best = secim.Selection.ranked(size, left, self.importances(left, model, fitted))
            kept = kept[sorted(left.positions(best.columns))]
            left = data.keep(kept.tolist())
            fitted = left.fit(model)
            yield kept.tolist(), fitted

    def _sizes(self, data: secim.TrainingData, fewest: int) -> list[int]:
        """How many columns each round has, with a family as one."""
        sizes, fewest = [len(data.constraints.heads)], max(fewest, len(data.constraints.kept_heads))
        while sizes[-1] > fewest:
            sizes.append(max(fewest, sizes[-1] - (self.step or max(1, sizes[-1] // 10))))
        return sizes

    def _best_size(self, data: secim.TrainingData, model: secim.Model) -> tuple[int, float]:
        """The number of columns with the best score on the inner folds, and that score."""
        data.metric.check(data.task, model)
        cv, sizes = data.cross_validation(), self._sizes(data, 1)

        def predict(fold: secim.Fold) -> secim.FloatArray:
            held_out, rounds = fold.validation, self._rounds(fold.train, model, 1)
            return np.stack([fitted.predict_rows(held_out.keep(kept)) for kept, fitted in rounds])

        scores = cv.scores(map(predict, cv.folds))
        best = -1 - secim.ranking(data.metric.sign * scores[::-1], 1)[0]
        return sizes[best], float(scores[best])
