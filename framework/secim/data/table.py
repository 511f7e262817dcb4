"""A table as numbers, with nothing yet learned from it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from secim.arrays import BoolArray, FloatArray, IntArray
from secim.data.kinds import Kind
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
    plain: BoolArray = field(init=False)
    """Which columns need no preparation: those that hold numbers and have no gap."""

    @property
    def bytes_as_numbers(self) -> int:
        """The size of the matrix once its categorical columns are indicators."""
        categorical = [place for place, kind in enumerate(self.kinds) if kind is Kind.CATEGORICAL]
        levels = [np.nanmax(self.values[:, place], initial=0) + 1 for place in categorical]
        extra = sum(min(int(count), MAX_INDICATORS) for count in levels)
        return self.values.nbytes + 8 * len(self.values) * extra

    def positions(self, columns: Sequence[str]) -> list[int]:
        """The positions of some columns, by name."""
        return list(positions_of(columns, self.columns))

    def __post_init__(self) -> None:
        with np.errstate(all="ignore"):
            totals = np.ones(len(self.values)) @ self.values
        # One quick pass finds the few columns that can hold a gap or an infinity.
        whole = np.isfinite(totals)
        for position in np.flatnonzero(~whole):
            require_finite(self.values[:, position], self.columns[position])
        if Kind.CATEGORICAL in self.kinds:
            whole &= [kind is not Kind.CATEGORICAL for kind in self.kinds]
        object.__setattr__(self, "plain", whole)


@dataclass(frozen=True, eq=False)
class Table:
    """Everything that a study knows about its rows."""

    features: Features
    y: NDArray[Any]
    """Class positions (int64), or the target's values (float64)."""
    classes: tuple[str, ...]
    """The sorted class labels, with a chosen positive one last. Empty in regression."""
    kept: BoolArray
    """Which rows of the source are here: those that have a target."""
    groups: IntArray | None = None
    times: FloatArray | None = None

    def __len__(self) -> int:
        return len(self.y)

    @property
    def target_described(self) -> str:
        """How the target was understood."""
        if len(self.classes) == 2:
            return f"2 classes, {self.classes[1]!r} positive"
        return f"{len(self.classes):,} classes" if self.classes else "regression"


def require_finite(values: NDArray[Any], name: str) -> None:
    """Refuse a column with an infinity, naming the first."""
    if len(rows := np.flatnonzero(np.isinf(values))):
        raise InputError(
            f"column {name!r} holds {values[rows[0]]} in data row {rows[0] + 1}. "
            "Replace it with a number, or leave the cell empty"
        )
