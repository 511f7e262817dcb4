"""Backward elimination under a ridge regression, of the target or of each class's indicator."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

import secim

_ROWS_PER_BLOCK = 500
_MAX_TERMS = 2000
_MAX_DEVIATIONS = 10
_PENALTIES_PER_ROW = np.logspace(-3, 1.5, 19)
_DEVIANCE_TOLERATED = 4


@dataclass(frozen=True, eq=False)
class RidgeProblem:
    """Standardised terms, one a row, and targets. A family has a term for each column and level."""

    terms: secim.FloatArray
    sources: secim.IntArray
    """The head of each term's family, in rising order."""
    targets: secim.FloatArray
    row_weights: secim.FloatArray | None
    prices: secim.FloatArray
    """By head, what dropping a family saves: 0 if it must stay."""

    @classmethod
    def of(cls, data: secim.TrainingData, prices: secim.FloatArray) -> RidgeProblem:
        terms = secim.Scaler.fit_transform(data.as_numbers().X, weights=data.weights)[1]
        if data.n_classes:
            targets = np.eye(data.n_classes)[data.y]
        else:
            targets = secim.Scaler.fit_transform(data.y[:, np.newaxis])[1].T
        terms.clip(-_MAX_DEVIATIONS, _MAX_DEVIATIONS, out=terms)
        sources = data.constraints.families[data.indicators.sources]
        order = sources.argsort(kind="stable") if (np.diff(sources) < 0).any() else slice(None)
        prices = np.where(data.constraints.kept, 0, prices)
        return cls(terms[order], sources[order], targets, data.weights, prices)

    def take(self, rows: secim.IntArray) -> RidgeProblem:
        """These rows, centred, and multiplied by the roots of their weights."""
        terms, targets = self.terms.take(rows, axis=1), self.targets[rows]
        weights = None if self.row_weights is None else self.row_weights[rows]
        terms -= np.average(terms, axis=1, weights=weights, keepdims=True)
        targets -= np.average(targets, axis=0, weights=weights)
        if weights is not None:
            terms *= (roots := np.sqrt(weights / weights.mean()))
            targets *= roots[:, np.newaxis]
        return replace(self, terms=terms, targets=targets, row_weights=None)

    def penalty(self) -> float:
        """The strongest penalty whose marginal likelihood is close to the highest.

        It is strong among thousands of noisy genes, where similar columns should average out, and
        weak in a spectrum, where the differences between them carry the signal.
        """
        n_rows = len(self.targets)
        step = math.ceil(n_rows / _ROWS_PER_BLOCK) if len(self.terms) > _ROWS_PER_BLOCK else 1
        some = self.take(np.arange(0, n_rows, step))
        terms, targets = some.terms, some.targets
        is_wide = len(terms) > len(targets)
        eigenvalues, vectors = np.linalg.eigh(terms.T @ terms if is_wide else terms @ terms.T)
        used = eigenvalues > 1e-9 * eigenvalues[-1]
        eigenvalues, vectors = eigenvalues[used], vectors[:, used]
        projections = vectors.T @ (targets if is_wide else terms @ targets)
        explained = np.square(projections).sum(axis=1) / (1 if is_wide else eigenvalues)
        penalties = len(targets) * _PENALTIES_PER_ROW
        ratios = eigenvalues / penalties[:, np.newaxis]
        residuals = np.square(targets).sum() - (explained * ratios / (1 + ratios)).sum(axis=1)
        deviances = (len(targets) - 1) * np.log(residuals.clip(1e-12)) + np.log1p(ratios).sum(1)
        return float(penalties[deviances <= deviances.min() + _DEVIANCE_TOLERATED].max())

    def ranking(self, penalty: float, n_eliminated: int) -> secim.IntArray:
        """Every head, best first. The `n_eliminated` with most weight are dropped one by one."""
        widths = np.bincount(self.sources)
        order = np.flatnonzero(widths)
        if len(order) > n_eliminated or len(self.terms) > _MAX_TERMS:
            weights = np.bincount(self.sources, self._squared_weights(penalty))[order]
            order = order[secim.ranking(_for_price(weights, self.prices[order]))]
        size = min(n_eliminated, int(widths[order].cumsum().searchsorted(_MAX_TERMS, "right")))
        used = np.isin(self.sources, order[:size])
        problem = replace(self, terms=self.terms[used], sources=self.sources[used])
        dropped = np.array(_Elimination(problem, penalty).run(), dtype=np.int64)
        return np.concatenate([dropped[::-1], order[size:]])

    def _squared_weights(self, penalty: float) -> secim.FloatArray:
        """Of a fit to each block of rows, added up, so that the work is linear in both sizes."""
        weights = np.zeros((len(self.terms), self.targets.shape[1]))
        n_blocks = math.ceil(len(self.targets) / _ROWS_PER_BLOCK)
        for first in range(n_blocks):
            block = np.ascontiguousarray(self.terms[:, first::n_blocks])
            kernel = block.T @ block + penalty * np.eye(block.shape[1])
            weights += block @ np.linalg.solve(kernel, self.targets[first::n_blocks])
        return np.asarray(np.square(weights).sum(axis=1))


def _for_price(worth: ArrayLike, prices: secim.FloatArray) -> secim.FloatArray:
    return np.asarray(np.divide(worth, prices, out=np.full(len(prices), np.inf), where=prices > 0))


class _Elimination:
    """Drops the family whose loss is least for its price, by Mallows' Cp, and updates the fit."""

    def __init__(self, problem: RidgeProblem, penalty: float) -> None:
        terms, targets = problem.terms, problem.targets
        moments = terms @ targets
        self._sources, self._prices, self._penalty = problem.sources, problem.prices, penalty
        self._inverse = np.linalg.inv(terms @ terms.T + penalty * np.eye(len(terms)))
        self._weights = self._inverse @ moments
        residual = np.square(targets).sum() - np.vdot(self._weights, moments)
        self._variance = residual / max(len(targets) - 1, 1)

    def run(self) -> list[int]:
        """The heads in the order in which they go. On a tie the later one goes first."""
        dropped: list[int] = []
        while len(self._sources):
            columns, starts = np.unique(self._sources, return_index=True)
            spans = list(map(slice, starts, [*starts[1:], len(self._sources)]))
            losses, prices = np.array(list(map(self._loss, spans))), self._prices[columns]
            worths = _for_price(losses, prices)
            # A round tries the weakest. Once one of two copies is gone, the other is not weak.
            n_tried = np.count_nonzero(prices) // 6 + 1
            first, *others = secim.ranking(worths)[::-1][:n_tried].tolist()
            gone = [first]
            self._drop(spans[first])
            for place in others:
                if self._loss(spans[place]) / prices[place] <= worths[others[-1]]:
                    gone.append(place)
                    self._drop(spans[place])
            dropped += columns[gone].tolist()
            left = np.isin(self._sources, columns[gone], invert=True)
            self._sources, self._weights = self._sources[left], self._weights[left]
            self._inverse = self._inverse[left][:, left]
        return dropped

    def _loss(self, span: slice) -> float:
        block, weights = self._inverse[span, span], self._weights[span]
        solved = weights / block if len(block) == 1 else np.linalg.solve(block, weights)
        degrees = len(block) - self._penalty * block.trace()
        return float(np.vdot(weights, solved) - 2 * self._variance * degrees)

    def _drop(self, span: slice) -> None:
        factor = self._inverse[:, span] @ np.linalg.inv(self._inverse[span, span])
        self._weights -= factor @ self._weights[span]
        self._inverse -= factor @ self._inverse[span]
