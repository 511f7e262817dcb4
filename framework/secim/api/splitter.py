"""The contract of a split: the component that sets test rows aside."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from secim.api.component import Component
from secim.arrays import BoolArray, IntArray
from secim.errors import InputError
from secim.notes import note

if TYPE_CHECKING:
    from secim.api.metric import Metric
    from secim.data.metadata import Rows
    from secim.data.table import Table

MAX_SPLITS = 10_000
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
        for part, rows in [(_TRAIN, train), (_VALIDATION, validation), (_TEST, test)]:
            if parts[rows].any():
                raise InputError("a row cannot be in two parts of one split")
            parts[rows] = part
        return cls(parts)

    @property
    def train(self) -> IntArray:
        return np.flatnonzero(self.parts == _TRAIN)

    @property
    def validation(self) -> IntArray:
        return np.flatnonzero(self.parts == _VALIDATION)

    @property
    def test(self) -> IntArray:
        return np.flatnonzero(self.is_test)

    @property
    def is_test(self) -> BoolArray:
        return np.asarray(self.parts == _TEST)


class Splitter(Component):
    """Divides the rows into training and test rows, once or several times."""

    kind = "split"

    max_splits: ClassVar[int] = MAX_SPLITS
    refits: ClassVar[bool] = True
    """Whether the selection to use is made anew on all rows, or is that of the first split."""

    inner_folds: int = Field(
        5, ge=2, le=MAX_SPLITS, description="Folds of the training rows, on which wrappers score."
    )
    gap: float = Field(
        0,
        ge=0,
        description="Under `time`: leave out the training rows that are less than this before the "
        "test rows, in inner folds too. It is in the column's units, or in days for dates.",
    )

    @classmethod
    def _adapted(cls, given: Any) -> Any:
        from secim.api.given_splits import GivenSplits, are_splits

        return GivenSplits(splits=given) if are_splits(given) else given

    def for_table(self, table: Table) -> Splitter:
        """The split, once it has seen which rows there are. By default, itself."""
        return self

    @property
    def label_column(self) -> str | None:
        """The column that it reads as ``rows.split_labels``, which is then no candidate."""
        return None

    @abstractmethod
    def split(self, rows: Rows, metric: Metric, seed: int) -> Iterable[Split]:
        """The splits. Groups must stay whole and time run forward. secim keeps copies together."""

    def checked_splits(self, rows: Rows, metric: Metric, seed: int) -> list[Split]:
        """The splits that can be scored. One that parts a group or is out of order is refused."""

        def checked(rows: Rows) -> Iterable[Split]:
            for number, split in enumerate(self.split(rows, metric, seed)):
                if number == MAX_SPLITS:
                    raise InputError(f"split: there are more than the limit of {MAX_SPLITS:,}")
                refuse_leaks(rows, split)
                yield split

        return scorable(rows, metric, with_copies_together(rows, checked), "splits")


def inner_options(split: Any) -> dict[str, Any]:
    """Of a spec's split, the keys that hold whichever way the rows are split."""
    keys = Splitter.model_fields if isinstance(split, Mapping) else ()
    return {key: split[key] for key in keys if key in split}


def with_copies_together(rows: Rows, split: Callable[[Rows], Iterable[Split]]) -> list[Split]:
    """Split the rows so that each copy follows the first row like it.

    Where a group, a time or the user decides a row's part, a copy in another part is left out.
    """
    roles = rows.groups, rows.times, rows.split_labels, rows.given_parts
    if any(role is not None for role in roles):
        return [_purged(rows, each) for each in split(rows)]
    if rows.copies is None:
        return list(split(rows))
    _, firsts, sets = np.unique(rows.copies, return_index=True, return_inverse=True)
    distinct = replace(rows.take(firsts), copies=None)
    return [replace(each, parts=each.parts[sets]) for each in split(distinct)]


def _purged(rows: Rows, split: Split) -> Split:
    """Leave out training rows within the time gap, and copies that are not with their original."""
    parts = split.parts.copy()
    if rows.times is not None and rows.time_gap and (parts > _TRAIN).any():
        too_late = rows.times > rows.times[parts > _TRAIN].min() - rows.time_gap
        parts[too_late & (parts == _TRAIN)] = _UNUSED
    if rows.copies is not None:
        used = np.flatnonzero(parts)
        if rows.times is not None:
            used = used[rows.times[used].argsort(kind="stable")]
        _, earliest, sets = np.unique(rows.copies[used], return_index=True, return_inverse=True)
        parts[used[parts[used] != parts[used[earliest[sets]]]]] = _UNUSED
    return replace(split, parts=parts)


def refuse_leaks(rows: Rows, split: Split) -> None:
    """Raise `InputError` if a split parts a group, or is out of order in time."""
    if rows.groups is None and rows.times is None:
        return
    parts = {key: getattr(split, key) for key in ("train", "validation", "test")}
    for (key, earlier), (later_key, later) in combinations(parts.items(), 2):
        both = f"split: the {later_key} rows and the {key} rows"
        if rows.groups is not None and np.isin(rows.groups[later], rows.groups[earlier]).any():
            raise InputError(f"{both} share a group, which data.group forbids")
        if (
            rows.times is not None
            and len(earlier)
            and (rows.times[later] < rows.times[earlier].max()).any()
        ):
            raise InputError(f"{both} are out of order in time, which data.time forbids")


def scorable(rows: Rows, metric: Metric, splits: list[Split], noun: str) -> list[Split]:
    """Leave out, with a note, the splits that lack a side or on which the metric is undefined."""

    def is_defined(split: Split) -> bool:
        scored = filter(len, (split.validation, split.test))
        return split.pooled or all(
            metric.is_defined(rows.y[each], rows.n_classes) for each in scored
        )

    if not splits:
        raise InputError(f"there are no {noun} to score")
    filled = [split for split in splits if len(split.train) and len(split.test)]
    kept = list(filter(is_defined, filled))
    if len(filled) == len(splits):
        lack = "a class" if rows.n_classes else "two different target values"
        cause = f"their test rows lack {lack}, so {metric.name} is undefined"
    elif rows.groups is not None and rows.times is not None:
        cause = (
            "keeping groups whole and time in order leaves one side of them with no rows. "
            "To predict later rows of the same groups, set time alone"
        )
    else:
        cause = "one side of them has no rows, once copies and the time gap are left out"
    if not kept:
        raise InputError(f"none of the {noun} can be scored: {cause}")
    if len(kept) < len(splits):
        note(f"{len(splits) - len(kept)} of {len(splits)} {noun} are left out: {cause}")
    return kept
