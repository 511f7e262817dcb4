"""How many columns to keep, given the noisy score of each size on each path."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

import secim
from secim_plugins.selectors.auto.paths import Criterion, Path

_PRICE_OF_DOUBLING = 0.01
"""As a share of the way from the baseline to the best score."""
_BANDWIDTH = 9.0
"""Of the smoothing over the logarithm of the size, times the root of the number of rows."""
# These are in units of the scores' noise.
_LUCK_OF_ONE_COLUMN, _PRICE_OF_A_COLUMN, _UNCLEAR_GAIN = 0.55, 0.005, 0.3
_HEAD_START_OF_TREES = 0.25


def effective_rows(data: secim.TrainingData) -> int:
    """As many rows as would tell as much, if the classes were balanced."""
    if not data.n_classes:
        return len(data.y)
    return min(len(data.y), 2 * (len(data.y) - int(np.bincount(data.y).max())) + 1)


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
    """Takes the best size, once each has been charged for its columns and for its luck.

    With few rows, noise can favour either end. A column that fits the rows by luck does so in every
    fold, and such luck averages out only over several columns that have a real effect. And of the
    many large sizes, one will have the best score by chance. Both charges vanish as rows are added.
    """

    criterion: Criterion
    n_significant: int
    tolerance: float | None

    def choice(self, linear: Path, trees: Path, fewest: int, most: int) -> tuple[Path, int]:
        """The path to follow, and how many of its columns to keep."""
        sizes = np.arange(fewest, most + 1)
        gain = abs(max(*linear.scores.values(), *trees.scores.values()) - self.criterion.baseline)
        luck = _LUCK_OF_ONE_COLUMN / sizes.clip(max=max(self.n_significant, 1))
        charges = self._noise * (luck + _PRICE_OF_A_COLUMN * sizes)
        if self.tolerance is None:
            charges += _PRICE_OF_DOUBLING * gain * np.log2(sizes)
        of_linear, of_trees = (
            (self._curve(each, sizes) - charges).max() for each in (linear, trees)
        )
        # What trees choose mostly serves a linear model too. The reverse is less often so.
        path = trees if of_trees + _HEAD_START_OF_TREES * self._noise > of_linear else linear
        while True:
            net = self._curve(path, sizes) - charges
            size = int(sizes[np.argmax(net >= net.max() - (self.tolerance or 0))])
            below = max((each for each in path.scores if each < size), default=0)
            above = min(each for each in path.scores if each >= size)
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
        return 1 + int(np.argmax(curve >= curve[-1] - _UNCLEAR_GAIN * self._noise))

    def _curve(self, path: Path, sizes: secim.IntArray) -> secim.FloatArray:
        """The measured scores, each averaged with its neighbours, and interpolated."""
        measured, scores = np.array(sorted(path.scores.items())).T
        logs = np.log(measured)
        weights = np.exp(-0.5 * self._n_rows * ((logs[:, np.newaxis] - logs) / _BANDWIDTH) ** 2)
        # No score moves by more than its own noise, so that a real bend stays sharp.
        reach = 2 * (self.criterion.perfect - scores) / math.sqrt(self._n_rows)
        smoothed = np.clip(weights @ scores / weights.sum(axis=1), scores - reach, scores + reach)
        return np.asarray(np.interp(np.log(sizes), logs, smoothed))

    @cached_property
    def _n_rows(self) -> int:
        return effective_rows(self.criterion.data)

    @property
    def _noise(self) -> float:
        return (self.criterion.perfect - self.criterion.baseline) / math.sqrt(self._n_rows)
