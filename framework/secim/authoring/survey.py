"""A first look at a table: what its columns are probably for."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from secim.arrays import FloatArray
from secim.data.build import assemble
from secim.data.diagnostics.identifiers import groupings, id_like
from secim.data.kinds import Kind, TaskName, Transform
from secim.data.positions import matching_columns
from secim.data.table import Features, Table
from secim.errors import InputError, require_columns

_SKEWED = 1.0
_PRECHECK_ROWS = 100


@dataclass(frozen=True, eq=False)
class Survey:
    """A table, with guesses at the roles of its columns."""

    table: Table
    ids: list[str]
    nested: list[str]
    """Columns whose cells are lists or records, which no selector can use."""
    group: str | None
    """The column that plainly ties several rows to one person or thing."""
    possible_groups: list[str]
    """If there is none, the columns that may, the likeliest first."""
    dates: list[str]
    dummies: dict[str, list[str]]
    """By their shared prefix, names or a pattern of 0/1 columns of which no row has two."""

    @property
    def suited_transform(self) -> Transform | None:
        """The logarithm, if the target has a long upper tail that it would mostly remove."""
        y = self.table.y
        if self.table.classes or y.min() < 0:
            return None
        before, after = _skewness(y), _skewness(np.log(y) if y.min() > 0 else np.log1p(y))
        is_skewed = before > _SKEWED and abs(after) < before / 2
        return ("log" if y.min() > 0 else "log1p") if is_skewed else None

    @classmethod
    def of(
        cls, frame: pl.DataFrame, target: str, task: TaskName | None, categorical: Sequence[str]
    ) -> Survey:
        """Look at the columns beside the target. Refuse a table with nothing to learn from."""
        require_columns("--target", [target], frame.columns)
        others = [column for column in frame.get_columns() if column.name != target]
        plain = [column for column in others if not column.dtype.is_nested()]
        if not plain:
            raise InputError(f"there is no column to select from beside the target {target!r}")
        table = assemble(pl.DataFrame(plain), frame[target], task=task, categorical=categorical)
        if (table.y == table.y[0]).all():
            raise InputError(f"every row has the same {target!r}. Name another with --target")
        features = table.features
        groups = groupings(features, features) if plain[1:] else []
        group = groups[0].column if groups and groups[0].is_certain else None
        ids = [name for name in id_like(features) if name != group]
        ids = ids if len(ids) + bool(group) < len(plain) else []
        kinds = zip(features.columns, features.kinds, strict=True)
        return cls(
            table,
            ids,
            nested=[column.name for column in others if column.dtype.is_nested()],
            group=group,
            possible_groups=[
                each.column for each in groups if not group and each.column not in ids
            ],
            dates=[name for name, kind in kinds if kind is Kind.DATE],
            dummies=_dummies(features),
        )


def _skewness(values: FloatArray) -> float:
    deviations = (scaled := values / np.abs(values).max()) - scaled.mean()
    return float((deviations**3).mean() / deviations.var() ** 1.5)


def _dummies(features: Features) -> dict[str, list[str]]:
    """`pandas.get_dummies` and its like put a column's name and a mark before each level."""
    head = features.values[:_PRECHECK_ROWS]
    by_prefix = defaultdict(list)
    for position in np.flatnonzero(((head == 0) | (head == 1)).all(axis=0)).tolist():
        name = features.columns[position]
        for mark in re.finditer(r"(?<=.)[_.=:](?=.)", name):
            by_prefix[name[: mark.end()]].append(position)
    found, taken = {}, set[int]()
    for prefix, positions in sorted(by_prefix.items(), key=lambda each: len(each[0])):
        if len(positions) < 2 or taken.intersection(positions) or prefix[:-1] in features.columns:
            continue
        cells = features.values[:, positions]
        if np.isin(cells, (0, 1)).all() and cells.sum(axis=1).max() == 1:
            names = tuple(features.columns[position] for position in positions)
            is_pattern_exact = matching_columns([f"{prefix}*"], features.columns) == names
            found[prefix[:-1]] = [f"{prefix}*"] if is_pattern_exact else list(names)
            taken.update(positions)
    return found
