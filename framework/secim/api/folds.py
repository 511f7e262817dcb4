"""K-fold cross-validation, for the outer splits and the inner folds alike."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from secim.api.splitter import Split, refuse_leaks, scorable, with_copies_together
from secim.arrays import BoolArray, FloatArray
from secim.errors import InputError
from secim.notes import note
from secim.text import counted

if TYPE_CHECKING:
    from secim.api.metric import Metric
    from secim.data.metadata import Rows

_ROW = "distinct row"


def k_fold(
    rows: Rows, metric: Metric, count: int, repeats: int, seed: int, *, inner: bool = False
) -> list[Split]:
    """Shuffled, stratified folds; with times, windows that each train on all that came before.

    If `count` reaches the number of rows or groups, it is leave-one-out. Otherwise there are fewer
    folds, with a note, if the rows cannot fill that many. Folds too small to score are pooled.
    """
    if splits := _leave_one_out(rows, metric, count, inner):
        return _pooled_if_small(rows, metric, splits, _lacks_variety(rows, metric, splits), 30)
    return _pooled_if_small(
        rows, metric, _folds(rows, metric, count, repeats, seed, inner), False, 5
    )


def given_folds(rows: Rows, metric: Metric) -> list[Split]:
    """The splits that the user has made. If each tests one row or one group, they may be pooled."""
    assert rows.given_parts is not None
    splits, units = [Split(parts.copy()) for parts in rows.given_parts.T], rows.units
    for split in splits:
        refuse_leaks(rows, split)
    leaves_one_out = all(len(np.unique(units[split.test])) <= 1 for split in splits)
    lacks_variety = leaves_one_out and _lacks_variety(rows, metric, splits)
    return _pooled_if_small(rows, metric, splits, lacks_variety, 5)


def _lacks_variety(rows: Rows, metric: Metric, splits: list[Split]) -> bool:
    needed = max(rows.n_classes, 2) if metric.needs_variety else 2
    return any(len(np.unique(rows.y[split.test])) < needed for split in splits)


def _pooled_if_small(
    rows: Rows, metric: Metric, splits: list[Split], pooled: bool, fewest: int
) -> list[Split]:
    # R² compares errors with the spread of the test rows, which a few rows may nearly lack.
    if metric.averages_over == "spread" and rows.times is None:
        pooled |= any(len(split.test) < fewest for split in splits)
    return [replace(split, pooled=pooled) for split in splits]


def inner_folds(rows: Rows, metric: Metric, count: int, seed: int, *, pooling: bool) -> list[Split]:
    """The folds of some training rows. Without `pooling`, each can be scored by itself."""

    def split(rows: Rows) -> list[Split]:
        if rows.given_parts is not None:
            splits = given_folds(rows, metric)
            return splits if pooling else [replace(each, pooled=False) for each in splits]
        if pooling:
            return k_fold(rows, metric, count, 1, seed, inner=True)
        return _folds(rows, metric, count, 1, seed, inner=True)

    # The column that decides the outer split has no say here.
    rows = replace(rows, split_labels=None)
    return scorable(rows, metric, with_copies_together(rows, split), "inner folds")


def _in_time(rows: Rows, train: BoolArray, test: BoolArray) -> Split:
    """Train on earlier rows, except those of groups that also have later, test rows."""
    if rows.groups is not None:
        train = train & ~np.isin(rows.groups, rows.groups[test])
    return Split.of(len(rows), train, test)


def _leave_one_out(rows: Rows, metric: Metric, count: int, inner: bool) -> list[Split]:
    """A split for each row or group, if `count` reaches their number; otherwise none."""
    units = np.arange(len(rows)) if rows.groups is None else rows.units
    n_units = int(units.max()) + 1
    if rows.times is not None or not 2 <= n_units <= count:
        return []
    classes = range(rows.n_classes) if metric.needs_variety else ()
    if any(len(np.unique(units[rows.y == each])) < 2 for each in classes):
        return []
    _note_fewer(n_units, count, inner, _only(n_units, _ROW if rows.groups is None else "group"))
    return [Split.of(len(rows), units != unit, units == unit) for unit in range(n_units)]


def _folds(
    rows: Rows, metric: Metric, count: int, repeats: int, seed: int, inner: bool
) -> list[Split]:
    most, reason = min(_limits(rows, metric, inner), key=lambda limit: limit[0])
    if most < (2 if rows.times is None else 1):
        raise InputError(f"cannot make {'inner ' * inner}folds: {reason}")
    _note_fewer(most, count, inner, reason)
    if rows.times is not None:
        return _windows(rows, rows.times, min(count, most))
    # One generator for all repeats, as in scikit-learn's RepeatedStratifiedKFold.
    state = np.random.RandomState(seed)
    return [split for _ in range(repeats) for split in _shuffled(rows, min(count, most), state)]


def _limits(rows: Rows, metric: Metric, inner: bool) -> Iterator[tuple[int, str]]:
    """Each limit on the number of folds, with its reason."""
    if rows.times is not None:
        n_times = len(np.unique(rows.times))
        # The first outer window trains on two times if it can, so that it can have inner folds.
        yield n_times - (1 if inner or n_times < 3 else 2), _only(n_times, "different time")
        return
    yield len(rows), _only(len(rows), _ROW)
    if rows.groups is not None:
        yield (n_groups := len(np.unique(rows.groups))), _only(n_groups, "group")
    if rows.n_classes:
        sizes = np.unique(rows.y, return_counts=True)[1].tolist()
        yield max(sizes), f"no class has more than {counted(max(sizes), _ROW)}"
        if metric.needs_variety:
            need = f"{metric.name} needs every class in each fold"
            yield min(sizes), f"{need}, and one has only {counted(min(sizes), _ROW)}"
    elif metric.needs_variety:
        yield len(rows) // 2, f"{metric.name} needs two rows in each fold"
    else:
        yield max(len(rows) // 2, 2), "short of leave-one-out, a fold has two rows"


def _only(count: int, noun: str) -> str:
    return f"there {'is' if count == 1 else 'are'} only {counted(count, noun)}"


def _note_fewer(used: int, wanted: int, inner: bool, reason: str) -> None:
    if used < wanted:
        note(f"{used} {'inner ' * inner}folds are used instead of {wanted}: {reason}")


def _shuffled(rows: Rows, count: int, state: np.random.RandomState) -> list[Split]:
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
        pairs = shuffled.split(rows.y, rows.y, rows.groups)
        return [Split.of(len(rows), train, test) for train, test in pairs]


def _windows(rows: Rows, times: FloatArray, count: int) -> list[Split]:
    from sklearn.model_selection import TimeSeriesSplit

    # Times are split, not rows, so that rows of one time stay on one side.
    distinct, codes = np.unique(times, return_inverse=True)
    if count == 1:
        return [_in_time(rows, times < distinct[-1], times == distinct[-1])]
    return [
        _in_time(rows, np.isin(codes, past), np.isin(codes, following))
        for past, following in TimeSeriesSplit(count).split(distinct)
    ]
