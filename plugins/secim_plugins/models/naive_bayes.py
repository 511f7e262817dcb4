"""Naive Bayes on columns of any kind."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np
from pydantic import Field, PositiveFloat

import secim
from secim_plugins.models.batch import BatchModel, BatchPredictor, SubsetBatch
from secim_plugins.models.outputs import (
    class_averaging,
    class_log_priors,
    from_logits,
    store_scores,
)


class NaiveBayes(BatchModel):
    """Naive Bayes: a Gaussian for each numeric column, and frequencies for the other kinds.

    It predicts as scikit-learn's GaussianNB does after StandardScaler, and as its CategoricalNB
    does for categorical and boolean columns. A level that training never saw is ignored.
    """

    name = "naive-bayes"
    tasks = secim.Task.classification()
    needs_numbers = False
    gives_logits = True

    var_smoothing: float = Field(
        1e-9, ge=1e-30, description="The share of a column's variance added to that of each class."
    )
    alpha: PositiveFloat = Field(1.0, description="The count added to each level in each class.")

    def fit(self, data: secim.TrainingData) -> _Densities:
        scaler, columns = secim.Scaler.fit_transform(data.X, weights=data.weights)
        averaging = class_averaging(data)
        means = columns @ averaging
        columns -= means.take(data.y, axis=1)
        variances = np.square(columns, out=columns) @ averaging + self.var_smoothing
        levels = np.where([kind is secim.Kind.BOOLEAN for kind in data.kinds], 2, data.levels)
        edges = np.concatenate([[0], levels.cumsum()])
        frequencies = np.empty((edges[-1], data.n_classes))
        for column in np.flatnonzero(levels):
            table = frequencies[edges[column] : edges[column + 1]]
            cells = data.X[:, column].astype(np.int64) * data.n_classes + data.y
            table[:] = (
                np.bincount(cells, data.weights, table.size).reshape(table.shape) + self.alpha
            )
            table /= table.sum(axis=0)
        priors = class_log_priors(self.balanced(data).class_sizes)
        return _Densities(scaler, priors, means, variances, np.log(frequencies), edges)

    def batch_predictor(self, train: secim.TrainingData, X: secim.FloatArray) -> BatchPredictor:
        densities = self.fit(train)
        return partial(densities.logits, densities.queries(X))


@dataclass(frozen=True, eq=False)
class _Densities(secim.Predictor):
    scaler: secim.Scaler
    log_priors: secim.FloatArray
    means: secim.FloatArray
    """Shape (columns, classes), like the variances, in standard units."""
    variances: secim.FloatArray
    log_frequencies: secim.FloatArray
    """Shape (levels of all columns, classes)."""
    level_edges: secim.IntArray
    """Where each column's levels begin and end. A numeric column has none."""
    has_own_labels = False

    def predict(self, X: secim.FloatArray) -> secim.FloatArray:
        return self.predict_for(X, "probabilities")

    def predict_for(self, X: secim.FloatArray, needs: str) -> secim.FloatArray:
        logits = self.logits(self.queries(X), SubsetBatch.of([range(X.shape[1])]))
        return from_logits(logits[0], needs)

    def queries(self, X: secim.FloatArray) -> secim.FloatArray:
        """Shape (columns, rows): numbers in standard units, and levels as they are."""
        queries, categorical = self.scaler.transform(X), np.diff(self.level_edges) > 0
        queries[categorical] = X.T[categorical]
        return queries

    def logits(self, queries: secim.FloatArray, batch: SubsetBatch) -> secim.FloatArray:
        logits = np.empty((len(batch), queries.shape[1], len(self.log_priors)))
        gaussians, tables = (self.means, self.variances), (self.log_frequencies, self.level_edges)
        subsets = batch.members, batch.edges
        _joint_log_likelihoods(self.log_priors, *gaussians, *tables, *subsets, queries, logits)
        return logits


@secim.kernel(fastmath={"contract"})
def _joint_log_likelihoods(
    log_priors: secim.FloatArray,
    means: secim.FloatArray,
    variances: secim.FloatArray,
    log_frequencies: secim.FloatArray,
    level_edges: secim.IntArray,
    members: secim.IntArray,
    edges: secim.IntArray,
    queries: secim.FloatArray,
    logits: secim.FloatArray,
) -> None:
    n_subsets, n_rows, n_classes = logits.shape
    total = np.empty(n_rows)
    for subset in range(n_subsets):
        for label in range(n_classes):
            total[:] = log_priors[label]
            for column in members[edges[subset] : edges[subset + 1]]:
                values, start, stop = queries[column], level_edges[column], level_edges[column + 1]
                if start < stop:
                    for row in range(n_rows):
                        if 0 <= values[row] < stop - start:
                            total[row] += log_frequencies[start + int(values[row]), label]
                else:
                    mean, variance = means[column, label], variances[column, label]
                    log_scale, half_precision = -np.log(variance) / 2, 1 / (2 * variance)
                    for row in range(n_rows):
                        total[row] += log_scale - half_precision * (values[row] - mean) ** 2
            store_scores(total, label, logits[subset])
