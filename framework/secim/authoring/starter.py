"""A first spec for a table."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any, cast, get_args

import numpy as np

from secim.api.reading import read_frame, reader_for
from secim.api.registry import Registry
from secim.authoring.starter_defaults import quick_study
from secim.authoring.survey import Survey
from secim.data.frames import summary
from secim.data.kinds import TaskName
from secim.data.table import Table
from secim.errors import InputError, join_names, require_columns, unknown_name_message
from secim.io.toml_text import toml_value
from secim.notes import log, note

_COMMENT_COLUMN = 32
_UNBALANCED = 3
"""From this ratio of the largest class to the smallest, accuracy is a poor metric."""
_MIN_ROWS_A_CLASS = 10
"""With fewer, a metric that needs every class cannot be computed in each inner fold."""


def starter_spec(
    path: Path,
    target: str | None,
    reading: Mapping[str, Any],
    folder: Path,
    registry: Registry,
    task: str | None = None,
    categorical: Sequence[str] = (),
) -> str:
    """The text of a spec for the table at `path`, to be saved in `folder`.

    `reading` holds the reader's options. The target is by default the last column.
    """
    if task is not None and task not in get_args(TaskName):
        raise InputError(f"--task: {unknown_name_message('value', task, get_args(TaskName))}")
    frame = read_frame(path, reader_for(path, reading, registry), categorical=categorical)
    require_columns("--categorical", categorical, frame.columns)
    if target is None:
        target = frame.columns[-1]
        note(f"the target is taken to be the last column, {target!r}. Name another with --target")
    survey = Survey.of(frame, target, cast("TaskName | None", task), categorical)
    table = survey.table
    read = summary(len(table), table.features.kinds, target)
    log.info("%s: %s (%s)", path, read, table.target_described)
    if survey.ids:
        note(f"the spec ignores what looks like an id: {join_names(map(repr, survey.ids))}")
    if survey.group:
        note(f"the spec keeps rows that share {survey.group!r} together, and scores on new ones")
    for column in survey.possible_groups[:1]:
        note(f"if rows that share {column!r} belong together, turn on `group` in the spec")
    lines = [
        "# Every selector and model, with its options: secim plugins [NAME]",
        _line("metric", *_metric(table)),
        "\n[data]",
        _line("path", _relative(path, folder)),
        *(_line(key, value) for key, value in reading.items()),
        *_roles(survey, target),
        *([_line("categorical", list(categorical))] if categorical else []),
    ]
    for heading, comment, options in quick_study(survey):
        lines += ["", _commented(f"[{heading}]", comment)]
        lines += [_line(key, value) for key, value in options.items()]
    lines += [
        "\n[checks]",
        _line("# leak", True, "show what selecting on all rows would falsely add"),
        _line("# permutations", 100, "a p-value, at 100 times the work"),
    ]
    return "\n".join(lines) + "\n"


def _metric(table: Table) -> tuple[str, str]:
    if not table.classes:
        return "r2", "or mean_absolute_error, in the target's units"
    sizes = np.bincount(table.y)
    if sizes.max() < _UNBALANCED * sizes.min() or sizes.min() < _MIN_ROWS_A_CLASS:
        return "accuracy", "or another of scikit-learn's names"
    reason = (
        f"not accuracy, since one class has only {100 * sizes.min() / len(table):.2g}% of the rows"
    )
    return "roc_auc" if len(sizes) == 2 else "balanced_accuracy", reason


def _roles(survey: Survey, target: str) -> Iterator[str]:
    classes = survey.table.classes
    yield _line("target", target)
    if classes:
        yield _line("task", "classification", f"{len(classes):,} classes")
    else:
        yield _line("task", "regression", 'or "classification", if its numbers are labels')
    if survey.ids or survey.nested:
        reasons = {
            "ids: a different value in nearly every row": survey.ids,
            "lists or records": survey.nested,
        }
        why = "; ".join(reason for reason, columns in reasons.items() if columns)
        yield _line("ignore", survey.ids + survey.nested, why)
    if survey.group:
        yield _line("group", survey.group, "rows that share it stay on one side of each split")
    for column in survey.possible_groups[:2]:
        yield _line("# group", column, "if rows that share it belong together; else scores leak")
    for column in survey.dates[:1]:
        yield _line("# time", column, "if the model is to predict later rows from earlier ones")


def _relative(table: Path, folder: Path) -> str:
    """The table's path as seen from the spec; absolute if they share no folder."""
    table, folder = table.parent.resolve() / table.name, folder.resolve()
    # A spec takes a first folder named ~ for the user's home.
    near = table.parts[:2] == folder.parts[:2] and "~" not in table.parts
    text = Path(os.path.relpath(table, folder) if near else table).as_posix()
    if PureWindowsPath(text).as_posix() != text or text.encode(errors="replace").decode() != text:
        raise InputError(f"{table}: a spec cannot spell this path. Rename it with plain letters")
    return text


def _line(key: str, value: object, comment: str = "") -> str:
    return _commented(f"{key} = {toml_value(value)}", comment)


def _commented(text: str, comment: str) -> str:
    return f"{text:<{_COMMENT_COLUMN - 2}}  # {comment}" if comment else text
