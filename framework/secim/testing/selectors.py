"""The contract of a selector."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from secim.api.component import Model, Selector
from secim.api.selection import Selection
from secim.api.training import TrainingData
from secim.testing.contract import NOT_REPEATABLE, ContractError, Given, case, checked, require
from secim.testing.tables import accepts, left_unchanged, samples


def check_selector(selector: Given[Selector], *, model: Given[Model] | None = None) -> None:
    """Raise `ContractError` unless a selector keeps its contract on many small, awkward tables.

    It must return a valid `Selection` with finite scores, leave the rows unchanged, repeat itself
    exactly whatever the columns are called, rank constant columns last, and respect kept columns,
    families and `max_cost`. The tables have one to fourteen columns, named ``x0``, ``x1`` and so
    on. `model` is the study's model.

    >>> check_selector({"use": "variance", "k": 3})
    """
    selector = checked(Selector.named, selector)
    for sample in samples(selector, None if model is None else checked(Model.named, model)):
        data = sample.data
        with case(selector, sample.situation, may_refuse=sample.may_refuse), left_unchanged(data):
            selection = data.select(selector)
            _check_selection(selection, data)
            _check_repeats(selector, selection, data)
            if data.column_info.constraints:
                _check_constraints(selector, data)


def _check_selection(selection: Selection, data: TrainingData) -> None:
    steps = [*selection.path, *selection.best_by_size]
    scores = [*(selection.scores or ()), selection.claimed, *(step.score for step in steps)]
    figures = [score for score in scores if score is not None]
    require(
        np.isfinite(figures).all(),
        f"it gave a score that is NaN or infinite: {selection}. Guard divisions by zero",
    )
    require(
        all(set(step.columns) <= set(data.columns) for step in steps),
        "its path names columns that the table lacks. Use data.names(positions)",
    )
    if data.column_info.constraints:  # A constant column may be kept, or be in a family.
        return
    constant = data.constant[list(data.positions(selection.columns))].tolist()
    require(
        selection.scores is None or constant == sorted(constant),
        f"it ranks a constant column above one that varies: {selection.columns}. "
        "data.constant marks them, and Selection.top ranks a score of NaN last",
    )


def _check_constraints(selector: Selector, data: TrainingData) -> None:
    constraints, budgeted = data.constraints, selector.model_copy(update={"max_cost": 2.0})
    for each in [selector, *[budgeted] * accepts(budgeted, data.task, data.columns)]:
        columns = data.select(each).columns
        chosen = data.positions(columns)
        require(
            set(chosen) == set(constraints.first(chosen))
            and constraints.affords(chosen, each.max_cost),
            f"{columns} lacks a kept column or a part of a family, or costs more than max_cost",
        )


def _check_repeats(selector: Selector, selection: Selection, data: TrainingData) -> None:
    """Select again under other names, which also shows up a set of names that decides a tie."""
    renamed = _renamed(data)
    if not accepts(selector, data.task, renamed.columns):  # Its options name columns.
        renamed = data
    again = renamed.select(selector)
    columns = data.names(renamed.positions(again.columns))
    if (
        columns != selection.columns
        or again.scores != selection.scores
        or again.claimed != selection.claimed
    ):
        repeated = data.select(selector)
        require(
            repeated == selection,
            f"two calls gave different answers:\n{selection}\n{repeated}\n{NOT_REPEATABLE}",
        )
        raise ContractError(
            f"it chose {selection.columns}, but {columns} once the columns had other names. "
            "Break ties by position, not by name or by the order of a set",
        )


def _renamed(data: TrainingData) -> TrainingData:
    columns = tuple(f"sütun {99 - position}" for position in range(len(data.columns)))
    return replace(
        data,
        column_info=replace(data.column_info, names=columns, sources=columns),
        validation=data.validation and _renamed(data.validation),
    )
