"""Classifying by the votes of decision rules."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pydantic import Field, PositiveInt

import secim
from secim import lowest_bit

_CELLS_PER_BATCH = 2**24


class Rules(secim.Discretising, secim.Model):
    """Rough-set rules: each minimal rule that matches a row votes for its class, by its support.

    The rules are those of `secim rules`, and a missing cell is a value of its own. The class shares
    count as one more vote, so they decide where no rule matches. Where there are more rules than
    the `budget`, it uses those up to the greatest length that fits.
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
        table = self.decision_table(replace(data, missing=None), effort=self.effort)
        found = table.rules(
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
        return _Votes.of(rules, data)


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
    def of(cls, rules: list[Any], data: secim.TrainingData) -> _Votes:
        numbers: dict[Any, int] = {}
        conditions = [
            numbers.setdefault(each, len(numbers)) for rule in rules for each in rule.conditions
        ]
        return cls(
            np.array(data.positions([each.column for each in numbers]), np.int64),
            np.array(list(map(_range, numbers)), np.float64).reshape(-1, 2),
            np.array(conditions, np.int64),
            np.cumsum([0, *(len(rule.conditions) for rule in rules)]),
            np.array([rule.label for rule in rules], np.int64),
            np.array([rule.support for rule in rules], np.float64),
            data.class_sizes / len(data.y),
            len(data.columns),
        )

    def predict(self, X: secim.FloatArray) -> secim.FloatArray:
        votes = np.tile(self.class_shares, (len(X), 1))
        low, high = self.ranges.T[:, :, np.newaxis]
        for start in range(0, len(X), step := 64 + _CELLS_PER_BATCH // (len(self.columns) + 1)):
            cells = X[start : start + step].T[self.columns]
            meets = ((low <= cells) & (cells <= high)) | (np.isnan(low) & np.isnan(cells))
            padded = np.zeros((len(meets), -(-meets.shape[1] // 64) * 64), np.bool_)
            padded[:, : meets.shape[1]] = meets
            rows = np.packbits(padded, axis=1, bitorder="little").view(np.uint64)
            _vote(rows, self.conditions, self.edges, self.classes, self.supports, votes[start:])
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))

    def importances(self) -> secim.FloatArray:
        """The support of the rules that name each column."""
        supports = np.repeat(self.supports, np.diff(self.edges))
        return np.bincount(self.columns[self.conditions], supports, self.n_columns).astype(
            np.float64
        )


def _range(condition: Any) -> tuple[float, float]:
    if condition.interval is None:
        return (np.nan, np.nan) if condition.value is None else (condition.value, condition.value)
    low, high = condition.interval
    return -np.inf if low is None else np.nextafter(low, np.inf), np.inf if high is None else high


@secim.kernel(inner=True)
def _vote(
    rows: secim.Masks,
    conditions: secim.IntArray,
    edges: secim.IntArray,
    classes: secim.IntArray,
    supports: secim.FloatArray,
    votes: secim.FloatArray,
) -> None:
    """`rows` has a bit for each row that meets each condition. Every rule has a condition."""
    for word in range(rows.shape[1]):
        for rule in range(len(classes)):
            matching = ~np.uint64(0)
            for condition in conditions[edges[rule] : edges[rule + 1]]:
                matching &= rows[condition, word]
            while matching:
                votes[64 * word + lowest_bit(matching), classes[rule]] += supports[rule]
                matching &= matching - np.uint64(1)
