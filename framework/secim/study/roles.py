"""From a spec's ``[data]`` to a table, with each column in its role."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain

import polars as pl

from secim.api.reading import read_frame
from secim.data.build import assemble
from secim.data.constraints import Constraints
from secim.data.positions import matching_columns
from secim.data.table import Table
from secim.errors import InputError, prefixing_errors, require_columns
from secim.study.spec.schema import Data, Spec


def read_table(data: Data) -> pl.DataFrame:
    """The frame in the file that ``data.path`` names."""
    if data.path is None or data.use is None:
        raise InputError("data.path: this key is required")
    with prefixing_errors("data.path: "):
        return read_frame(data.path, data.use, categorical=data.categorical)


def ignored_columns(data: Data, frame: pl.DataFrame) -> list[str]:
    """What ``ignore`` matches. A column that a constraint names exactly escapes a pattern."""
    named = {*data.keep, *data.costs, *chain(*data.families.values())}.difference(data.ignore)
    matches = matching_columns(data.ignore, frame.columns, "data.ignore")
    return [name for name in matches if name not in named]


def table_of(spec: Spec, frame: pl.DataFrame) -> Table:
    """Encode the candidate columns, with the target, the rows' roles and the constraints."""
    data, columns = spec.data, frame.columns
    roles = {
        "data.target": data.target,
        "data.group": data.group,
        "data.time": data.time,
        "data.weight": data.weight,
        "split.column": spec.split.label_column,
    }
    for key, column in roles.items():
        require_columns(key, [] if column is None else [column], columns)
        if column == data.target and key != "data.target":
            raise InputError(f"{key}: {column!r} is the target")
    excluded = dict.fromkeys(ignored_columns(data, frame), "data.ignore")
    excluded |= {column: key for key, column in roles.items() if column is not None}
    for name in filter(excluded.__contains__, data.keep):
        raise InputError(f"data.keep: {name!r} is no candidate, since {excluded[name]} names it")
    candidates = frame.clone()
    for name in excluded:
        candidates.drop_in_place(name)
    if not candidates.width:
        raise InputError("data: no column is left to select from")
    target, groups, times, weights, labels = (
        None if column is None else frame[column] for column in roles.values()
    )
    table = assemble(
        candidates,
        target,
        task=data.task,
        if_ambiguous=spec.metric.implied_task if spec.metric else None,
        positive=data.positive,
        categorical=matching_columns(data.categorical, columns, "data.categorical"),
        groups=groups,
        times=times,
        split_labels=labels,
        weights=weights,
        transform=data.transform,
    )
    with prefixing_errors("data."):
        constraints = Constraints.named(candidates.columns, data.keep, data.families, data.costs)
    if na_values := getattr(data.use, "na_values", None):
        table = replace(table, features=replace(table.features, na_values=tuple(na_values)))
    return replace(table, constraints=constraints)
