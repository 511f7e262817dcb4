"""Logistic regression."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from pydantic import Field, PositiveFloat

import secim
from secim_plugins.models.classic.batch_model import BatchModel, BatchPredictor
from secim_plugins.models.classic.batches import Batch
from secim_plugins.models.classic.descent import minimise
from secim_plugins.models.classic.linear import LinearPredictor, linear_scores
from secim_plugins.models.classic.outputs import from_logits
from secim_plugins.models.classic.scaling import Scaling
from secim_plugins.models.classic.vectors import set_multiple

_CELLS_A_CALL = 1 << 24
"""A kernel returns after fitting about this many cells, so that Ctrl-C is heard."""


class Logistic(BatchModel):
    """Logistic regression with a penalty on the squared weights; a softmax for many classes.

    It predicts as scikit-learn's LogisticRegression does after StandardScaler, run to convergence.
    """

    name = "logistic"
    tasks = secim.Task.classification()

    C: PositiveFloat = Field(1.0, description="The inverse of the penalty's strength.")
    scale: bool = Field(True, description="Standardise the columns on the rows of each fit.")

    def fit(self, data: secim.TrainingData) -> LinearPredictor:
        scaling, columns = Scaling.learn(data.X, self.scale)
        problem = _Problem.of(data, 1 / self.C)
        if _is_wide(len(data.y), len(columns)):
            # The best weights are a mix of the rows, so fit in an orthonormal basis of those.
            squares, vectors = np.linalg.eigh(columns.T @ columns)
            spanning = squares > 1e-14 * squares[-1]
            lengths, vectors = np.sqrt(squares[spanning]), vectors[:, spanning]
            fitted = problem.solve((vectors * lengths).T)
            slopes = fitted[:, 1:] / lengths @ vectors.T @ columns.T
        else:
            fitted = problem.solve(columns)
            slopes = fitted[:, 1:]
        weights, intercepts = np.zeros((data.n_classes, len(columns))), problem.offsets.copy()
        weights[problem.outputs], intercepts[problem.outputs] = slopes, fitted[:, 0]
        return LinearPredictor(scaling, weights, intercepts, data.metric.needs)

    def batch_predictor(self, train: secim.TrainingData, X: secim.FloatArray) -> BatchPredictor:
        scaling, columns = Scaling.learn(train.X, self.scale)
        problem = _Problem.of(train, 1 / self.C)
        queries, needs = scaling.apply(X), train.metric.needs
        return lambda batch: from_logits(
            problem.logits(columns, queries, batch), needs, lazily=True
        )

    def gains_from_batches(self, n_rows: int, size: int) -> bool:
        return not _is_wide(n_rows, size)


def _is_wide(n_rows: int, n_columns: int) -> bool:
    return n_columns > max(2 * n_rows, 64)


@dataclass(frozen=True, eq=False)
class _Problem:
    labels: secim.IntArray
    """Each row's class, counted among the classes that have rows."""
    outputs: secim.IntArray
    """The classes that get weights: those with rows, but of two only the second."""
    offsets: secim.FloatArray
    """The logit of a class without weights."""
    penalty: float

    @classmethod
    def of(cls, data: secim.TrainingData, penalty: float) -> _Problem:
        present = np.bincount(data.y, minlength=data.n_classes) > 0
        classes = np.flatnonzero(present)
        outputs = classes[1:] if len(classes) == 2 else classes
        return cls(classes.searchsorted(data.y), outputs, np.where(present, 0.0, -np.inf), penalty)

    def solve(self, columns: secim.FloatArray) -> secim.FloatArray:
        """Each output's intercept and weights."""
        design = np.empty((1 + len(columns), len(self.labels)))
        design[0], design[1:] = 1, columns
        fitted = np.zeros((len(self.outputs), len(design)))
        _note_unless(minimise(design, self.labels, self.penalty, fitted))
        return fitted

    def logits(
        self, columns: secim.FloatArray, queries: secim.FloatArray, batch: Batch
    ) -> secim.FloatArray:
        """Fit each subset, starting from the weights of the batch's parent."""
        parent = self.solve(columns[batch.parent])
        start = np.zeros((len(self.outputs), 1 + len(columns)))
        start[:, 0], start[:, 1 + batch.parent] = parent[:, 0], parent[:, 1:]
        logits = np.empty((len(batch), queries.shape[1], len(self.offsets)))
        cells = len(batch.members) * len(self.labels) * len(self.outputs)
        step = max(1, len(batch) * _CELLS_A_CALL // cells)
        problem = columns, self.labels, self.outputs, self.offsets, self.penalty, start
        for first in range(0, len(batch), step):
            part = logits[first : first + step]
            _note_unless(_fit_subsets(*problem, batch.members, batch.edges[first:], queries, part))
        return logits


def _note_unless(converged: bool) -> None:
    if not converged:
        secim.note("logistic stopped short of convergence; a lower C, or scale = true, would help")


@secim.kernel
def _fit_subsets(
    columns: secim.FloatArray,
    labels: secim.IntArray,
    outputs: secim.IntArray,
    offsets: secim.FloatArray,
    penalty: float,
    start: secim.FloatArray,
    members: secim.IntArray,
    edges: secim.IntArray,
    queries: secim.FloatArray,
    logits: secim.FloatArray,
) -> bool:
    converged, intercepts = True, offsets.copy()
    for subset in range(len(logits)):
        chosen = members[edges[subset] : edges[subset + 1]]
        design = np.empty((1 + len(chosen), len(labels)))
        fitted = np.empty((len(outputs), len(design)))
        design[0, :] = 1.0
        for term in range(len(design)):
            if term:
                set_multiple(design[term], 1.0, columns[chosen[term - 1]])
            for output in range(len(outputs)):
                fitted[output, term] = start[output, 1 + chosen[term - 1] if term else 0]
        converged &= minimise(design, labels, penalty, fitted)
        weights = np.zeros((len(offsets), len(chosen)))
        for output in range(len(outputs)):
            intercepts[outputs[output]] = fitted[output, 0]
            set_multiple(weights[outputs[output]], 1.0, fitted[output, 1:])
        linear_scores(queries, chosen, weights, intercepts, logits[subset])
    return converged
