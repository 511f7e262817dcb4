"""Scoring a selection: the only place where test rows are read."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from secim.arrays import FloatArray, IntArray
from secim.errors import SecimError
from secim.experiment.splitting import Split
from secim.experiment.study import Study
from secim.results.outcome import Scores
from secim.running.plan import Plan

_BLOCKS = 30


def evaluate(plan: Plan, split: Split, columns: Sequence[str], seed: int) -> Scores:
    """Fit the study's model on some columns of the training rows, and score it."""
    study, test = plan.study, split.test
    metric = study.metric
    features = study.table.features
    subset = None if columns == features.columns else features.positions(columns)
    train, X_test = study.train_and_test(seed, split.train, test, subset)
    predictor = train.fit()
    predictions = np.asarray(predictor.predict(X_test))
    expected = (len(test), max(study.n_classes, 1))
    if predictions.shape != expected:
        raise SecimError(
            f"model {study.model.name!r} predicted {predictions.shape}, not {expected}"
        )
    score = metric.score(study.y[test], predictions)
    if np.isnan(predictions).any() or not math.isfinite(score):
        raise SecimError(f"model {study.model.name!r} made predictions that cannot be scored")
    scorable = metric.is_defined(train.y, study.n_classes)
    return Scores(
        train=metric.score(train.y, predictor.predict(train.X)) if scorable else None,
        test=score,
        chance=metric.by_chance(study.y[test], predictions) if metric.rewards_guessing else None,
        jackknife=[] if plan.splits[1:] else _jackknife(study, test, predictions),
    )


def _jackknife(study: Study, test: IntArray, predictions: FloatArray) -> list[float]:
    """The score with each block of test rows left out. It shows how much one split can tell."""
    if study.groups is not None:
        blocks = np.unique(study.groups[test], return_inverse=True)[1] % _BLOCKS
    elif study.times is not None:
        blocks = study.times[test].argsort(kind="stable").argsort() * _BLOCKS // len(test)
    else:
        blocks = np.random.default_rng(0).permutation(len(test)) % _BLOCKS
    y = study.y[test]
    return [
        study.metric.score(y[rest], predictions[rest])
        for rest in (blocks != block for block in np.unique(blocks))
        if study.metric.is_defined(y[rest], study.n_classes)
    ]
