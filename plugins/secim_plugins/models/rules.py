"""Classifying by the votes of decision rules."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pydantic import Field, PositiveInt

import secim
from secim_plugins.models.outputs import target_matrix
from secim_plugins.models.weighted import WeightedModel

_CELLS_PER_BATCH = 2**24


class Rules(secim.Discretising, WeightedModel):
    """Rough-set rules: each minimal rule that matches a row votes for its class, by its support.

    The rules are those of `secim rules`, once rows in conflict are given their majority class. A
    missing cell is a value of its own. The class shares count as one more vote, so they decide
    where no rule matches. Where there are more rules than the `budget`, it uses those up to the
    greatest length that fits.
    """

    name = "rules"
    tasks = secim.Task.classification()
    needs_numbers = False
    handles_missing = True

    cover: bool = Field(False, description="Use a short cover (LEM2) instead of all the rules.")
    max_length: PositiveInt | None = Field(None, description="The most conditions in a rule.")
    min_support: PositiveInt = Field(1, description="The fewest training rows behind a rule.")
    budget: PositiveInt = Field(50_000, description="Use at most this many rules.")
    effort: PositiveInt = Field(
        50, description="Steps of work that the search may take, each about a tenth of a second."
    )

    def fit(self, data: secim.TrainingData) -> secim.Predictor:
        # A missing level has a code of its own, and a missing number is NaN.
        table, data = self.decision_table(replace(data, missing=None)), self.balanced(data)
        found = secim.Discernibility(*_consistent(table, data), effort=self.effort).rules(
            cover=self.cover,
            max_length=self.max_length,
            min_support=self.min_support,
            limit=self.budget,
        )
        if found.stopped == "interrupt":
            raise KeyboardInterrupt
        rules = [rule for rule in found if rule.conditions]
        if found.stopped:
            secim.note("rules has not used every rule, within its budget and effort")
            # Those of the last length are only of the first classes.
            longest = max((len(rule.conditions) for rule in rules), default=0)
            shorter = [rule for rule in rules if len(rule.conditions) < longest]
            rules = rules if self.cover else shorter or rules
        return _Votes.of(rules, table.cuts, data)


def _consistent(
    table: secim.Discernibility, data: secim.TrainingData
) -> tuple[dict[str, Any], Any]:
    """The rows with one value for each interval, and with the majority class of those like them."""
    coded, columns = table.table, {}
    assert coded is not None
    for name, codes, cells in zip(data.columns, coded.codes, data.X[coded.rows].T, strict=True):
        examples = np.empty(codes.max() + 1)
        examples[codes] = cells
        columns[name] = examples[codes]
    totals = np.zeros((coded.blocks.max() + 1, data.n_classes))
    np.add.at(totals, coded.blocks, _class_weights(data)[coded.rows])
    return columns, totals.round(9).argmax(axis=1)[coded.blocks]


def _class_weights(data: secim.TrainingData) -> secim.FloatArray:
    """Shape (rows, classes): each row's weight, under its class. The mean weight is 1."""
    weights = np.ones(len(data.y)) if data.weights is None else data.weights
    return np.asarray(target_matrix(data) * (weights / weights.mean())[:, np.newaxis])


@dataclass(frozen=True, eq=False)
class _Votes(secim.Predictor):
    columns: secim.IntArray
    """The column of each distinct condition."""
    ranges: secim.FloatArray
    """The least and the greatest number that meets it; NaN if a missing cell does."""
    conditions: secim.IntArray
    """Those of all the rules, end to end."""
    edges: secim.IntArray
    classes: secim.IntArray
    supports: secim.FloatArray
    class_shares: secim.FloatArray
    n_columns: int

    @classmethod
    def of(cls, rules: list[Any], cuts: dict[str, list[float]], data: secim.TrainingData) -> _Votes:
        numbers: dict[Any, int] = {}
        conditions = [
            numbers.setdefault(each, len(numbers)) for rule in rules for each in rule.conditions
        ]
        votes = cls(
            np.array(data.positions([each.column for each in numbers]), np.int64),
            np.array(
                [_range(each.value, cuts.get(each.column)) for each in numbers], np.float64
            ).reshape(-1, 2),
            np.array(conditions, np.int64),
            np.cumsum([0, *(len(rule.conditions) for rule in rules)]),
            np.array([rule.label for rule in rules], np.int64),
            np.zeros(len(rules)),
            data.class_sizes / data.row_info.total_weight,
            len(data.columns),
        )
        votes._pass_on(data.X, _class_weights(data), to_rules=True)
        return votes

    def predict(self, X: secim.FloatArray) -> secim.FloatArray:
        votes = np.tile(self.class_shares, (len(X), 1))
        self._pass_on(X, votes, to_rules=False)
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))

    def _pass_on(self, X: secim.FloatArray, amounts: secim.FloatArray, *, to_rules: bool) -> None:
        """Add the rows' amounts to the supports of the rules that they match, or the reverse."""
        low, high = self.ranges.T[:, :, np.newaxis]
        for start in range(0, len(X), step := 64 + _CELLS_PER_BATCH // (len(self.columns) + 1)):
            cells = X[start : start + step].T[self.columns]
            meets = ((low <= cells) & (cells <= high)) | (np.isnan(low) & np.isnan(cells))
            padded = np.zeros((len(meets), -(-meets.shape[1] // 64) * 64), np.bool_)
            padded[:, : meets.shape[1]] = meets
            rows = np.packbits(padded, axis=1, bitorder="little").view(np.uint64)
            rules = self.conditions, self.edges, self.classes, self.supports
            _spread(rows, *rules, amounts[start:], to_rules)

    def importances(self) -> secim.FloatArray:
        """The support of the rules that name each column."""
        supports = np.repeat(self.supports, np.diff(self.edges))
        return np.bincount(self.columns[self.conditions], supports, self.n_columns).astype(
            np.float64
        )


def _range(value: float | None, cuts: list[float] | None) -> tuple[float, float]:
    """The numbers that count as this value."""
    if value is None or cuts is None:
        return (np.nan, np.nan) if value is None else (value, value)
    ends, place = [-np.inf, *cuts, np.inf], int(np.searchsorted(cuts, value))
    return np.nextafter(ends[place], np.inf), ends[place + 1]


@secim.kernel(inner=True)
def _spread(
    rows: secim.Masks,
    conditions: secim.IntArray,
    edges: secim.IntArray,
    classes: secim.IntArray,
    of_rules: secim.FloatArray,
    of_rows: secim.FloatArray,
    to_rules: bool,
) -> None:
    """`rows` has a bit for each row that meets each condition. Every rule has a condition."""
    for word in range(rows.shape[1]):
        for rule in range(len(classes)):
            matching = ~np.uint64(0)
            for condition in conditions[edges[rule] : edges[rule + 1]]:
                matching &= rows[condition, word]
            row = 64 * word
            while matching:
                if matching & np.uint64(1) and to_rules:
                    of_rules[rule] += of_rows[row, classes[rule]]
                elif matching & np.uint64(1):
                    of_rows[row, classes[rule]] += of_rules[rule]
                matching >>= np.uint64(1)
                row += 1
