"""Scoring a selection on test rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from secim.api.component import Model
from secim.api.splitter import Split
from secim.arrays import FloatArray, IntArray
from secim.errors import SecimError
from secim.study.outcome import Estimate, Scores
from secim.study.plan import Plan

_LARGEST = 1e130
"""Predictions are clipped to this, so that scores and their intervals are finite."""


def evaluate(
    plan: Plan,
    split: Split,
    columns: Sequence[str],
    seed: int,
    model: Model | None = None,
    *,
    figures: Literal["test", "train", "interval"] = "interval",
) -> tuple[Scores, Model]:
    """Fit a model, by default the study's, on some columns of the training rows, and score it.

    The `figures` are the test score; that and the training score; or those and what an interval
    needs. It also gives the model that was fitted, which `auto` chooses.
    """
    study, test = plan.study, split.test
    model, metric = model or study.model, study.metric
    # Leaving one row out tips the majority and the mean against that row: of two equal classes,
    # the baseline would get none right. So with pooled splits it is that of the whole table.
    rows = None if split.pooled and not columns else split.train
    both = study.training_data(seed, rows, test, columns)
    # The model is fitted on data from which it cannot reach the test rows.
    train, tested = replace(both, validation=None), both.validation
    assert tested is not None
    fitted = train.fit(model)
    predictions, expected = fitted.predict_rows(tested), (len(test), max(study.rows.n_classes, 1))
    if predictions.shape != expected:
        raise SecimError(f"model {model.name!r} predicted {predictions.shape}, not {expected}")
    if split.pooled:
        scores = Scores(test=None, predictions=_checked(predictions, model).tolist())
    else:
        scores = scores_of(plan, test, predictions, model, with_jackknife=figures == "interval")
    more: dict[str, Any] = {} if model is fitted.model else {"model": model.name_of(fitted.model)}
    if figures != "test" and metric.is_defined(train.y, study.rows.n_classes):
        more["train"] = metric.score_on(train.row_info, fitted.predict_rows(train))
    if figures == "interval" and (others := plan.spec.other_metrics):
        outputs = [
            _checked(fitted.predict_for(tested.X, each.needs, tested.missing), model)
            for each in others
        ]
        if split.pooled:
            more["other_predictions"] = [each.tolist() for each in outputs]
        else:
            more["other_tests"] = _under_other_metrics(plan, test, outputs)
    return scores.model_copy(update=more) if more else scores, fitted.model


def estimate(plan: Plan, scores: Sequence[Scores]) -> Estimate:
    """Combine the scores of all splits, so that every test row counts by its weight."""
    train, weights = split_mean(plan, [each.train for each in scores]), plan.test_sizes
    chance = split_mean(plan, [each.chance for each in scores])
    if plan.splits[0].pooled:
        rows = np.concatenate([split.test for split in plan.splits])
        predictions = np.concatenate([each.predictions for each in scores])
        scores = [scores_of(plan, rows, predictions, with_jackknife=not plan.is_permuted)]
        chance, weights = scores[0].chance, np.ones(1)
    tests = np.array([each.test for each in scores])
    left_out = np.array([each.jackknife for each in scores], dtype=np.float64)
    totals = weights @ ~np.isnan(left_out)
    jackknife = (weights @ np.nan_to_num(left_out))[totals > 0] / totals[totals > 0]
    return Estimate(float(np.average(tests, weights=weights)), tests, jackknife, train, chance)


def other_tests(plan: Plan, scores: Sequence[Scores]) -> list[float | None]:
    """The test score on all splits together, under each of the other metrics."""
    if not plan.splits[0].pooled:
        by_metric = zip(*(each.other_tests for each in scores), strict=True)
        return [split_mean(plan, each) for each in by_metric]
    pieces = zip(*(each.other_predictions for each in scores), strict=True)
    rows = np.concatenate([split.test for split in plan.splits])
    return _under_other_metrics(plan, rows, list(map(np.concatenate, pieces)))


def _under_other_metrics(
    plan: Plan, test: IntArray, predictions: Sequence[FloatArray]
) -> list[float | None]:
    rows = plan.study.rows.take(test)
    return [
        metric.score_on(rows, own) if metric.is_defined(rows.y, rows.n_classes) else None
        for metric, own in zip(plan.spec.other_metrics, predictions, strict=True)
    ]


def split_mean(plan: Plan, values: Sequence[float | None]) -> float | None:
    """The mean of a figure over the splits that have it, weighted by their test rows."""
    known = np.array([value is not None for value in values])
    if not known.any():
        return None
    return float(np.average(np.array(values, np.float64)[known], weights=plan.test_sizes[known]))


def scores_of(
    plan: Plan,
    test: IntArray,
    predictions: FloatArray,
    model: Model | None = None,
    *,
    with_jackknife: bool = True,
) -> Scores:
    """Score what a model, by default the study's, has predicted for some rows."""
    metric, rows, model = plan.study.metric, plan.study.rows.take(test), model or plan.study.model
    predictions = _checked(predictions, model)
    if not np.isfinite(score := metric.score_on(rows, predictions)):
        raise _unscorable(model)
    if not with_jackknife:
        return Scores(test=score)
    blocks = plan.blocks[test]
    jackknife: list[float | None] = [score] * plan.n_blocks
    for block in np.unique(blocks).tolist():
        is_defined = metric.is_defined(rows.y[rest := blocks != block], rows.n_classes)
        jackknife[block] = metric.score_on(rows, predictions, rest) if is_defined else None
    chance = metric.by_chance(rows, predictions) if metric.rewards_guessing else None
    return Scores(test=score, chance=chance, jackknife=jackknife)


def _checked(predictions: FloatArray, model: Model) -> FloatArray:
    if np.isnan(predictions).any():
        raise _unscorable(model)
    return predictions.clip(-_LARGEST, _LARGEST)


def _unscorable(model: Model) -> SecimError:
    return SecimError(f"model {model.name!r} made predictions that cannot be scored")
