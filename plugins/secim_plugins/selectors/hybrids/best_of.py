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
        trials = [_trial(selector, data) for selector in self.selectors]
        by_size = sorted(range(len(trials)), key=lambda place: trials[place][1])
        merits = [data.metric.sign * trials[place][0] for place in by_size]
        winner = by_size[secim.ranking(merits, 1)[0]]
        secim.note(f"candidate {winner + 1} ({self.selectors[winner].name}) won at least once")
        return replace(data.select(self.selectors[winner]), claimed=trials[winner][0], model=None)


def _trial(selector: secim.Selector, data: secim.TrainingData) -> tuple[float, float]:
    """A selector's score and mean size, selecting anew on each fold's own training rows."""
    cv, predictions, sizes = data.cross_validation(), [], []
    for fold in cv.folds:
        kept = fold.keep(data.positions(fold.train.select(selector).columns))
        predictions.append(kept.predict()[None])
        sizes.append(len(kept.data.columns))
    return float(cv.scores(predictions)[0]), fmean(sizes)
