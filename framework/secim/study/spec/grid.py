"""Expanding a selector's ``grid`` into one selector for each combination of values."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import ValidationError

from secim.api.component import Selector
from secim.api.registry import Registry
from secim.options import error_at, moved

MAX_SELECTORS = 1000

Keys = tuple[str, ...]


def expanded(name: str, table: Any, registry: Registry | None) -> Iterator[tuple[str, Selector]]:
    """The selectors of one ``[selectors.NAME]`` table, named like ``mrmr[k=5]`` under a grid."""
    axes: dict[Keys, list[Any]] = {}
    if isinstance(table, Mapping) and "grid" in table:
        table = dict(table)
        axes = dict(_axes(name, table.pop("grid"), ()))
    if (size := math.prod(map(len, axes.values()))) > MAX_SELECTORS:
        raise error_at([name, "grid"], f"it has {size:,} points; the limit is {MAX_SELECTORS:,}")
    for values in itertools.product(*axes.values()):
        options, settings = table, []
        for keys, value in zip(axes, values, strict=True):
            options = _with(options, keys, value, [name, "grid", *keys])
            settings.append(f"{'.'.join(keys)}={_spelled(value)}")
        try:
            selector = Selector.model_validate(options, context=registry)
        except ValidationError as error:
            raise moved(
                error, lambda at: (name, "grid", *at) if at in axes else (name, *at)
            ) from None
        yield f"{name}[{','.join(settings)}]" if axes else name, selector


def without_grid(name: str) -> str:
    """The name of the table that a selector was expanded from: ``mrmr`` for ``mrmr[k=5]``."""
    return re.sub(r"(?<=.)\[[\w.-]+=.*\]$", "", name)


def _axes(name: str, grid: Any, keys: Keys) -> Iterator[tuple[Keys, list[Any]]]:
    if isinstance(grid, Mapping):
        for key, values in grid.items():
            yield from _axes(name, values, (*keys, key))
    elif keys and isinstance(grid, list | tuple) and grid:
        yield keys, list(grid)
    else:
        raise error_at(
            [name, "grid", *keys], "give options lists of values, as in grid.k = [5, 10]"
        )


def _with(options: Any, keys: Keys, value: Any, place: list[str | int]) -> dict[str, Any]:
    options = {"use": options} if isinstance(options, str) else options
    key, *inner = keys
    if not isinstance(options, Mapping) or (key in options and not inner):
        raise error_at(place, "this option is also set outside the grid")
    if inner:
        value = _with(options.get(key, {}), tuple(inner), value, place)
    return {**options, key: value}


def _spelled(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{key}={_spelled(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "+".join(map(_spelled, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
