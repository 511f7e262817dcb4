"""What goes with the rows of a table, and what goes with its columns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from secim.arrays import FloatArray, IntArray, ReadOnly
from secim.data.constraints import Constraints
from secim.data.kinds import Kind, Label, Task, Transform

_LARGEST_LOG = 290
"""Of a prediction, so that its error can be squared."""


@dataclass(frozen=True, eq=False)
class Target(ReadOnly):
    """What is to be predicted."""

    values: NDArray[Any]
    """Class positions (int64), or numbers (float64)."""
    classes: tuple[str, ...] = ()
    """The label of each class position: sorted, but with a chosen positive one last."""
    labels: tuple[Label, ...] = ()
    """The same classes as the user's own values, such as numbers or booleans."""
    transform: Transform | None = None
    """What has been done to numbers. Selectors and models learn from the result."""

    @property
    def task(self) -> Task:
        """What it holds."""
        if not self.classes:
            return Task.REGRESSION
        return Task.BINARY if len(self.classes) <= 2 else Task.MULTICLASS

    @property
    def described(self) -> str:
        """How it was understood, in words."""
        if len(self.classes) == 2:
            return f"2 classes, {self.classes[1]!r} positive"
        if self.classes:
            return f"{len(self.classes):,} classes"
        return f"regression of its {self.transform}" if self.transform else "regression"

    def restored(self, values: NDArray[Any]) -> NDArray[Any]:
        """Values or predictions in the target's own units."""
        if self.transform is None:
            return values
        inverse = np.exp if self.transform == "log" else np.expm1
        return np.asarray(inverse(np.minimum(values, _LARGEST_LOG)))

    def take(self, rows: IntArray) -> Target:
        """The target of the rows at these positions. It keeps all its classes."""
        return Target(self.values[rows], self.classes, self.labels, self.transform)


@dataclass(frozen=True, eq=False)
class Rows(ReadOnly):
    """All that is known of some rows, apart from their candidate columns.

    Each array has an element for each row. A role that the study does not use is None.
    """

    target: Target
    positions: IntArray
    """Each row's position in the table."""
    groups: IntArray | None = None
    times: FloatArray | None = None
    copies: IntArray | None = None
    """Rows with the same number are copies of each other."""
    split_labels: NDArray[np.str_] | None = None
    """Each row's value in the column that the split reads; empty if it is missing."""
    time_gap: float = 0.0
    """How long before a test row every training row must be."""
    weights: FloatArray | None = None
    """How much each row counts. All are above 0."""
    given_parts: NDArray[np.int8] | None = None
    """Shape (rows, splits): each row's part in splits that the user has made."""

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def y(self) -> NDArray[Any]:
        """The target's values."""
        return self.target.values

    @property
    def n_classes(self) -> int:
        """How many classes the table has; 0 for regression."""
        return len(self.target.classes)

    @property
    def total_weight(self) -> float:
        """The sum of the weights, or else the number of rows."""
        return len(self) if self.weights is None else float(self.weights.sum())

    @property
    def design_effect(self) -> float:
        """How many times fewer rows of equal weight would tell as much (Kish, 1965)."""
        if self.weights is None:
            return 1.0
        return float(np.square(self.weights / self.weights.mean()).mean())

    @property
    def units(self) -> IntArray:
        """For each row, the number from 0 of its group, or else of its copies, or else its own."""
        numbers = self.copies if self.groups is None else self.groups
        if numbers is None:
            return np.arange(len(self))
        return np.unique(numbers, return_inverse=True)[1]

    def one_of_each_unit(self) -> IntArray | None:
        """The first row of each unit, if the rows of each have a single target value."""
        _, firsts, units = np.unique(self.units, return_index=True, return_inverse=True)
        return firsts if (self.y == self.y[firsts][units]).all() else None

    def sample(self, n_rows: int, seed: int) -> IntArray:
        """The places of about this many random rows, or of all. A rare class keeps its rows."""
        chances = np.full(len(self), n_rows / len(self))
        if self.n_classes:
            chances = np.maximum(chances, n_rows / 4 / self.n_classes / np.bincount(self.y)[self.y])
        return np.flatnonzero(np.random.default_rng(seed).random(len(self)) < chances)

    def take(self, rows: IntArray) -> Rows:
        """The rows at these positions."""
        fields: dict[str, Any] = {
            key: each[rows] if isinstance(each, np.ndarray) else each
            for key, each in vars(self).items()
        }
        fields["target"] = self.target.take(rows)
        return Rows(**fields)


@dataclass(frozen=True, eq=False)
class Columns(ReadOnly):
    """All that is known of some encoded columns, apart from their values."""

    names: tuple[str, ...]
    kinds: tuple[Kind, ...]
    levels: IntArray
    """How many codes each categorical column has; 0 for the other columns."""
    sources: tuple[str, ...]
    """For an indicator, the name of the column that it belongs to; otherwise the column's own."""
    constraints: Constraints | None = None
    labels: Mapping[str, Sequence[str | None]] = field(default_factory=dict)
    """By name, the label of each code of a categorical or an ordinal column. None is missing."""
    categories: frozenset[str] = frozenset()
    """The names of the categorical columns that came with a categorical type, and not as text."""

    def take(self, positions: Sequence[int]) -> Columns:
        """The columns at these positions, in this order."""
        names = tuple(map(self.names.__getitem__, positions))
        are_own = self.sources is self.names
        return replace(
            self,
            names=names,
            kinds=tuple(map(self.kinds.__getitem__, positions)),
            levels=self.levels[np.array(positions, dtype=np.int64)],
            sources=names if are_own else tuple(map(self.sources.__getitem__, positions)),
            constraints=self.constraints and self.constraints.take(positions),
        )
