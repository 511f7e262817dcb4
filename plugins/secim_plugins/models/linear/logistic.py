"""Logistic regression."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np
from pydantic import Field, PositiveFloat

import secim
from secim_plugins.models.batch import BatchModel, BatchPredictor, SubsetBatch
from secim_plugins.models.linear.blas1 import scaled_copy
from secim_plugins.models.linear.lbfgs import minimise
from secim_plugins.models.linear.predictor import LinearPredictor, linear_scores

_CELLS_PER_CALL = 1 << 24
"""A kernel returns after fitting about this many cells, so that Python can act on Ctrl-C."""


class Logistic(BatchModel):
    """Logistic regression with a penalty on the squared weights; a softmax for many classes.

    It predicts as scikit-learn's LogisticRegression does after StandardScaler, run to convergence.
    """

    name = "logistic"
    tasks = secim.Task.classification()
    gives_logits = True

    C: PositiveFloat = Field(1.0, description="The inverse of the penalty's strength.")
    scale: bool = Field(True, description="Standardise the columns on the rows of each fit.")

    def fit(self, data: secim.TrainingData) -> LinearPredictor:
        scaler, columns = secim.Scaler.fit_transform(data.X, self.scale, data.weights)
        problem = _LogisticProblem.of(self.balanced(data), 1 / self.C)
        if _is_wide(len(data.y), len(columns)):
            # The best weights lie in the span of the rows, so fit in an orthonormal basis of that.
            eigenvalues, vectors = np.linalg.eigh(columns.T @ columns)
            nonzero = eigenvalues > 1e-14 * eigenvalues[-1]
            lengths, vectors = np.sqrt(eigenvalues[nonzero]), vectors[:, nonzero]
            fitted = problem.solve((vectors * lengths).T)
            coefficients = fitted[:, 1:] / lengths @ vectors.T @ columns.T
        else:
            fitted = problem.solve(columns)
            coefficients = fitted[:, 1:]
        weights, intercepts = np.zeros((data.n_classes, len(columns))), problem.offsets.copy()
        weights[problem.outputs], intercepts[problem.outputs] = coefficients, fitted[:, 0]
        return LinearPredictor(scaler, weights, intercepts, self.gives_logits)

    def batch_predictor(self, train: secim.TrainingData, X: secim.FloatArray) -> BatchPredictor:
        scaler, columns = secim.Scaler.fit_transform(train.X, self.scale, train.weights)
        problem = _LogisticProblem.of(self.balanced(train), 1 / self.C)
        return partial(problem.logits, columns, scaler.transform(X))

    def faster_in_batches(self, n_rows: int, size: int) -> bool:
        return not _is_wide(n_rows, size)


def _is_wide(n_rows: int, n_columns: int) -> bool:
    return n_columns > max(2 * n_rows, 64)


@dataclass(frozen=True, eq=False)
class _LogisticProblem:
    labels: secim.IntArray
    """Each row's class, counted among the classes that have rows."""
    row_weights: secim.FloatArray
    outputs: secim.IntArray
    """The classes that get weights: those with rows, but of two only the second."""
    offsets: secim.FloatArray
    """The logit of a class without weights."""
    penalty: float

    @classmethod
    def of(cls, data: secim.TrainingData, penalty: float) -> _LogisticProblem:
        present = np.bincount(data.y, minlength=data.n_classes) > 0
        classes = np.flatnonzero(present)
        outputs = classes[1:] if len(classes) == 2 else classes
        row_weights = np.ones(len(data.y)) if data.weights is None else np.array(data.weights)
        offsets = np.where(present, 0.0, -np.inf)
        return cls(classes.searchsorted(data.y), row_weights, outputs, offsets, penalty)

    def solve(self, columns: secim.FloatArray) -> secim.FloatArray:
        """Each output's intercept and weights."""
        design = np.empty((1 + len(columns), len(self.labels)))
        design[0], design[1:] = 1, columns
        fitted = np.zeros((len(self.outputs), len(design)))
        _note_unless_converged(
            minimise(design, self.labels, self.row_weights, self.penalty, fitted)
        )
        return fitted

    def logits(
        self, columns: secim.FloatArray, queries: secim.FloatArray, batch: SubsetBatch
    ) -> secim.FloatArray:
        """Fit each subset, starting from the weights of the batch's parent."""
        parent = self.solve(columns[batch.parent])
        start = np.zeros((len(self.outputs), 1 + len(columns)))
        start[:, 0], start[:, 1 + batch.parent] = parent[:, 0], parent[:, 1:]
        logits = np.empty((len(batch), queries.shape[1], len(self.offsets)))
        cells = len(batch.members) * len(self.labels) * len(self.outputs)
        step = max(1, len(batch) * _CELLS_PER_CALL // cells)
        problem = (
            columns,
            self.labels,
            self.row_weights,
            self.outputs,
            self.offsets,
            self.penalty,
            start,
        )
        for first in range(0, len(batch), step):
            part = logits[first : first + step]
            converged = _fit_subsets(*problem, batch.members, batch.edges[first:], queries, part)
            _note_unless_converged(converged)
        return logits


def _note_unless_converged(converged: bool) -> None:
    if not converged:
        secim.note("logistic stopped short of convergence; a lower C, or scale = true, would help")


@secim.kernel
def _fit_subsets(
    columns: secim.FloatArray,
    labels: secim.IntArray,
    row_weights: secim.FloatArray,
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
                scaled_copy(design[term], 1.0, columns[chosen[term - 1]])
            for output in range(len(outputs)):
                fitted[output, term] = start[output, 1 + chosen[term - 1] if term else 0]
        converged &= minimise(design, labels, row_weights, penalty, fitted)
        weights = np.zeros((len(offsets), len(chosen)))
        for output in range(len(outputs)):
            intercepts[outputs[output]] = fitted[output, 0]
            scaled_copy(weights[outputs[output]], 1.0, fitted[output, 1:])
        linear_scores(queries, chosen, weights, intercepts, logits[subset])
    return converged
