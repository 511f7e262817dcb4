"""Dividing rows so that groups stay whole and time runs forward, at every level of a study."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from secim.arrays import FloatArray, IntArray
from secim.errors import InputError
from secim.notes import note

if TYPE_CHECKING:
    from secim.experiment.metrics import Metric

Pair: TypeAlias = tuple[IntArray, IntArray]
"""Positions of the rows to learn from, and of the rows to score on."""


class Rows(Protocol):
    """What a splitter may know about the rows."""

    @property
    def y(self) -> NDArray[Any]: ...
    @property
    def n_classes(self) -> int: ...
    @property
    def groups(self) -> IntArray | None: ...
    @property
    def times(self) -> FloatArray | None: ...
    @property
    def metric(self) -> Metric: ...


def folds(rows: Rows, count: int, repeats: int, seed: int, inner: bool = False) -> list[Pair]:
    """Shuffled, stratified folds; with times, windows that each train on all that came before.

    There are fewer than `count` if the rows cannot fill that many, and a fold on which the metric
    is undefined is left out. Both are noted.
    """
    which = "inner folds" if inner else "folds"
    most, reason = _most_folds(rows)
    if most < 2:
        raise InputError(f"cannot make {which}: {reason}")
    if most < count:
        note(f"{most} {which} are used instead of {count}: {reason}")
        count = most
    if rows.times is not None:
        return _scorable(rows, _windows(rows, rows.times, count), which)
    # One generator for all repeats, as in scikit-learn's RepeatedStratifiedKFold.
    state = np.random.RandomState(seed)
    return _scorable(
        rows, [p for _ in range(repeats) for p in _shuffled(rows, count, state)], which
    )


def holdout(rows: Rows, test_share: float, seed: int) -> Pair:
    """One stratified split; with groups, a share of the groups; with times, the latest rows."""
    from sklearn import model_selection

    if rows.times is not None:
        start = np.quantile(rows.times, 1 - test_share, method="higher")
        pair = _purged(
            rows, np.flatnonzero(rows.times < start), np.flatnonzero(rows.times >= start)
        )
    else:
        if rows.groups is not None:
            splitter = model_selection.GroupShuffleSplit
        elif rows.n_classes and min(_class_sizes(rows)) > 1:
            splitter = model_selection.StratifiedShuffleSplit
        else:
            splitter = model_selection.ShuffleSplit
        try:
            once = splitter(1, test_size=test_share, random_state=seed)
            train, test = next(once.split(rows.y, rows.y, rows.groups))
        except ValueError as error:
            raise InputError(f"too few rows to hold out {test_share:.0%}: {error}") from None
        pair = np.sort(train), np.sort(test)
    return _scorable(rows, [pair], "splits")[0]


def _class_sizes(rows: Rows) -> list[int]:
    return [size for size in np.bincount(rows.y).tolist() if size]


def _most_folds(rows: Rows) -> tuple[int, str]:
    """The most folds that these rows can fill, and why."""
    limits = [(len(rows.y), f"there are only {len(rows.y)} rows")]
    if rows.times is not None:
        moments = len(np.unique(rows.times))
        return moments - 1, f"there are only {moments} different times"
    if rows.groups is not None:
        groups = len(np.unique(rows.groups))
        limits.append((groups, f"there are only {groups} groups"))
    if rows.n_classes:
        rarest, commonest = min(_class_sizes(rows)), max(_class_sizes(rows))
        limits.append((commonest, f"no class has more than {commonest} rows"))
        if rows.metric.needs_variety:
            need = f"{rows.metric.name} needs every class in each fold"
            limits.append((rarest, f"{need}, and one has only {rarest} rows"))
    elif rows.metric.needs_variety:
        limits.append((len(rows.y) // 2, f"{rows.metric.name} needs two rows in each fold"))
    return min(limits)


def _shuffled(rows: Rows, count: int, state: np.random.RandomState) -> list[Pair]:
    from sklearn import model_selection

    if rows.groups is None:
        splitter = model_selection.StratifiedKFold if rows.n_classes else model_selection.KFold
    else:
        stratified = model_selection.StratifiedGroupKFold
        splitter = stratified if rows.n_classes else model_selection.GroupKFold
    with warnings.catch_warnings():
        # A rare class has its own note, which says what it means for the study.
        warnings.filterwarnings("ignore", "The least populated class")
        shuffled = splitter(count, shuffle=True, random_state=state)
        return list(shuffled.split(rows.y, rows.y, rows.groups))


def _windows(rows: Rows, times: FloatArray, count: int) -> list[Pair]:
    from sklearn.model_selection import TimeSeriesSplit

    # Moments are split, not rows, so that rows of one moment stay on one side.
    moments, moment = np.unique(times, return_inverse=True)
    return [
        _purged(rows, np.flatnonzero(np.isin(moment, past)), np.flatnonzero(np.isin(moment, next_)))
        for past, next_ in TimeSeriesSplit(count).split(moments)
    ]


def _purged(rows: Rows, train: IntArray, test: IntArray) -> Pair:
    """Take out of the training rows the groups that go on into the test rows."""
    if rows.groups is None:
        return train, test
    return train[~np.isin(rows.groups[train], rows.groups[test])], test


def _scorable(rows: Rows, pairs: list[Pair], which: str) -> list[Pair]:
    filled = [(train, test) for train, test in pairs if len(train) and len(test)]
    kept = [pair for pair in filled if rows.metric.is_defined(rows.y[pair[1]], rows.n_classes)]
    if len(kept) < len(pairs):
        if len(filled) < len(pairs):
            cause = "keeping groups whole and time in order leaves one side of them with no rows"
        else:
            lack = "a class" if rows.n_classes else "two different target values"
            cause = f"their test rows lack {lack}, so {rows.metric.name} is undefined"
        if not kept:
            raise InputError(f"none of the {which} can be scored: {cause}")
        note(f"{len(pairs) - len(kept)} of {len(pairs)} {which} are left out: {cause}")
    return kept
