"""Dividing rows so that groups and copies stay together and time runs forward, at every level."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from secim.arrays import BoolArray, FloatArray, IntArray
from secim.errors import InputError
from secim.notes import note
from secim.text import counted

if TYPE_CHECKING:
    from secim.api.metric import Metric

_UNUSED, _TRAIN, _VALIDATION, _TEST = range(4)


@dataclass(frozen=True, eq=False)
class Split:
    """The part that each row plays, in one byte a row."""

    parts: NDArray[np.int8]
    pooled: bool = False
    """Whether its predictions are scored together with the other splits', as in leave-one-out."""

    @classmethod
    def of(cls, n_rows: int, train: Any, test: Any, validation: Any = slice(0)) -> Split:
        """Make a split from row positions or masks."""
        parts = np.full(n_rows, _UNUSED, dtype=np.int8)
        parts[train], parts[validation], parts[test] = _TRAIN, _VALIDATION, _TEST
        return cls(parts)

    @property
    def train(self) -> IntArray:
        return np.flatnonzero(self.parts == _TRAIN)

    @property
    def validation(self) -> IntArray:
        return np.flatnonzero(self.parts == _VALIDATION)

    @property
    def test(self) -> IntArray:
        return np.flatnonzero(self.parts == _TEST)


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
    def copies(self) -> IntArray | None: ...
    @property
    def metric(self) -> Metric: ...


@dataclass(frozen=True, eq=False)
class _DistinctRows:
    y: NDArray[Any]
    n_classes: int
    metric: Metric
    groups: None = None
    times: None = None
    copies: None = None


def units_of(rows: Rows) -> IntArray:
    """For each row, the number from 0 of its group, or else of its set of copies, or its own."""
    labels = rows.copies if rows.groups is None else rows.groups
    return np.arange(len(rows.y)) if labels is None else np.unique(labels, return_inverse=True)[1]


def is_uniform(units: IntArray, y: NDArray[Any]) -> bool:
    """Whether the rows of each unit, numbered from 0, have a single target value."""
    return bool((y == y[np.unique(units, return_index=True)[1]][units]).all())


def cross_validation(
    rows: Rows, count: int, repeats: int, seed: int, inner: bool = False
) -> list[Split]:
    """`folds`, or leave-one-out if `count` reaches it; pooled if one is too small to score."""
    splits = _leave_one_out(rows, count, inner)
    # R² compares errors with the spread of the test rows, which a few rows may nearly lack.
    fewest = (30 if splits else 5) if rows.metric.averages_over == "spread" else 0
    needed = max(rows.n_classes, 2) if rows.metric.needs_variety else 2
    pooled = any(len(np.unique(rows.y[split.test])) < needed for split in splits)
    splits = splits or folds(rows, count, repeats, seed, inner)
    pooled |= rows.times is None and any(len(split.test) < fewest for split in splits)
    return [replace(split, pooled=pooled) for split in splits]


def _leave_one_out(rows: Rows, count: int, inner: bool) -> list[Split]:
    """A split for each row, set of copies or group, if `count` reaches their number; else none."""
    units = units_of(rows)
    n_units = int(units.max()) + 1
    if rows.times is not None or not 2 <= n_units <= count:
        return []
    classes = range(rows.n_classes) if rows.metric.needs_variety else ()
    if any(len(np.unique(units[rows.y == each])) < 2 for each in classes):
        return []
    if n_units < count:
        noun = "group" if rows.groups is not None else _row_noun(rows)
        note(f"{n_units} {_which(inner)} are used instead of {count}: {_only(n_units, noun)}")
    splits = [Split.of(len(units), units != unit, units == unit) for unit in range(n_units)]
    splits = [without_parted_copies(rows, split) for split in splits]
    return [split for split in splits if len(split.train) and len(split.test)]


def folds(rows: Rows, count: int, repeats: int, seed: int, inner: bool = False) -> list[Split]:
    """Shuffled, stratified folds; with times, windows that each train on all that came before.

    There are fewer than `count` if the rows cannot fill that many, and a fold on which the metric
    is undefined is left out. Both are noted.
    """
    which, noun = _which(inner), _row_noun(rows)

    def deal(rows: Rows) -> list[Split]:
        most, reason = _most_folds(rows, inner, noun)
        if most < (2 if rows.times is None else 1):
            raise InputError(f"cannot make {which}: {reason}")
        if most < count:
            note(f"{most} {which} are used instead of {count}: {reason}")
        if rows.times is not None:
            return _windows(rows, rows.times, min(count, most))
        # One generator for all repeats, as in scikit-learn's RepeatedStratifiedKFold.
        state = np.random.RandomState(seed)
        return [split for _ in range(repeats) for split in _shuffled(rows, min(count, most), state)]

    return _scorable(rows, _with_copies_together(rows, deal), which)


def holdout(rows: Rows, test_share: float, seed: int) -> Split:
    """One stratified split; with groups, a share of the groups; with times, the latest rows."""
    splits = _with_copies_together(rows, lambda rows: [_held_out(rows, test_share, seed)])
    return _scorable(rows, splits, "splits")[0]


def without_parted_copies(rows: Rows, split: Split) -> Split:
    """Leave out each copy that plays another part than the earliest row like it."""
    if rows.copies is None:
        return split
    used = np.flatnonzero(split.parts != _UNUSED)
    if rows.times is not None:
        used = used[rows.times[used].argsort(kind="stable")]
    _, earliest, sets = np.unique(rows.copies[used], return_index=True, return_inverse=True)
    parts = split.parts.copy()
    parts[used[parts[used] != parts[used[earliest[sets]]]]] = _UNUSED
    return Split(parts)


def _with_copies_together(rows: Rows, deal: Callable[[Rows], list[Split]]) -> list[Split]:
    """Each copy follows the first row like it, unless its group or its time decides its part."""
    if rows.copies is None or rows.groups is not None or rows.times is not None:
        return [without_parted_copies(rows, split) for split in deal(rows)]
    _, firsts, sets = np.unique(rows.copies, return_index=True, return_inverse=True)
    distinct = _DistinctRows(rows.y[firsts], rows.n_classes, rows.metric)
    return [Split(split.parts[sets]) for split in deal(distinct)]


def _held_out(rows: Rows, test_share: float, seed: int) -> Split:
    from sklearn import model_selection

    if rows.times is not None:
        late = rows.times >= np.quantile(rows.times, 1 - test_share, method="higher")
        return _purged(rows, ~late, late)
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
    return Split.of(len(rows.y), train, test)


def _which(inner: bool) -> str:
    return "inner folds" if inner else "folds"


def _row_noun(rows: Rows) -> str:
    return "row" if rows.copies is None else "different row"


def _class_sizes(rows: Rows) -> list[int]:
    return [size for size in np.bincount(rows.y).tolist() if size]


def _most_folds(rows: Rows, inner: bool, noun: str) -> tuple[int, str]:
    """The most folds that these rows can fill, and why."""
    limits = [(len(rows.y), _only(len(rows.y), noun))]
    if rows.times is not None:
        moments = len(np.unique(rows.times))
        # The first outer window trains on two times if it can, so that it can have inner folds.
        return moments - (1 if inner or moments < 3 else 2), _only(moments, "different time")
    if rows.groups is not None:
        groups = len(np.unique(rows.groups))
        limits.append((groups, _only(groups, "group")))
    if rows.n_classes:
        rarest, commonest = min(_class_sizes(rows)), max(_class_sizes(rows))
        limits.append((commonest, f"no class has more than {counted(commonest, noun)}"))
        if rows.metric.needs_variety:
            need = f"{rows.metric.name} needs every class in each fold"
            limits.append((rarest, f"{need}, and one has only {counted(rarest, noun)}"))
    elif rows.metric.needs_variety:
        limits.append((len(rows.y) // 2, f"{rows.metric.name} needs two rows in each fold"))
    else:
        limits.append((max(len(rows.y) // 2, 2), "short of leave-one-out, a fold has two rows"))
    return min(limits, key=lambda limit: limit[0])


def _only(count: int, noun: str) -> str:
    return f"there {'is' if count == 1 else 'are'} only {counted(count, noun)}"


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
        return [Split.of(len(rows.y), train, test) for train, test in pairs]


def _windows(rows: Rows, times: FloatArray, count: int) -> list[Split]:
    from sklearn.model_selection import TimeSeriesSplit

    # Moments are split, not rows, so that rows of one moment stay on one side.
    moments, moment = np.unique(times, return_inverse=True)
    if count == 1:
        return [_purged(rows, times < moments[-1], times == moments[-1])]
    return [
        _purged(rows, np.isin(moment, past), np.isin(moment, following))
        for past, following in TimeSeriesSplit(count).split(moments)
    ]


def _purged(rows: Rows, train: BoolArray, test: BoolArray) -> Split:
    """Take out of the training rows the groups that go on into the test rows."""
    if rows.groups is not None:
        train = train & ~np.isin(rows.groups, rows.groups[test])
    return Split.of(len(rows.y), train, test)


def _scorable(rows: Rows, splits: list[Split], which: str) -> list[Split]:
    filled = [split for split in splits if len(split.train) and len(split.test)]
    kept = [each for each in filled if rows.metric.is_defined(rows.y[each.test], rows.n_classes)]
    if len(kept) < len(splits):
        if len(filled) < len(splits) and rows.copies is not None:
            cause = "one side of them has no rows, once copies of the other side's are left out"
        elif len(filled) < len(splits):
            cause = (
                "keeping groups whole and time in order leaves one side of them with no rows. "
                "To predict later rows of the same groups, set time alone"
            )
        else:
            lack = "a class" if rows.n_classes else "two different target values"
            cause = f"their test rows lack {lack}, so {rows.metric.name} is undefined"
        if not kept:
            raise InputError(f"none of the {which} can be scored: {cause}")
        note(f"{len(splits) - len(kept)} of {len(splits)} {which} are left out: {cause}")
    return kept
