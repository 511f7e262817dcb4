"""A first spec for a table."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import starmap
from pathlib import Path, PureWindowsPath
from typing import Any, cast, get_args

import numpy as np
import polars as pl

from secim.api.reading import read_frame, reader_for
from secim.api.registry import Registry
from secim.authoring.survey import Survey
from secim.data.frames import summary
from secim.data.kinds import TaskName
from secim.data.positions import matching_columns
from secim.data.table import Table
from secim.errors import InputError, join_names, unknown_name_message
from secim.io.toml_text import toml_value
from secim.notes import collecting_notes, log, note

_COMMENT_COLUMN = 32
_MIN_ROWS_A_CLASS = 10
"""With fewer, a metric that needs every class cannot be computed in each inner fold."""
_MANY_ROWS = 30_000


def starter_spec(
    path: Path,
    target: str | None,
    reading: Mapping[str, Any],
    folder: Path,
    registry: Registry,
    task: str | None = None,
    categorical: Sequence[str] = (),
    *,
    quietly: bool = False,
) -> str:
    """The text of a spec for the table at `path`, to be saved in `folder`.

    `reading` holds the reader's options. The target is by default the last column. If a run follows
    at once, the table is read `quietly`, since the run will say what it holds.
    """
    with collecting_notes(pass_on=not quietly):
        frame = read_frame(path, reader_for(path, reading, registry), categorical=categorical)
    if target is None:
        target = frame.columns[-1]
        note(f"the target is taken to be the last column, {target!r}. Name another with --target")
    with collecting_notes(pass_on=not quietly):
        survey = _survey(frame, target, task, categorical)
    if not quietly:
        read = summary(len(survey.table), survey.table.features.kinds, target)
        log.info("%s: %s (%s)", path, read, survey.table.rows.target.described)
    source = [_line("path", _relative(path, folder)), *starmap(_line, reading.items())]
    return _text(survey, source, target, categorical)


def starter_spec_of_frame(frame: pl.DataFrame, target: str, task: str | None = None) -> str:
    """The text of a spec, with no path, for a run on this frame."""
    with collecting_notes():
        survey = _survey(frame, target, task, ())
    return _text(survey, [], target, ())


def _survey(
    frame: pl.DataFrame, target: str, task: str | None, categorical: Sequence[str]
) -> Survey:
    if task is not None and task not in get_args(TaskName):
        raise InputError(f"--task: {unknown_name_message('value', task, get_args(TaskName))}")
    categorical = matching_columns(categorical, frame.columns, "--categorical")
    return Survey.of(frame, target, cast("TaskName | None", task), categorical)


def _text(survey: Survey, source: list[str], target: str, categorical: Sequence[str]) -> str:
    if survey.ids:
        note(f"the spec ignores what looks like an id: {join_names(map(repr, survey.ids))}")
    if survey.group:
        note(f"the spec keeps rows that share {survey.group!r} together, and scores on new ones")
    for column in survey.possible_groups[:1]:
        note(f"if rows that share {column!r} belong together, turn on `group` in the spec")
    if survey.dummies:
        names = join_names(map(repr, survey.dummies), 5)
        note(
            f"there are ready-made dummies of {names}. To keep each set whole, "
            "turn on `families` in the spec"
        )
    if survey.suited_transform:
        note(f"{target!r} is skewed. To learn from its logarithm, turn on `transform` in the spec")
    lines = [
        "# Every selector and model, with its options: secim plugins [NAME]",
        _line("metric", *_metric(survey.table)),
        _line("# tolerance", 0.02, "the loss of score that fewer columns are worth"),
        "\n[data]",
        *source,
        *_roles(survey, target),
        *([_line("categorical", list(categorical))] if categorical else []),
        _split(len(survey.table)),
        _section("model", "linear or boosting, whichever suits the rows", use="auto"),
        _section("selectors.auto", "finds the number of columns by itself", use="auto"),
        _line("# max_columns", 10, "or k, for exactly so many"),
        "",
        _commented("# [selectors.mrmr]", "to compare, add a table for each selector"),
        _line("# use", "mrmr"),
        _line("# grid.k", [5, 10], "a row of the result for each"),
        "\n[checks]",
        _line("# leak", True, "show what selecting on all rows would falsely add"),
        _line("# permutations", 100, "a p-value, at 100 times the work"),
    ]
    return "\n".join(lines) + "\n"


def _metric(table: Table) -> tuple[str, str]:
    if not table.classes:
        return "r2", "or mean_absolute_error, in the target's units"
    sizes = np.bincount(table.y)
    if sizes.min() < _MIN_ROWS_A_CLASS:
        return "accuracy", "or another of scikit-learn's names"
    return "roc_auc" if len(sizes) == 2 else "roc_auc_ovr", "or accuracy, f1, log_loss and more"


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
    if transform := survey.suited_transform:
        yield _line("# transform", transform, "the target is skewed; scores stay in its units")
    for name, columns in survey.dummies.items():
        key = name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else toml_value(name)
        yield _line(f"# families.{key}", columns, "dummies of one column, to keep or drop whole")


def _split(n_rows: int) -> str:
    if n_rows >= _MANY_ROWS:
        return _section("split", "one is enough for so many rows", use="holdout", test=0.25)
    options = {"use": "kfold", "folds": 5, "repeats": 1}
    return _section("split", "each selector selects anew in every fold", **options)


def _section(heading: str, comment: str, **options: Any) -> str:
    return "\n".join(["", _commented(f"[{heading}]", comment), *starmap(_line, options.items())])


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
