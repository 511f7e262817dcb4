"""Picking a selector, as part of selecting."""

from dataclasses import replace
from statistics import fmean

from pydantic import Field

import secim


class BestOf(secim.Selector):
    """Try several selectors on inner folds, and use the one that scores best there.

    Picking the winner from a table of results inflates its score. Here the pick is made inside
    each split, so its test score is honest. A tie goes to fewer columns, then to the earlier one.
    """

    name = "best-of"
    selectors: tuple[secim.Selector, ...] = Field(min_length=1, description="The candidates.")

    def select(self, data: secim.TrainingData) -> secim.Selection:
        folds = data.folds()
        trials = [_trial(selector, folds) for selector in self.selectors]
        merits = [(-float(data.metric.merit(score)), size) for score, size in trials]
        winner = merits.index(min(merits))
        secim.note(f"candidate {winner + 1} ({self.selectors[winner].name}) won at least once")
        return replace(data.select(self.selectors[winner]), claimed=trials[winner][0])


def _trial(selector: secim.Selector, folds: list[secim.Fold]) -> tuple[float, float]:
    """A selector's mean score and mean size, selecting anew on each fold's own training rows."""
    scores, sizes = [], []
    for fold in folds:
        kept = fold.keep(fold.data.positions(fold.train.select(selector).columns))
        predictions = kept.train.fit().predict(kept.validation.X)
        scores.append(fold.data.metric.score(fold.truth, predictions))
        sizes.append(len(kept.data.columns))
    return fmean(scores), fmean(sizes)
