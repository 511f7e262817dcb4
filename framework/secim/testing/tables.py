"""Training data for tests, and the kinds on which components often fail."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

import numpy as np

from secim.api.component import Learner, Model
from secim.api.metric import Metric
from secim.api.training import TrainingData
from secim.data.build import assemble
from secim.data.constraints import Constraints
from secim.data.kinds import Task, TaskName
from secim.errors import InputError
from secim.fitting.study import Study
from secim.notes import collecting_notes
from secim.testing.contract import require

_N_ROWS = 60
_COLUMNS = tuple(f"x{position}" for position in range(14))
_N_CLASSES = {Task.BINARY: 2, Task.MULTICLASS: 3, Task.REGRESSION: 0}


def training_data(
    X: Any,
    y: Any,
    *,
    model: str | Mapping[str, Any] | Model | None = None,
    metric: str | Mapping[str, Any] | Metric | None = None,
    task: TaskName | None = None,
    groups: Any = None,
    times: Any = None,
    weights: Any = None,
    keep: Sequence[str] = (),
    families: Mapping[str, Sequence[str]] | None = None,
    costs: Mapping[str, float] | None = None,
    inner_folds: int = 5,
    seed: int = 0,
) -> TrainingData:
    """What a selector or a model would be handed if these were the training rows of a split.

    `X` is an array, a dict of columns, or a pandas or Polars frame.
    """
    table = assemble(X, y, task=task, groups=groups, times=times, weights=weights)
    constraints = Constraints.named(table.features.columns, keep, families or {}, costs or {})
    table = replace(table, constraints=constraints)
    model = None if model is None else Model.named(model)
    metric = None if metric is None else Metric.named(metric)
    return Study.of(table, model, metric, inner_folds).with_copies().training_data(seed)


@dataclass(frozen=True)
class Sample:
    """Training data, and what is special about it."""

    situation: str
    data: TrainingData
    may_refuse: bool
    """Whether a clear `InputError` is as good as a result."""


def samples(
    learner: Learner, model: Model | None = None, metrics: Mapping[Task, str | None] | None = None
) -> list[Sample]:
    """The samples, simplest first, that the learner does not refuse before any fitting.

    `metrics` gives the tasks to try, and a metric for each. By default it is all, with the usual.
    """
    with collecting_notes():
        accepted = [
            sample
            for task, metric in (metrics or dict.fromkeys(Task)).items()
            if accepts(learner, task, _COLUMNS)
            and (model is None or accepts(model, task, _COLUMNS))
            for sample in _samples(task, model, metric)
            if accepts(learner, task, sample.data.columns)
            and (sample.data.weights is None or takes_weights(learner, model))
        ]
    require(
        accepted or metrics,
        f"{learner.kind} {learner.name!r} refuses every sample. Their columns are x0, x1, …",
    )
    return accepted


def accepts(learner: Learner, task: Task, columns: tuple[str, ...]) -> bool:
    """Whether a learner, and each one inside it, would accept such a table."""
    try:
        for each in learner.with_inner():
            if isinstance(each, Learner):
                each.check(task, columns)
    except InputError:
        return False
    return True


def takes_weights(*learners: Learner | None) -> bool:
    """Whether these learners, and each one inside them, can use weights that are whole numbers."""
    inner = (each for learner in learners if learner for each in learner.with_inner())
    return all(each.takes_weights for each in inner if isinstance(each, Learner))


@contextmanager
def left_unchanged(data: TrainingData) -> Iterator[None]:
    """Check that the block does not write to the rows. Compiled code can, read-only or not."""
    X, y = data.X.copy(), data.y.copy()
    yield
    require(
        np.array_equal(data.X, X) and np.array_equal(data.y, y),
        "it changed data.X or data.y. They are shared between jobs, so work on a copy",
    )


def _samples(task: Task, model: Model | None, metric: str | None) -> Iterator[Sample]:
    rng, n_classes = np.random.default_rng(0), _N_CLASSES[task]
    numbers = rng.normal(size=(6, _N_ROWS))
    signal = numbers[1] - numbers[3] / 2 + rng.normal(size=_N_ROWS) / 2
    y = signal.argsort().argsort() * n_classes // _N_ROWS if n_classes else signal

    def table(columns: Any, target: Any = y, **roles: Any) -> TrainingData:
        named = dict(zip(_COLUMNS, columns, strict=False))
        task: Any = "classification" if n_classes else "regression"
        return training_data(
            named, target, model=model, metric=metric, task=task, inner_folds=3, **roles
        )

    plain, mixed = table(numbers), table(_mixed(numbers))
    ranked, steps = signal.argsort(), np.arange(_N_ROWS)
    required = {
        "a plain table of numbers": plain,
        "a table in row-major order": replace(plain, X=np.ascontiguousarray(plain.X)),
        "text, boolean and date columns with empty cells": mixed,
        "a constant first column": table([np.full(_N_ROWS, 0.1), *numbers[:3]]),
        "only constant columns": table([np.zeros(_N_ROWS), ["a"] * _N_ROWS]),
        "exact copies of a column": table(numbers[[0, 1, 1, 1]]),
        "a column equal to the target": table([*numbers[:2], y]),
        "a single column": table(numbers[1:2]),
        "a text column that differs in every row": table(
            [*numbers[:2], [f"row {step}" for step in steps]]
        ),
        "huge and tiny numbers": table([numbers[0] * 1e12, numbers[1] / 1e12, numbers[2] + 1e9]),
        "rows in groups": table(numbers[:4], groups=steps // 3),
        "rows in order of time": table(numbers[:4], times=steps),
        "validation rows with a new level": _with_validation(mixed),
        "rows with weights": mixed.with_weights((1 + steps % 4).astype(np.float64)),
        "a kept column, a family and costs": table(
            [*numbers, np.zeros(_N_ROWS)],
            keep=["x5"],
            families={"f": ["x1", "x4", "x6"]},
            costs={"f": 3, "x2": 0},
        ),
    }
    few = np.sort(ranked[::5])
    refusable = {
        "more columns than rows": table(rng.normal(size=(len(_COLUMNS), len(few))), y[few]),
        "three rows": plain.take(ranked[[0, _N_ROWS // 2, -1]]),
        "rows that all have one target": replace(plain, row_info=plain.row_info.take(0 * steps)),
    }
    if n_classes:
        refusable["a class with one row"] = plain.take(steps[(y > 0) | (steps == ranked[0])])
    if n_classes > 2:
        refusable["a class with no rows"] = plain.take(steps[y != 1])
    for situation, data in (required | refusable).items():
        yield Sample(f"on {situation}, with {task.described}", data, situation in refusable)


def _mixed(numbers: Any) -> list[list[Any]]:
    columns = [
        numbers[0].tolist(),
        [("low", "mid", "high")[level] for level in np.digitize(numbers[1], [-0.5, 0.5])],
        (numbers[2] > 0).tolist(),
        [date(2024, 1, 1) + timedelta(days=round(100 * each)) for each in numbers[3]],
        [None] * _N_ROWS,
    ]
    return [
        [None if row % 11 == place else cell for row, cell in enumerate(column)]
        for place, column in enumerate(columns)
    ]


def _with_validation(data: TrainingData) -> TrainingData:
    train, validation = map(data.take, np.split(np.arange(_N_ROWS), [_N_ROWS * 2 // 3]))
    X = validation.X.copy()
    X[0, data.categorical] = -1
    return replace(train, validation=replace(validation, X=X))
