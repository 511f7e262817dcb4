"""The penalised normal equations behind ridge and LDA, solved for many subsets at once."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

import secim
from secim_plugins.models.batch import MAX_COLUMNS_HELD, BatchModel, BatchPredictor, SubsetBatch
from secim_plugins.models.linear.blas1 import axpy, dot, scaled_copy
from secim_plugins.models.linear.predictor import linear_scores

_JITTER = 1e-13
"""This share of the diagonal is added to any penalty, so that rounding cannot swallow it."""
_TINY = 1e-200


def solve(gram: secim.FloatArray, penalty: float, right: secim.FloatArray) -> secim.FloatArray:
    """Solve ``(gram + penalty · I) x = right``. This overwrites `gram`."""
    gram.flat[:: len(gram) + 1] += penalty + _JITTER * gram.diagonal() + _TINY
    return np.asarray(np.linalg.solve(gram, right), dtype=np.float64)


class LeastSquaresModel(BatchModel):
    """A model whose weights solve `NormalEquations` on standardised columns."""

    @abstractmethod
    def equations(self, data: secim.TrainingData) -> tuple[secim.Scaler, NormalEquations]:
        """Standardise the columns, and set up the equations of all of them."""

    def batch_predictor(self, train: secim.TrainingData, X: secim.FloatArray) -> BatchPredictor:
        scaler, equations = self.equations(train)
        return partial(equations.scores, scaler.transform(X))

    def faster_in_batches(self, n_rows: int, size: int) -> bool:
        """With many more columns than rows, a plain fit solves the smaller system of the rows."""
        return size <= min(max(2 * n_rows, 128), MAX_COLUMNS_HELD)


@dataclass(frozen=True, eq=False)
class NormalEquations:
    """``(columns · columnsᵀ + penalty · I) weights = moments``, for any subset of the columns.

    An output's intercept is its offset, less `quadratic` times its weights · moments.
    """

    columns: secim.FloatArray
    """Shape (columns, rows)."""
    moments: secim.FloatArray
    """Shape (columns, outputs)."""
    offsets: secim.FloatArray
    penalty: float
    quadratic: float = 0.0

    def scores(self, queries: secim.FloatArray, batch: SubsetBatch) -> secim.FloatArray:
        """Each subset's linear scores for `queries`, which have shape (columns, rows)."""
        scores = np.empty((len(batch), queries.shape[1], len(self.offsets)))
        system = self.columns, self._gram, self.moments, self.offsets, self.penalty, self.quadratic
        _score_subsets(*system, batch.members, batch.edges, queries, scores)
        return scores

    @cached_property
    def _gram(self) -> secim.FloatArray:
        """The products of columns met so far, NaN for the rest; empty if there are too many."""
        size = len(self.columns) if len(self.columns) <= MAX_COLUMNS_HELD else 0
        return np.full((size, size), np.nan)


@secim.kernel
def _score_subsets(
    columns: secim.FloatArray,
    gram: secim.FloatArray,
    moments: secim.FloatArray,
    offsets: secim.FloatArray,
    penalty: float,
    quadratic: float,
    members: secim.IntArray,
    edges: secim.IntArray,
    queries: secim.FloatArray,
    scores: secim.FloatArray,
) -> None:
    """A Cholesky factor grows a row for each column, so subsets share the rows of their prefix."""
    largest, n_outputs = 0, len(offsets)
    for subset in range(len(scores)):
        largest = max(largest, edges[subset + 1] - edges[subset])
    factor = np.empty((largest, largest))
    forward, weights = np.empty((n_outputs, largest)), np.empty((n_outputs, largest))
    intercepts, chosen = np.empty(n_outputs), members[:0]
    for subset in range(len(scores)):
        previous, chosen = chosen, members[edges[subset] : edges[subset + 1]]
        for place in range(_shared_prefix(previous, chosen), len(chosen)):
            _extend_factor(factor, place, chosen, columns, gram, penalty)
            for output in range(n_outputs):
                rest = moments[chosen[place], output] - dot(factor[place, :place], forward[output])
                forward[output, place] = rest / factor[place, place]
        for output in range(n_outputs):
            solved = forward[output, : len(chosen)]
            intercepts[output] = offsets[output] - (
                quadratic * dot(solved, solved) if quadratic else 0.0
            )
            _substitute_back(factor, solved, weights[output])
        linear_scores(queries, chosen, weights, intercepts, scores[subset])


@secim.kernel(inner=True, fastmath={"contract"})
def _extend_factor(
    factor: secim.FloatArray,
    place: int,
    chosen: secim.IntArray,
    columns: secim.FloatArray,
    gram: secim.FloatArray,
    penalty: float,
) -> None:
    row, column = factor[place], chosen[place]
    for earlier in range(place + 1):
        other = chosen[earlier]
        product = gram[column, other] if len(gram) else np.nan
        if np.isnan(product):
            product = dot(columns[column], columns[other])
            if len(gram):
                gram[column, other] = gram[other, column] = product
        rest = product - dot(row[:earlier], factor[earlier])
        if earlier < place:
            row[earlier] = rest / factor[earlier, earlier]
        else:
            row[place] = np.sqrt(max(rest, 0.0) + penalty + _JITTER * product + _TINY)


@secim.kernel(inner=True, fastmath={"contract"})
def _substitute_back(
    factor: secim.FloatArray, solved: secim.FloatArray, weights: secim.FloatArray
) -> None:
    scaled_copy(weights[: len(solved)], 1.0, solved)
    for place in range(len(solved) - 1, -1, -1):
        weights[place] /= factor[place, place]
        axpy(weights[:place], -weights[place], factor[place])


@secim.kernel(inner=True)
def _shared_prefix(earlier: secim.IntArray, later: secim.IntArray) -> int:
    """How many leading columns two subsets have in common."""
    length = 0
    while length < min(len(earlier), len(later)) and earlier[length] == later[length]:
        length += 1
    return length
