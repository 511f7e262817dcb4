"""Scoring a selection on test rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from secim.api.component import Model
from secim.api.splitter import Split
from secim.arrays import FloatArray, IntArray
from secim.errors import SecimError
from secim.study.outcome import Estimate, Scores
from secim.study.plan import Plan
from secim.study.study import Study

_BLOCKS = 30
_LARGEST = 1e130
"""Predictions are clipped to this, so that scores and their intervals are finite."""


def evaluate(
    plan: Plan, split: Split, columns: Sequence[str], seed: int, model: Model | None = None
) -> Scores:
    """Fit a model, by default the study's, on some columns of the training rows, and score it."""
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
    predictions = np.clip(fitted.predict_rows(tested), -_LARGEST, _LARGEST)
    expected = (len(test), max(study.rows.n_classes, 1))
    if predictions.shape != expected:
        raise SecimError(f"model {model.name!r} predicted {predictions.shape}, not {expected}")
    if split.pooled:
        scores = Scores(test=None, predictions=predictions.tolist())
    else:
        scores = _scores(study, test, predictions, jackknife=not plan.splits[1:])
    if np.isnan(predictions).any() or not np.isfinite(scores.test or 0):
        raise SecimError(f"model {model.name!r} made predictions that cannot be scored")
    if plan.is_permuted or not metric.is_defined(train.y, study.rows.n_classes):
        return scores
    on_train = metric.score(train.y, fitted.predict_rows(train))
    return scores.model_copy(update={"train": on_train})


def estimate(plan: Plan, scores: Sequence[Scores]) -> Estimate:
    """Combine the scores of all splits, so that every test row counts equally."""
    train = split_mean(plan, [each.train for each in scores])
    if plan.splits[1:] and not plan.splits[0].pooled:
        tests = np.array([each.test for each in scores])
        chance = split_mean(plan, [each.chance for each in scores])
        test = float(np.average(tests, weights=plan.test_sizes))
        return Estimate(test, tests, plan.test_sizes, train, chance)
    whole = scores[0]
    if plan.splits[0].pooled:
        rows = np.concatenate([split.test for split in plan.splits])
        predictions = np.concatenate([each.predictions for each in scores])
        whole = _scores(plan.study, rows, predictions, jackknife=True)
    assert whole.test is not None
    return Estimate(whole.test, np.array(whole.jackknife), None, train, whole.chance)


def split_mean(plan: Plan, values: Sequence[float | None]) -> float | None:
    """The mean of a figure over the splits that have it, weighted by their test rows."""
    known = np.array([value is not None for value in values])
    if not known.any():
        return None
    return float(np.average(np.array(values, np.float64)[known], weights=plan.test_sizes[known]))


def _scores(study: Study, test: IntArray, predictions: FloatArray, jackknife: bool) -> Scores:
    metric, y = study.metric, study.rows.y[test]
    return Scores(
        test=metric.score(y, predictions),
        chance=metric.by_chance(y, predictions) if metric.rewards_guessing else None,
        jackknife=_jackknife(study, test, predictions) if jackknife else [],
    )


def _jackknife(study: Study, test: IntArray, predictions: FloatArray) -> list[float]:
    """The score with each block of test rows left out. It shows how much one split can tell."""
    rows = study.rows.take(test)
    if rows.times is not None and rows.groups is None:
        blocks = rows.times.argsort(kind="stable").argsort() * _BLOCKS // len(rows)
    else:
        units = np.unique(study.rows.units[test], return_inverse=True)[1]
        blocks = np.random.default_rng(0).permutation(units.max() + 1)[units] % _BLOCKS
    return [
        study.metric.score(rows.y[rest], predictions[rest])
        for rest in (blocks != block for block in np.unique(blocks))
        if study.metric.is_defined(rows.y[rest], rows.n_classes)
    ]
