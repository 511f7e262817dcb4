"""Expanding a selector's ``grid`` into one selector for each combination of values."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import ValidationError

from secim.api.component import Selector
from secim.api.grid import MAX_POINTS, Grid
from secim.api.registry import Registry
from secim.options import moved

MAX_SELECTORS = MAX_POINTS


def expanded(name: str, table: Any, registry: Registry | None) -> Iterator[tuple[str, Selector]]:
    """The selectors of one ``[selectors.NAME]`` table, named like ``mrmr[k=5]`` under a grid."""
    axes = {}
    if isinstance(table, Mapping):
        table = dict(table)
        axes = table.pop("grid", {})
    grid = Grid.of(axes, (name, "grid"))
    for label, options in grid.points(table):
        try:
            selector = Selector.model_validate(options, context=registry)
        except ValidationError as error:
            raise moved(
                error, lambda at: (*grid.place, *at) if at in grid.axes else (name, *at)
            ) from None
        yield f"{name}[{label}]" if label else name, selector


def without_grid(name: str) -> str:
    """The name of the table that a selector was expanded from: ``mrmr`` for ``mrmr[k=5]``."""
    return re.sub(r"(?<=.)\[[\w.-]+=.*\]$", "", name)
