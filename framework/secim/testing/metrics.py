"""The contract of a metric."""

from __future__ import annotations

from typing import Any

import numpy as np

from secim.api.metric import Metric
from secim.data.kinds import Task
from secim.testing.contract import Given, case, checked, require

_N_ROWS = 60


def check_metric(metric: Given[Metric]) -> None:
    """Raise `ContractError` unless a metric's scores agree with what it declares.

    They must be finite, within its bounds, independent of the rows' order and the same in a batch.
    Perfect predictions must get the better bound. Whole-number weights must equal repeats.

    >>> check_metric("cohen_kappa")
    """
    metric = checked(Metric.named, metric)
    for task in (task for task in Task if task in metric.tasks):
        rng = np.random.default_rng(0)
        y: Any
        if task is Task.REGRESSION:
            y = rng.uniform(1, 9, _N_ROWS)
            perfect, guesses = y[:, np.newaxis], rng.uniform(1, 9, (_N_ROWS, 1))
        else:
            n_classes = 2 if task is Task.BINARY else 3
            y = rng.permutation(_N_ROWS) % n_classes
            perfect, guesses = np.eye(n_classes)[y], rng.dirichlet(np.ones(n_classes), _N_ROWS)
        batch = np.stack([perfect, guesses, np.tile(guesses[0], (_N_ROWS, 1))])
        y.flags.writeable = batch.flags.writeable = False
        with case(metric, f"on {task.described}"):
            scores = np.array([metric.score(y, each) for each in batch])
            require(
                ((scores >= metric.bounds[0] - 1e-9) & (scores <= metric.bounds[1] + 1e-9)).all(),
                f"perfect, random and constant predictions score {scores}, which are not all "
                f"within its bounds {metric.bounds}. Guard divisions by zero, or set `bounds`",
            )
            require(
                abs(scores[0] - metric.perfect) < 1e-6 < abs(scores[1] - metric.perfect),
                f"perfect predictions score {scores[0]} and random ones {scores[1]}, but it "
                f"declares {metric.perfect} to be best. Set `greater_is_better` and `bounds`",
            )
            require(np.allclose(metric.scores(y, batch), scores), "`scores` differs from `score`")
            require(
                np.isclose(metric.score(y[::-1], batch[1, ::-1]), scores[1]),
                "its score depends on the order of the rows",
            )
            if metric.takes_weights:
                weights = rng.integers(1, 5, _N_ROWS)
                rows = np.repeat(np.arange(_N_ROWS), weights)
                require(
                    np.allclose(
                        metric.scores(y, batch, weights.astype(np.float64)),
                        metric.scores(y[rows], batch[:, rows]),
                    ),
                    "weights that are whole numbers do not score as repeated rows do",
                )
