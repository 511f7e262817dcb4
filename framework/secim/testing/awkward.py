"""Training data of the kinds that have tripped up other tools. Columns are x0, x1 and so on."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

import numpy as np

from secim.components import Learner, Model
from secim.experiment.training import TrainingData
from secim.notes import collecting_notes
from secim.table.frames import array_column_name
from secim.table.kinds import Task
from secim.testing.contract import require
from secim.testing.tables import training_data

N_ROWS = 60
_N_CLASSES = {Task.BINARY: 2, Task.MULTICLASS: 3, Task.REGRESSION: 0}


@dataclass(frozen=True)
class Sample:
    """Training data, and what is special about it."""

    situation: str
    data: TrainingData
    may_refuse: bool = False
    """Whether a clear `InputError` is as good as a result."""


def samples(learner: Learner, model: Model | None, metrics: dict[Task, str]) -> Iterator[Sample]:
    """Every sample for each task that the learner handles, the plainest first."""
    for task in Task:
        if task in learner.tasks and (model is None or task in model.tasks):
            with collecting_notes():
                made = list(_samples(task, model, metrics.get(task)))
            for sample in made:
                yield replace(sample, situation=f"on {sample.situation}, with {task.described}")


@contextmanager
def left_unchanged(data: TrainingData) -> Iterator[None]:
    """Check that the block does not write to the rows. Compiled code can, read-only or not."""
    X, y = data.X.copy(), data.y.copy()
    yield
    require(
        np.array_equal(data.X, X) and np.array_equal(data.y, y),
        "it changed data.X or data.y. They are shared between tasks, so work on a copy",
    )


def _samples(task: Task, model: Model | None, metric: str | None) -> Iterator[Sample]:
    rng, n_classes = np.random.default_rng(0), _N_CLASSES[task]
    numbers = rng.normal(size=(6, N_ROWS))
    signal = numbers[1] - numbers[3] / 2 + rng.normal(size=N_ROWS) / 2
    y = signal.argsort().argsort() * n_classes // N_ROWS if n_classes else signal

    def table(columns: Any, target: Any = y, **roles: Any) -> TrainingData:
        named = {array_column_name(place): column for place, column in enumerate(columns)}
        aim: Any = "classification" if n_classes else "regression"
        return training_data(
            named, target, model=model, metric=metric, task=aim, inner_folds=3, **roles
        )

    plain, mixed = table(numbers), table(_mixed(numbers))
    yield Sample("a plain table of numbers", plain)
    yield Sample("a table in row-major order", replace(plain, X=np.ascontiguousarray(plain.X)))
    yield Sample("text, yes-or-no and date columns with empty cells", mixed)
    yield Sample("a constant first column", table([np.full(N_ROWS, 0.1), *numbers[:3]]))
    yield Sample("only constant columns", table([np.zeros(N_ROWS), ["a"] * N_ROWS]))
    yield Sample("exact copies of a column", table(numbers[[0, 1, 1, 1]]))
    yield Sample("a column equal to the target", table([*numbers[:2], y]))
    yield Sample("a single column", table(numbers[1:2]))
    yield Sample(
        "a text column that differs in every row", table([*numbers[:2], list(map(str, signal))])
    )
    yield Sample(
        "huge and tiny numbers", table(numbers[:3] * [[1e12], [1e-12], [1]] + [[0], [0], [1e9]])
    )
    yield Sample("rows in groups", table(numbers[:4], groups=np.arange(N_ROWS) // 3))
    yield Sample("rows in order of time", table(numbers[:4], times=np.arange(N_ROWS)))
    yield Sample("validation rows with a new level", _with_validation(mixed))
    few = np.sort(signal.argsort()[:: N_ROWS // 12])
    yield Sample("more columns than rows", table(rng.normal(size=(14, len(few))), y[few]), True)
    yield Sample("three rows", plain.take(signal.argsort()[[0, N_ROWS // 2, -1]]), True)
    yield Sample("rows that all have one target", replace(plain, y=np.zeros_like(plain.y)), True)
    if n_classes:
        rare = (y > 0) | (signal == signal.min())
        yield Sample("a class with one row", plain.take(np.flatnonzero(rare)), True)
    if n_classes > 2:
        yield Sample("a class with no rows", plain.take(np.flatnonzero(y != 1)), True)


def _mixed(numbers: Any) -> list[list[Any]]:
    columns = [
        numbers[0].tolist(),
        [("low", "mid", "high")[level] for level in np.digitize(numbers[1], [-0.5, 0.5])],
        (numbers[2] > 0).tolist(),
        [date(2024, 1, 1) + timedelta(days=round(100 * each)) for each in numbers[3]],
        [None] * N_ROWS,
    ]
    return [
        [None if row % 11 == place else cell for row, cell in enumerate(column)]
        for place, column in enumerate(columns)
    ]


def _with_validation(data: TrainingData) -> TrainingData:
    train, validation = (data.take(rows) for rows in np.split(np.arange(N_ROWS), [N_ROWS * 2 // 3]))
    X = validation.X.copy()
    X[0, data.categorical] = -1
    return replace(train, validation=replace(validation, X=X))
