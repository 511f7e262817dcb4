"""How many columns to keep, given the noisy score of each size on each path."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

import secim
from secim_plugins.selectors.auto.paths import Criterion, Path, TreePath

_PRICE_OF_DOUBLING = 0.01
"""As a share of the way from the baseline to the best score."""
_BANDWIDTH = 9.0
"""Of the smoothing over the logarithm of the size, times the root of the number of rows."""
# These are in units of the scores' noise.
_LUCK_OF_ONE_COLUMN, _PRICE_OF_A_COLUMN, _UNCLEAR_GAIN = 0.55, 0.005, 0.3
_HEAD_START_OF_TREES = 0.25


def effective_rows(data: secim.TrainingData) -> int:
    """As many rows as would tell as much, if the classes and the weights were even."""
    n_rows = len(data.y)
    if data.n_classes:
        n_rows = min(n_rows, 2 * (n_rows - int(np.bincount(data.y).max())) + 1)
    return min(n_rows, math.ceil(len(data.y) / data.row_info.design_effect))


def ladder(most: int) -> list[int]:
    """Sizes from 1 to `most`, each about half as large again as the last, and past 60 twice.

    >>> ladder(30)
    [1, 2, 3, 4, 6, 9, 13, 19, 30]
    """
    sizes, size = [1], 2
    while size < 0.85 * most:
        sizes.append(size)
        size = max(size + 1, int(size * (1.5 if size < 60 else 2.25)))
    return [*sizes, most]


@dataclass(frozen=True, eq=False)
class SizeRule:
    """Takes the best size, once each has been charged for its cost and for its luck.

    With few rows, noise can favour either end. A column that fits the rows by luck does so in every
    fold, and such luck averages out only over several columns that have a real effect. And of the
    many large sizes, one will have the best score by chance. Both charges vanish as rows are added.
    """

    criterion: Criterion
    n_significant: int
    tolerance: float | None

    def choice(self, paths: Sequence[Path], fewest: int, most: int) -> tuple[Path, int]:
        """The path to follow, and how many of its families to keep."""
        sizes = np.arange(fewest, most + 1)
        gain = abs(max(max(each.scores.values()) for each in paths) - self.criterion.baseline)
        luck = _LUCK_OF_ONE_COLUMN / sizes.clip(max=max(self.n_significant, 1))
        doubling = _PRICE_OF_DOUBLING * gain if self.tolerance is None else 0
        costs = {each: each.costs(sizes) for each in paths}

        def net(path: Path) -> secim.FloatArray:
            charges = self._noise * (luck + _PRICE_OF_A_COLUMN * sizes)
            charges += doubling * np.log2(costs[path])
            return np.asarray(self._curve(path, sizes) - charges)

        # What trees choose mostly serves a linear model too. The reverse is less often so.
        head_start = _HEAD_START_OF_TREES * self._noise
        path = max(
            paths, key=lambda each: net(each).max() + head_start * isinstance(each, TreePath)
        )
        best, tolerance = net(path).max(), self.tolerance or 0
        if tolerance and np.ptp(self.criterion.data.constraints.costs):
            good = {each: costs[each][net(each) >= best - tolerance] for each in paths}
            path = min(paths, key=lambda each: good[each].min(initial=np.inf))
        while True:
            scores = net(path)
            least = min(max(scores.max(), best) - tolerance, scores.max())
            size = int(sizes[np.argmax(scores >= least)])
            above = min(each for each in path.scores if each >= size)
            below = max((each for each in path.scores if each < size), default=above - 1)
            # Where the curve bends sharply, a line between two sizes would miss the bend.
            if (
                min(above - below, len(sizes)) == 1
                or path.scores[above] - path.scores[below] <= 2 * _PRICE_OF_DOUBLING * gain
            ):
                return path, size
            path.measure((below + above) // 2)

    def needed(self, path: Path, size: int) -> int:
        """How many of the first `size` columns clearly add to the score."""
        curve = self._curve(path, np.arange(1, size + 1))
        # Smoothing drags down the first size after a rise, which would make the next seem needed.
        for smaller, score in sorted(path.scores.items()):
            if smaller < size:
                curve[smaller - 1] = max(curve[smaller - 1], min(score, curve[smaller]))
        enough = 1 + int(np.argmax(curve >= curve[-1] - _UNCLEAR_GAIN * self._noise))
        return max(enough, len(self.criterion.data.constraints.kept_heads))

    def _curve(self, path: Path, sizes: secim.IntArray) -> secim.FloatArray:
        """The measured scores, each averaged with its neighbours, and interpolated."""
        measured, scores = np.array(sorted(path.scores.items())).T
        logs = np.log(measured)
        weights = np.exp(-0.5 * self._n_rows * ((logs[:, np.newaxis] - logs) / _BANDWIDTH) ** 2)
        # No score moves by more than its own noise, so that a real bend stays sharp.
        reach = 2 * (self.criterion.perfect - scores) / math.sqrt(self._n_rows)
        means = weights @ scores / weights.sum(axis=1)
        smoothed = np.clip(means, scores - reach, scores + reach)
        # At the top of a steep rise, only the larger sizes say whether a score was lucky.
        at_bend = np.minimum(scores, np.append(smoothed[1:], np.inf))
        smoothed = np.where(means < scores - reach, np.maximum(smoothed, at_bend), smoothed)
        return np.asarray(np.interp(np.log(sizes), logs, smoothed))

    @cached_property
    def _n_rows(self) -> int:
        return effective_rows(self.criterion.data)

    @property
    def _noise(self) -> float:
        return (self.criterion.perfect - self.criterion.baseline) / math.sqrt(self._n_rows)
