"""A first spec for a table."""

import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import starmap
from pathlib import Path, PureWindowsPath
from typing import Any, cast, get_args

import numpy as np

from secim.api.reading import read_frame, reader_for
from secim.api.registry import Registry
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
_MAX_KEPT = 10
_SHORTLIST = 30
"""On a table twice as wide, the search runs on this many columns, which a filter picks."""
_FEW_ROWS, _MANY_ROWS = 300, 10_000

# Limits on the size of a fit, which is rows × columns as numbers × outputs.
_MAX_FOR_LOGISTIC_SEARCH = 100_000
_MAX_FOR_REPEATS = 300_000
_MAX_FOR_FOLDS = 2_000_000
_MAX_FOR_LOGISTIC = 20_000_000
_MAX_CELLS_FOR_FOREST = 5_000_000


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
    log.info("%s: %s (%s)", path, read, table.rows.target.described)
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
        *starmap(_line, reading.items()),
        *_roles(survey, target),
        *([_line("categorical", list(categorical))] if categorical else []),
        *_quick_study(survey),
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


def _quick_study(survey: Survey) -> Iterator[str]:
    """A split, a model and a few selectors that will finish soon on a table of this size."""
    table = survey.table
    size = table.features.bytes_as_numbers // 8 * max(len(table.classes) - 1, 1)
    model = "ridge" if not table.classes else "logistic" if size <= _MAX_FOR_LOGISTIC else "lda"
    k = min(_MAX_KEPT, max(1, survey.n_candidates // 2))
    sizes = {"grid.k": [k // 2, k]} if k > 1 else {"k": k}
    yield _split(size, len(table))
    yield _section("model", "scores each selection; forest sees interactions too", use=model)
    yield _selector("f-test", "each column by itself; grid gives a row for each k", **sizes)
    yield _selector("mrmr", "avoids columns that repeat each other", k=k)
    if table.features.values.size <= _MAX_CELLS_FOR_FOREST:
        forest = {"use": "forest", "trees": 30, "max_depth": 8}
        yield _selector("importance", "what a random forest relies on", model=forest, k=k)
    yield _search(survey.n_candidates, k, size if model == "logistic" else 0)


def _split(size: int, n_rows: int) -> str:
    if size > _MAX_FOR_FOLDS and n_rows >= _MANY_ROWS:
        return _section("split", "one is enough for so many rows", use="holdout", test=0.25)
    repeats = 3 if size <= _MAX_FOR_REPEATS or n_rows <= _FEW_ROWS else 1
    options = {"use": "kfold", "folds": 5, "repeats": repeats}
    return _section("split", "each selector selects anew in every fold", **options)


def _search(n_columns: int, k: int, logistic_size: int) -> str:
    is_wide = n_columns > 2 * _SHORTLIST
    options: dict[str, Any] = {"max_columns": k}
    if logistic_size * (_SHORTLIST / n_columns if is_wide else 1) > _MAX_FOR_LOGISTIC_SEARCH:
        options["model"] = "lda"
    if not is_wide:
        return _selector("forward", "adds the column that helps most, while one does", **options)
    steps = [{"use": "mrmr", "k": _SHORTLIST}, {"use": "forward", **options}]
    return _selector("chain", "a filter, then a search among what it keeps", steps=steps)


def _selector(use: str, comment: str, **options: Any) -> str:
    return _section(f"selectors.{use}", comment, use=use, **options)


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
