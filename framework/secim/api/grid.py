"""Every combination of some lists of options, for a selector's ``grid`` and a model's ``tune``."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from secim.options import Place, error_at

MAX_POINTS = 1000

Keys = tuple[str, ...]


@dataclass(frozen=True)
class Grid:
    """The values to try for each option. An option of an inner table has several keys."""

    axes: dict[Keys, list[Any]]
    place: Place
    """Where it is in the spec, for errors."""

    @classmethod
    def of(cls, table: Any, place: Place) -> Grid:
        grid = cls(dict(_axes(table, (), place)), place)
        if (size := math.prod(map(len, grid.axes.values()))) > MAX_POINTS:
            raise error_at(place, f"it has {size:,} points; the limit is {MAX_POINTS:,}")
        return grid

    def points(self, options: Any, *, overrides: bool = False) -> Iterator[tuple[str, Any]]:
        """The `options` at each point, with a label such as ``k=5,form=quotient``."""
        for values in itertools.product(*self.axes.values()):
            point, settings = options, []
            for keys, value in zip(self.axes, values, strict=True):
                point = _with(point, keys, value, (*self.place, *keys), overrides)
                settings.append(f"{'.'.join(keys)}={_spelled(value)}")
            yield ",".join(settings), point


def _axes(table: Any, keys: Keys, place: Place) -> Iterator[tuple[Keys, list[Any]]]:
    if isinstance(table, Mapping):
        for key, values in table.items():
            yield from _axes(values, (*keys, key), place)
    elif keys and isinstance(table, list | tuple) and table:
        yield keys, list(table)
    else:
        example = f"{place[-1]}.k = [5, 10]"
        raise error_at([*place, *keys], f"give options lists of values, as in {example}")


def _with(options: Any, keys: Keys, value: Any, place: Place, overrides: bool) -> dict[str, Any]:
    if hasattr(options, "model_dump"):
        options = options.model_dump()
    options = {"use": options} if isinstance(options, str) else options
    key, *inner = keys
    if not isinstance(options, Mapping) or (key in options and not (inner or overrides)):
        raise error_at(place, "this option is also set outside the grid")
    if inner:
        value = _with(options.get(key) or {}, tuple(inner), value, place, overrides)
    return {**options, key: value}


def _spelled(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{key}={_spelled(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "+".join(map(_spelled, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
