"""A table as numbers, with nothing yet learned from it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from secim.arrays import BoolArray, FloatArray
from secim.data.constraints import Constraints
from secim.data.kinds import Kind
from secim.data.metadata import Rows
from secim.data.one_hot import MAX_INDICATORS
from secim.data.positions import positions_of
from secim.errors import InputError


@dataclass(frozen=True, eq=False)
class Features:
    """Candidate columns as one matrix, each encoded as a `Column`.

    The codes only name the levels: each split numbers them anew, from its own training rows.
    """

    values: FloatArray
    columns: tuple[str, ...]
    kinds: tuple[Kind, ...]
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The label of each code of the categorical and ordinal columns."""
    origins: Mapping[str, int] = field(default_factory=dict)
    """What has been taken off each column of huge integers."""
    categories: frozenset[str] = frozenset()
    """The columns that came with a categorical type."""
    na_values: tuple[str, ...] = ()
    """What the user has declared to stand for a missing cell."""
    has_missing: BoolArray = field(init=False)

    @cached_property
    def has_labels(self) -> BoolArray:
        """Which columns are categorical or ordinal."""
        return np.array([name in self.labels for name in self.columns], dtype=np.bool_)

    @property
    def bytes_as_numbers(self) -> int:
        """The size of the matrix once its categorical columns are indicators."""
        extra = sum(min(len(each), MAX_INDICATORS) for each in self.labels.values())
        return self.values.nbytes + 8 * len(self.values) * extra

    def subset(self, columns: Sequence[str]) -> list[int] | None:
        """The positions of some columns, by name; None if they are all the columns, in order."""
        return None if columns == self.columns else list(positions_of(columns, self.columns))

    def __post_init__(self) -> None:
        with np.errstate(all="ignore"):
            totals = np.ones(len(self.values)) @ self.values
        # One quick pass finds the few columns that can hold a missing cell or an infinity.
        has_missing = ~np.isfinite(totals)
        for position in np.flatnonzero(has_missing):
            require_finite(self.values[:, position], self.columns[position])
        object.__setattr__(self, "has_missing", has_missing)


@dataclass(frozen=True, eq=False)
class Table:
    """Everything that a study knows about its rows."""

    features: Features
    rows: Rows
    kept: BoolArray
    """Which rows of the source are here: those that have a target, and no weight of 0."""
    constraints: Constraints | None = None

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def y(self) -> NDArray[Any]:
        return self.rows.y

    @property
    def classes(self) -> tuple[str, ...]:
        return self.rows.target.classes


def require_finite(values: NDArray[Any], name: str) -> None:
    """Refuse a column with an infinity, naming the first."""
    if len(rows := np.flatnonzero(np.isinf(values))):
        raise InputError(
            f"column {name!r} holds {values[rows[0]]} in data row {rows[0] + 1}. "
            "Replace it with a number, or leave the cell empty"
        )
