"""Validated, frozen options: the base of every table in a spec, and its error messages."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails, InitErrorDetails

from secim.errors import InputError, unknown_name_message

Place = tuple[str | int, ...]


class Options(BaseModel):
    """A frozen set of options in which an unknown key is an error that suggests a known one."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
        protected_namespaces=(),
    )

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            for key, value in given.items():
                if key not in cls.model_fields:
                    raise error_at([key], unknown_name_message("key", str(key), cls.model_fields))
                # pydantic would read `k = true` as 1.
                if isinstance(value, bool) and not _takes_booleans(cls, key):
                    raise error_at([key], f"cannot be {str(value).lower()}")
        return given


def _takes_booleans(options: type[Options], key: str) -> bool:
    annotation = str(options.model_fields[key].annotation)
    return "bool" in annotation or "Any" in annotation


def error_at(keys: Sequence[str | int], message: str) -> ValidationError:
    """An error that, raised in a validator, pydantic files under `keys` of the value at hand."""
    return _error([(tuple(keys), message)])


def moved(error: ValidationError, move: Callable[[Place], Place]) -> ValidationError:
    """The same errors, filed under other keys."""
    return _error([(move(details["loc"]), _cause(details)) for details in error.errors()])


def _error(causes: list[tuple[Place, str]]) -> ValidationError:
    details = [
        InitErrorDetails(
            type="value_error", loc=place, input=None, ctx={"error": ValueError(cause)}
        )
        for place, cause in causes
    ]
    return ValidationError.from_exception_data("options", details)


@contextmanager
def validation_errors(source: str = "") -> Iterator[None]:
    """Turn pydantic's errors into an `InputError` with a line for each: source, key, cause."""
    try:
        yield
    except ValidationError as error:
        lines = (
            ": ".join(filter(None, [source, _dotted(details["loc"]), _cause(details)]))
            for details in error.errors()
        )
        raise InputError("\n".join(dict.fromkeys(lines))) from None


def _dotted(keys: Place) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).lstrip(".")


def _cause(details: ErrorDetails) -> str:
    given = details["input"]
    match details["type"]:
        case "value_error":
            return str(details["ctx"]["error"])
        case "missing":
            return "this key is required"
        case "literal_error" if isinstance(given, str):
            return unknown_name_message("value", given, details["ctx"]["expected"].split("'")[1::2])
        case "model_type" if details["ctx"]["class_name"] in ("Metric", "Model", "Selector"):
            return f"should be a name, or a table with `use` and options, not {given!r}"
        case "model_type" | "dict_type":
            return f"should be a table, not {given!r}"
        case "tuple_type" | "list_type":
            return f"should be a list in square brackets, not {given!r}"
    return f"{details['msg'].removeprefix('Input ')}, not {given!r}"
