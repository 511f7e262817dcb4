"""The contract of a model."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from secim.api.component import Model
from secim.api.metric import Metric
from secim.api.model import Subset
from secim.api.training import Fold, TrainingData
from secim.arrays import FloatArray
from secim.data.kinds import Task
from secim.testing.contract import NOT_REPEATABLE, Given, case, checked, require
from secim.testing.tables import left_unchanged, samples


def check_model(model: Given[Model], *, tolerance: float = 1e-6) -> None:
    """Raise `ContractError` unless a model keeps its contract on many small, awkward tables.

    It must predict finite scores of the right shape, each row by itself, leave the rows unchanged
    and repeat itself exactly, whatever the metric. If it takes weights, they must count. If it has
    a subset predictor, that must give what refitting gives, within `tolerance`, whatever it was
    asked before.

    >>> check_model({"use": "tree", "max_depth": 3})
    """
    model = checked(Model.named, model)
    # A model may do less work for a metric that needs less, so each need is tried.
    metrics: list[dict[Task, str] | None] = [None, {Task.BINARY: "roc_auc"}]
    if model.gives_probabilities:
        metrics.append(dict.fromkeys(Task.classification(), "log_loss"))
    for by_task in metrics:
        for sample in samples(model, model, by_task):
            data = sample.data
            situation = f"{sample.situation} and {data.metric.name}"
            with case(model, situation, may_refuse=sample.may_refuse), left_unchanged(data):
                _check_fit(data, tolerance)
                _check_weights_count(data)
                tuned = model.tuned(data) if model.tune else model
                _check_subsets(
                    tuned, data.expanded(data.indicators_for(tuned)).folds()[-1], tolerance
                )


def _check_fit(data: TrainingData, tolerance: float) -> None:
    predictor, rows, needs = data.fit(), (data.validation or data).X, data.metric.needs
    X = rows.copy(order="K")
    plain, predictions = predictor.predict(X), predictor.predict_for(X, needs)
    require(np.array_equal(X, rows), "predict changed the rows that it was given. Work on a copy")
    for scores in (plain, predictions):
        _check_scores(scores, (len(X),), "rows", data)
        require(
            needs != "probabilities"
            or ((scores >= 0).all() and np.allclose(scores.sum(axis=1), 1)),
            "its class scores are not probabilities. Mend that, or override gives_probabilities",
        )
    require(
        np.array_equal(predictions, data.fit().predict_for(rows, needs)),
        f"two fits predict differently. {NOT_REPEATABLE}",
    )
    default = Metric.named("accuracy" if data.n_classes else "r2")
    if data.metric != default and not data.model.tune:
        require(
            np.array_equal(plain, replace(data, metric=default).fit().predict(rows)),
            "what it predicts depends on data.metric. Ignore it in fit, and override predict_for",
        )
    require(
        _agree(predictor.predict_for(rows[:2], needs), predictions[:2], data, tolerance),
        "a row's prediction depends on the rows beside it. Learn means and scales in fit alone",
    )
    if (importances := predictor.importances()) is not None:
        _check_shape(importances, (len(data.columns),), "one importance for each column")
        require((importances >= 0).all(), f"an importance is negative or NaN: {importances}")


def _check_weights_count(data: TrainingData) -> None:
    if data.weights is not None:
        uneven = data.with_weights(np.where(np.arange(len(data.y)) % 3, 1.0, 50.0))
        plain, weighted = (each.fit().predict(data.X) for each in (data.with_weights(None), uneven))
        require(
            not np.array_equal(plain, weighted),
            "it sets takes_weights, but predicts the same with and without them. Use data.weights",
        )


def _check_shape(array: object, shape: tuple[int, ...], in_words: str) -> None:
    found = array.shape if isinstance(array, np.ndarray) else type(array).__name__
    require(found == shape, f"it gave {found}, where an array of shape {shape} is due: {in_words}")


def _check_scores(scores: FloatArray, sizes: tuple[int, ...], of: str, data: TrainingData) -> None:
    _check_shape(scores, (*sizes, max(data.n_classes, 1)), f"({of}, data.n_classes or 1)")
    # Where only the highest score counts, a class with no rows may score minus infinity.
    require(
        np.isfinite(scores.max(axis=-1) if data.metric.needs == "labels" else scores).all(),
        "it gave NaN or an infinity. Guard against constant columns and classes with no rows",
    )


def _check_subsets(model: Model, fold: Fold, tolerance: float) -> None:
    train = fold.train
    if (train.y == train.y[0]).all() or (fast := model.subset_predictor(fold)) is None:
        return
    agree = partial(_agree, data=train, tolerance=tolerance)
    for batch in _batches(len(train.columns)):
        predictions = fast.predict(batch)
        _check_scores(predictions, (len(batch), len(fold.y_true)), "subsets, rows", train)
        for subset, predicted in zip(batch, predictions, strict=True):
            kept = fold.keep(subset)
            refitted = model.fit(kept.train).predict_for(kept.validation.X, train.metric.needs)
            require(
                agree(predicted, refitted),
                f"for the columns {subset}, in the batch {batch}, its subset predictor differs "
                "from refitting. It may change speed alone, whatever it was asked before",
            )


def _batches(n_columns: int) -> list[list[Subset]]:
    """The batches of a forward search, of a backward one, and of one that jumps about."""
    columns = tuple(range(n_columns))
    some = columns[::-1][:3] + columns[:-3][:2]
    parent = some[-1:]
    batches: list[list[Subset]] = [
        [(column,) for column in some],
        [(*parent, column) for column in some[:-1]],
        [columns],
        [tuple(each for each in columns if each != column) for column in some],
        [some, columns[::2], parent, some[::-1]],
    ]
    return [batch for batch in batches if batch and all(batch)]


def _agree(ours: FloatArray, due: FloatArray, data: TrainingData, tolerance: float) -> bool:
    """Whether predictions are the same in all that the metric looks at, near-ties apart."""
    slack = tolerance * max(1.0, np.abs(due[np.isfinite(due)]).max())
    if data.metric.needs == "labels":
        picked = due[np.arange(len(due)), ours.argmax(axis=1)]
        return bool((picked >= due.max(axis=1) - slack).all())
    if data.metric.needs == "ranks":
        clearly_above = due[:, None, -1] > due[None, :, -1] + slack
        return bool((ours[:, None, -1] > ours[None, :, -1])[clearly_above].all())
    return np.allclose(ours, due, rtol=0, atol=slack)
