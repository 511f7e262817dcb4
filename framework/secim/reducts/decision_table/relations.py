"""Relations under which rows can match without being equal: neighbourhood and dominance.

Neighbourhood rough sets are those of Hu, Yu, Liu and Wu (2008), under the maximum norm. Dominance
is that of Greco, Matarazzo and Słowiński (2001).
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from secim.arrays import Codes, FloatArray, IntArray
from secim.data.column import Column, code_slots
from secim.data.kinds import Kind, Label
from secim.data.new_rows import respelled
from secim.data.positions import by_column, matching_columns
from secim.data.table import require_finite
from secim.errors import InputError, join_names
from secim.notes import note
from secim.reducts.decision_table.cells import Cells
from secim.text import column_names, label_of

_ROUNDING = 1e-12
"""So that 0.2 and 0.3 are neighbours at a radius of 0.1."""


class Relation(NamedTuple):
    """Two cells match if the later row's number, less the earlier row's, is within the bounds.

    The later row has the higher class. NaN, as a number or a bound, matches nothing by this rule.
    """

    numbers: FloatArray
    """Shape (rows, columns)."""
    lowest: FloatArray
    highest: FloatArray

    @classmethod
    def none(cls) -> Relation:
        """Cells match only if they are equal."""
        return cls(np.empty((0, 0)), np.empty(0), np.empty(0))

    def take(self, rows: IntArray | Codes) -> Relation:
        """The same relation among some rows."""
        return self._replace(numbers=self.numbers[rows])

    def select(self, columns: Sequence[int]) -> Relation:
        """The same relation on some columns."""
        return Relation(*(each.take(np.array(columns, np.int64), axis=-1) for each in self))


def relation_of(cells: Cells) -> Relation | None:
    """The relation that the options ask for, if any."""
    options = cells.options
    if options.relation is None:
        return None
    descending = matching_columns(options.descending, _names(cells), "descending")
    orders = _orders(cells)
    numbers = np.empty((len(cells.rows), len(cells.columns)))
    for place, name in enumerate(cells.columns):
        column = Column.of(cells.columns[name], name, name in options.categorical)
        require_finite(column.values, name)
        if options.dominance:
            numbers[:, place] = _ranks(column, cells, orders.get(name, ()), name in descending)
        else:
            numbers[:, place] = _scaled(column)
    is_compared = ~np.isnan(numbers).all(axis=0)
    if options.dominance and not is_compared.all():
        note(
            f"{column_names(np.compress(~is_compared, list(cells.columns)).tolist())}: the levels "
            "have no order, so each is as good only as itself. The order option gives one"
        )
    highest = np.where(is_compared, (options.neighbourhood or 0) + _ROUNDING, np.nan)
    if options.dominance:
        return Relation(numbers, -np.inf * highest, 0 * highest)
    return Relation(numbers, -highest, highest)


def ordered_classes(cells: Cells) -> Codes:
    """Each row's class, numbered from the worst."""
    assert cells.target is not None
    target = Column.of(cells.target.cells, cells.target.name)
    descending = matching_columns(cells.options.descending, _names(cells), "descending")
    order = _orders(cells).get(target.name, ())
    ranks = _ranks(target, cells, order, target.name in descending)[cells.rows]
    if np.isnan(ranks).any():
        raise InputError(
            f"dominance needs classes in order, but {target.name!r} holds "
            f"{join_names(map(repr, target.labels()), 8)}. List them from the worst, with the "
            "order option"
        )
    return np.asarray(np.unique(ranks, return_inverse=True)[1], dtype=np.int32)


def _names(cells: Cells) -> list[str]:
    return [*cells.columns, *([cells.target.name] if cells.target else [])]


def _orders(cells: Cells) -> Mapping[str, tuple[Label, ...]]:
    return by_column(cells.options.order.items(), _names(cells), "order")


def _scaled(column: Column) -> FloatArray | float:
    """From 0 at its least to 1 at its greatest; NaN for levels."""
    if column.kind in (Kind.CATEGORICAL, Kind.BOOLEAN):
        return np.nan
    halves = column.values.astype(np.float64) / 2  # A whole range could overflow.
    above = halves - np.fmin.reduce(halves)
    return np.asarray(above / (np.fmax.reduce(above) or 1))


def _ranks(column: Column, cells: Cells, order: Sequence[Label], is_descending: bool) -> FloatArray:
    """Numbers that are greater for a better cell; NaN for levels that have no order."""
    ranks, name, is_level = (
        column.values.astype(np.float64),
        column.name,
        column.kind is Kind.CATEGORICAL,
    )
    if is_level:
        ranks[:] = np.nan
    if order:
        levels = Column.of(column.cells, name, categorical=True)
        labels, known = levels.labels(), list(map(label_of, order))
        labels = respelled(labels, known)
        if not (strangers := [label for label in labels if label not in known]):
            ranks = np.array([*map(known.index, labels), np.nan])[code_slots(levels.values)]
        # An order for many columns passes over the numbers that it does not list.
        elif name in cells.options.order or (is_level and name not in cells.options.categorical):
            raise InputError(
                f"order: column {name!r} holds {join_names(map(repr, strangers), 5)}, which is "
                f"not among {join_names(map(repr, known), 10)}. Give it an order of its own, or "
                "list it as categorical"
            )
    return -ranks if is_descending else ranks
