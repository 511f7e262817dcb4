"""The spec that the arguments of `secim.run` stand for."""

from __future__ import annotations

from collections.abc import Mapping
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl
import tomli

from secim.api.registry import Registry
from secim.api.splitter import Splitter, inner_options
from secim.authoring.starter import starter_spec, starter_spec_of_frame
from secim.data.frames import as_frame, as_series, is_frame, named_column
from secim.data.kinds import TaskName
from secim.errors import InputError
from secim.options import validation_errors
from secim.study.spec.loading import read_toml

_ARGUMENTS = {"target": "target", "weight": "sample_weight", "group": "groups"}


def spec_and_table(
    source: Any,
    table: Any,
    registry: Registry,
    target: Any,
    task: TaskName | None,
    roles: Mapping[str, Any],
) -> tuple[dict[str, Any], Any]:
    """The spec, and its frame unless it names a file. With a `target`, `source` is a table.

    `roles` are keys of ``[data]``. One that is given as values becomes a column of the frame.
    """
    is_file = isinstance(source, str | PathLike)
    if target is None:
        if task is not None or not (is_file or isinstance(source, Mapping)):
            raise InputError(
                'target: name the column to predict, as in secim.run(frame, target="y")'
            )
        spec = read_toml(Path(source)) if is_file else dict(source)
        if not isinstance(data := spec.get("data"), Mapping):
            return spec, table
        table = data["path"] if table is None and is_frame(data.get("path")) else table
        names, table = _as_columns(roles, table)
        return spec | {"data": {**data, **names}}, table
    if table is not None:
        raise InputError("data: with `target`, give the table once, as the first argument")
    names, frame = _as_columns({"target": target, **roles}, None if is_file else source)
    if is_file:
        text = starter_spec(Path(source), target, {}, Path(), registry, task, quietly=True)
    else:
        text = starter_spec_of_frame(frame := as_frame(frame), names["target"], task)
    spec = tomli.loads(text)
    return spec | {"data": spec["data"] | names}, frame


def with_components(spec: dict[str, Any], model: Any, metric: Any, cv: Any) -> dict[str, Any]:
    """The spec with those that are not None in place of its own."""
    split, kept = cv, inner_options(spec.get("split"))
    if isinstance(cv, Integral):
        split = {**kept, "folds": cv, "repeats": 1}
    elif kept and not isinstance(cv, Mapping | Splitter | None):
        from secim.api.given_splits import GivenSplits

        with validation_errors("split"):
            split = {**kept, "use": cv} if isinstance(cv, str) else GivenSplits(splits=cv, **kept)
    given = {"model": model, "metric": metric, "split": split}
    return spec | {key: each for key, each in given.items() if each is not None}


def _as_columns(roles: Mapping[str, Any], table: Any) -> tuple[dict[str, str], Any]:
    """The name of each role's column, and the table with those that it lacked."""
    names = {}
    for key, given in roles.items():
        if isinstance(given, str):
            names[key] = given
        elif given is not None:
            if table is None or isinstance(table, str | PathLike):
                raise InputError(
                    f"{_ARGUMENTS[key]}: values need a frame. For a file, name a column"
                )
            names[key], table = _with_column(as_frame(table), given, _ARGUMENTS[key])
    return names, table


def _with_column(frame: pl.DataFrame, values: Any, role: str) -> tuple[str, pl.DataFrame]:
    name, cells = named_column(values, role)
    column = as_series(cells, name)
    if len(column) != frame.height:
        raise InputError(f"the table has {frame.height:,} rows, but {role} has {len(column):,}")
    if name in frame.columns and frame[name].equals(column):
        return name, frame
    while name in frame.columns:
        name += "_"
    return name, frame.hstack([column.alias(name)])
