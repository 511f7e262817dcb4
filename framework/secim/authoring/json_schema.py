"""A JSON Schema (draft 7) of specs as people write them, for editors to complete and check."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from secim.api.description import Option, Schema, options_of, paragraphs_of
from secim.api.registry import HOOKS, Registry
from secim.errors import SecimError
from secim.notes import note
from secim.options import Options
from secim.study.spec.schema import ALL, Checks, Data, Spec


@dataclass(frozen=True)
class _Choice:
    """One value of a ``use`` key, and the options that it brings."""

    name: str
    help: str
    options: list[Option]

    @property
    def use(self) -> Schema:
        return {"const": self.name, "description": self.help}

    @property
    def table(self) -> Schema:
        return _table(self.options, {"use": self.use}, ["use"])


def spec_schema(registry: Registry) -> Schema:
    """The schema of a spec that uses the components of this registry.

    Alternatives are listed under ``anyOf``, since editors do not complete keys under ``if``.
    """
    choices = {
        kind: _choices({offer.component.name: offer.component for offer in registry.offers(kind)})
        for kind in HOOKS
    }
    kfold = next(each for each in choices["split"] if each.name == "kfold")
    selectors = choices["selector"]
    metric, data = {"$ref": "#/definitions/metric"}, [_data(each) for each in choices["reader"]]
    partial: Schema = {"anyOf": [each | {"required": []} for each in data]}
    tables: dict[str, Schema] = {
        "metric": {"anyOf": [metric, {"type": "array", "items": metric, "minItems": 1}]},
        "data": partial,
        "datasets": _named(
            "For each of several tables, the keys in which it differs from data.", partial
        ),
        "models": _named("Several models, in place of model.", {"$ref": "#/definitions/model"}),
        "split": {"anyOf": [{"$ref": "#/definitions/split"}, _table(kfold.options)]},
        "selectors": {
            "type": "object",
            "description": "A table for each selector to compare, under a name of your choice. "
            "By default there is one, auto.",
            "minProperties": 1,
            "propertyNames": {"not": {"const": ALL}},
            "additionalProperties": {
                "anyOf": [_names(selectors), *map(_with_grid, selectors), _grid_of(selectors)]
            },
        },
        "checks": _table(options_of(Checks)),
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "secim spec",
        "description": paragraphs_of(Spec)[0],
        **_table(options_of(Spec), tables),
        "required": [],
        "if": {"required": ["datasets"]},
        "else": {"required": ["data"], "properties": {"data": {"anyOf": data}}},
        "definitions": {
            kind: {"anyOf": [_names(offered), *(each.table for each in offered)]}
            for kind, offered in choices.items()
        },
    }


def _named(description: str, values: Schema) -> Schema:
    return {
        "type": "object",
        "description": description,
        "minProperties": 1,
        "additionalProperties": values,
    }


def _choices(tables: Mapping[str, type[Options]]) -> list[_Choice]:
    choices = []
    for name, table in tables.items():
        try:
            options = [option for option in options_of(table) if option.key != "use"]
        except SecimError as error:
            note(f"{name!r} is left out: {error}")
        else:
            choices.append(_Choice(name, "\n\n".join(paragraphs_of(table)), options))
    return choices


def _names(choices: list[_Choice]) -> Schema:
    """A bare name stands for a table with nothing but ``use``."""
    bare = [each for each in choices if not any(option.required for option in each.options)]
    return {"enum": [each.name for each in bare]}


def _table(
    options: list[Option], given: Mapping[str, Schema] | None = None, required: Iterable[str] = ()
) -> Schema:
    """A table of these options and no others. `given` adds keys, or replaces their values."""
    values = {option.key: _linked(option.values) for option in options} | dict(given or {})
    about = {option.key: _about(option) for option in options}
    return {
        "type": "object",
        "properties": {key: about.get(key, {}) | each for key, each in values.items()},
        "required": [*required, *(option.key for option in options if option.required)],
        "additionalProperties": False,
    }


def _about(option: Option) -> Schema:
    about = {"description": option.description or None, "default": option.default}
    return {word: each for word, each in about.items() if each is not None}


def _linked(node: Any) -> Any:
    """Point each component among the values at the definition of its kind."""
    if isinstance(node, list):
        return [_linked(each) for each in node]
    if not isinstance(node, dict):
        return node
    if isinstance(node.get("component"), str):
        # In draft 7, a $ref hides whatever stands beside it, such as a description.
        return {"anyOf": [{"$ref": f"#/definitions/{node['component']}"}]}
    return {word: _linked(each) for word, each in node.items()}


def _data(reader: _Choice) -> Schema:
    return _table([*options_of(Data), *reader.options], {"use": reader.use}, ["path"])


def _with_grid(selector: _Choice) -> Schema:
    """A selector at the top of a spec, where any option may be an axis of ``grid`` instead."""
    grid = {
        "type": "object",
        "description": "Lists of values to try. Each combination is a row of the result.",
        "properties": {option.key: _axis(option) for option in selector.options},
        "additionalProperties": False,
    }
    table = _table(selector.options, {"use": selector.use, "grid": grid})
    without_grid = {"if": {"required": ["grid"]}, "else": {"required": table["required"]}}
    return table | without_grid | {"required": ["use"]}


def _axis(option: Option) -> Schema:
    axis = {"type": "array", "minItems": 1, "items": _linked(option.values)}
    if "component" in option.values or option.values.get("type") == "object":
        axis["type"] = ["array", "object"]  # As in grid.model.max_depth = [2, 4].
    return axis | {"description": option.description}


def _grid_of(selectors: list[_Choice]) -> Schema:
    """A table whose grid goes over ``use`` itself."""
    names = {"type": "array", "minItems": 1, "items": {"enum": [each.name for each in selectors]}}
    return {
        "type": "object",
        "properties": {"use": False, "grid": {"properties": {"use": names}, "required": ["use"]}},
        "required": ["grid"],
    }
