"""Parameters that speak of classes, turned from the user's labels to the estimator's numbers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import secim


def by_position(
    params: Mapping[str, Any], classes: tuple[str, ...], present: Sequence[int]
) -> dict[str, Any]:
    """The parameters to set for a target that numbers the `present` classes 0, 1, …."""
    numbers = {position: number for number, position in enumerate(present)}
    changed: dict[str, Any] = {}
    for key, value in params.items() if classes else ():
        name = key.rpartition("__")[2]
        if name == "class_weight" and isinstance(value, Mapping):
            weights = {_position(key, label, classes): weight for label, weight in value.items()}
            changed[key] = {numbers[each]: weights.get(each, 1) for each in present}
        elif name in ("param_grid", "param_distributions"):
            grids = [value] if isinstance(value, Mapping) else value
            changed[key] = [_grid_by_position(grid, classes, present) for grid in grids]
        elif name == "constant" and value is not None:
            changed[key] = numbers.get(_position(key, value, classes))
        elif name in ("priors", "class_prior") and isinstance(value, list | tuple):
            if len(value) != len(classes):
                raise secim.InputError(f"{key}: {len(value)} values for {len(classes)} classes")
            priors = dict(zip(_sorted(classes), value, strict=True))
            kept = [priors[classes[each]] for each in present]
            changed[key] = [prior / sum(kept) for prior in kept]
    return changed


def _grid_by_position(
    grid: Mapping[str, Any], classes: tuple[str, ...], present: Sequence[int]
) -> dict[str, Any]:
    def translated(key: str, value: Any) -> Any:
        return by_position({key: value}, classes, present).get(key, value)

    return {
        key: [translated(key, each) for each in values]
        if isinstance(values, list | tuple)
        else values
        for key, values in grid.items()
    }


def _position(key: str, label: object, classes: tuple[str, ...]) -> int:
    text = str(label).strip()
    if text in classes:
        return classes.index(text)
    for position, each in enumerate(classes):
        if secim.comparable(each) == secim.comparable(text):
            return position
    raise secim.InputError(f"{key}: {secim.unknown_name_message('class', text, classes)}")


def _sorted(classes: tuple[str, ...]) -> list[str]:
    """The labels in scikit-learn's order, which `positive` does not change."""
    numeric = not any(isinstance(secim.comparable(label), str) for label in classes)
    return sorted(classes, key=secim.comparable if numeric else str)
