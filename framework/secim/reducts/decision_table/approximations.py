"""What some columns can say of the classes: approximations and the dependency degree."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from secim.parallel.budget import Budget
from secim.reducts.decision_table.conflicts import GeneralisedDecisions, conflicting_rows
from secim.reducts.decision_table.table import DecisionTable

RowsByClass = dict[Any, list[int]]


def dependency_degree(table: DecisionTable, columns: Sequence[int], budget: Budget) -> float:
    """The share of the rows that are in the positive region of these columns."""
    budget.check()
    return float(np.mean(~conflicting_rows(table.select(columns), budget)))


def significances(
    table: DecisionTable, columns: Sequence[int], degree: float, budget: Budget
) -> dict[str, float]:
    """How much of their dependency `degree` these columns lose without each one."""
    return {
        table.columns[column]: degree
        - dependency_degree(table, [each for each in columns if each != column], budget)
        for column in columns
    }


def approximations(table: DecisionTable, budget: Budget) -> tuple[RowsByClass, RowsByClass]:
    """For each class, the user's rows that surely belong to it, and those that may."""
    labels = table.class_labels
    if not labels:
        return {}, {}
    decisions = GeneralisedDecisions.of(table, budget)
    order = np.lexsort((table.rows, decisions.of_row))
    ends = np.bincount(decisions.of_row, minlength=len(decisions.sets)).cumsum()
    rows_of_set = [each.tolist() for each in np.split(table.rows[order], ends[:-1])]
    upper: list[list[int]] = [[] for _ in labels]
    for classes, rows in zip(decisions.sets, rows_of_set, strict=True):
        for each in classes:
            upper[each] += rows
    lower = dict(zip(labels, rows_of_set, strict=False))
    return lower, dict(zip(labels, map(sorted, upper), strict=True))
