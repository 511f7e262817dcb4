"""Descriptions of options, from which help, JSON Schema and the reference are made."""

import inspect
from dataclasses import dataclass
from typing import Any

from pydantic import PydanticUndefinedAnnotation, PydanticUserError
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import core_schema, to_jsonable_python

from secim.api.component import Component, Learner, Model, Reader, Selector
from secim.api.metric import Metric
from secim.data.kinds import Task
from secim.errors import SecimError
from secim.io.toml_text import toml_value
from secim.options import Options

Schema = dict[str, Any]

_NOUNS = {
    "integer": "integer",
    "number": "number",
    "string": "text",
    "boolean": "true or false",
    "object": "table",
}
_WEIGHTS: dict[object, str] = {
    False: "It takes no weights.",
    "counts": "It takes weights only if they are whole numbers, as counts of rows.",
}
_LIMITS = {
    "minimum": "at least {}",
    "exclusiveMinimum": "above {}",
    "maximum": "at most {}",
    "exclusiveMaximum": "below {}",
    "minItems": "at least {}",
    "maxItems": "at most {}",
}


@dataclass(frozen=True)
class Option:
    """A key of a spec."""

    key: str
    values: Schema
    """The JSON Schema of its values. A component is ``{"component": kind}``."""
    description: str
    required: bool
    default: Any
    """As plain lists, dicts and scalars; None if there is none, since TOML has no null."""

    @property
    def values_in_words(self) -> str:
        """Its type and limits."""
        return _in_words(self.values)

    @property
    def default_in_words(self) -> str:
        """Its default as a spec would spell it; empty if leaving it out means something else."""
        if self.required:
            return "required"
        return "" if self.default is None else toml_value(self.default)


def options_of(table: type[Options]) -> list[Option]:
    """The options of a component, or the keys of a table of the spec."""
    try:
        schema = table.model_json_schema(by_alias=False, schema_generator=_AsInSpecs)
    except (PydanticUserError, PydanticUndefinedAnnotation) as error:
        raise SecimError(f"the options of {table.__name__} are faulty: {error.message}") from None
    properties = _inlined(schema, schema.pop("$defs", {}))["properties"]
    shared = shared_keys(table)
    return [
        Option(
            key,
            {word: each for word, each in properties.get(key, {}).items() if word != "description"},
            field.description or "",
            field.is_required(),
            None if field.is_required() or field.default_factory else _plain(field.default),
        )
        for key, field in sorted(table.model_fields.items(), key=lambda each: each[0] in shared)
    ]


def shared_keys(table: type[Options]) -> set[str]:
    """The options that every selector, every model or every reader has, if this is one."""
    bases = (each for each in (Selector, Model, Reader) if issubclass(table, each))
    return {key for each in bases for key in each.model_fields}


def paragraphs_of(table: type[Options]) -> list[str]:
    """The help of a component: its docstring, summary first, and what it can be used on."""
    text = inspect.cleandoc(table.__doc__ or "It has no description.")
    paragraphs = [
        each if "\n " in each or ">>>" in each else " ".join(each.split())
        for each in text.split("\n\n")
    ]
    if issubclass(table, Learner | Metric) and table.tasks != frozenset(Task):
        paragraphs.append(f"It needs {tasks_in_words(table.tasks)}.")
    if issubclass(table, Learner | Metric) and table.takes_weights in _WEIGHTS:
        paragraphs.append(_WEIGHTS[table.takes_weights])
    if issubclass(table, Reader) and table.endings:
        paragraphs.append(f"It is chosen for files that end in {', '.join(table.endings)}.")
    return paragraphs


def tasks_in_words(tasks: frozenset[Task]) -> str:
    """The kinds of target that something is for."""
    if tasks == Task.classification():
        return "two or more classes"
    return " or ".join(task.described for task in Task if task in tasks)


class _AsInSpecs(GenerateJsonSchema):
    """Pydantic's schema, with no nulls, titles or defaults, and with components left open."""

    def model_schema(self, schema: core_schema.ModelSchema) -> Schema:
        table = schema["cls"]
        if issubclass(table, Component) and not hasattr(table, "name"):
            return {"component": table.kind}
        return super().model_schema(schema)

    def nullable_schema(self, schema: core_schema.NullableSchema) -> Schema:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> Schema:
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> Schema:
        return {}


def _inlined(node: Any, definitions: dict[str, Schema]) -> Any:
    """Put each definition in place of its references. Inside itself, it allows anything."""
    if isinstance(node, list):
        return [_inlined(each, definitions) for each in node]
    if not isinstance(node, dict):
        return node
    inlined = {word: _inlined(each, definitions) for word, each in node.items()}
    if (reference := inlined.pop("$ref", None)) is None:
        return inlined
    others = dict(definitions)
    return _inlined(others.pop(reference.rpartition("/")[2], {}), others) | inlined


def _plain(default: object) -> Any:
    return to_jsonable_python(default, exclude_none=True, fallback=str)


def _in_words(values: Schema) -> str:
    if "component" in values:
        return str(values["component"])
    if "anyOf" in values:
        return " or ".join(dict.fromkeys(map(_in_words, values["anyOf"])))
    if "enum" in values or "const" in values:
        return " or ".join(map(toml_value, values.get("enum") or [values["const"]]))
    if values.get("type") == "array":
        noun = f"list of {_in_words(values['items'])}" if values.get("items") else "list"
    else:
        noun = _NOUNS.get(str(values.get("type")), "anything")
    limits = [words.format(values[word]) for word, words in _LIMITS.items() if word in values]
    return ", ".join([noun, *limits])
