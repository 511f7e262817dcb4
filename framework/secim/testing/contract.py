"""What the checks of every kind of component share."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeAlias, TypeVar

from secim.api.component import Component
from secim.api.description import options_of
from secim.errors import InputError
from secim.notes import collecting_notes

AnyComponent = TypeVar("AnyComponent", bound=Component)
Given: TypeAlias = AnyComponent | type[AnyComponent] | str | Mapping[str, Any]
"""A component, its class, an installed one's name, or a table with ``use`` and its options."""

NOT_REPEATABLE = (
    "Draw random numbers from data.rng() alone, and keep nothing from one call to the next"
)


class ContractError(AssertionError):
    """A component broke its contract. The message says on what, how, and what to change."""


def require(holds: object, otherwise: str) -> None:
    """Raise `ContractError` unless a condition holds."""
    if not holds:
        raise ContractError(otherwise)


@contextmanager
def case(component: Component, situation: str, *, may_refuse: bool = False) -> Iterator[None]:
    """Turn any failure into a `ContractError` that names the component and the situation.

    Where it `may_refuse`, an `InputError` is a right answer, and ends the case.
    """
    culprit = f"{component.kind} {component.name!r}, {situation}"
    try:
        with collecting_notes():
            yield
    except ContractError as error:
        raise ContractError(f"{culprit}: {error}") from None
    except Exception as error:
        if isinstance(error, InputError) and may_refuse:
            return
        advice = "Handle this case" + ", or refuse it with secim.InputError" * may_refuse
        if "read-only" in str(error) or "readonly" in str(error):
            advice = "Inputs are shared between jobs, so work on a copy"
        raise ContractError(
            f"{culprit}: it raised {type(error).__name__}: {error}. {advice}"
        ) from error


def checked(named: Callable[[Any], AnyComponent], given: Given[AnyComponent]) -> AnyComponent:
    """Build a component, and check that it has help, and options that can be saved."""
    component = named(given() if isinstance(given, type) else given)
    with case(component, "as a class"):
        require(type(component).__doc__, "it has no docstring, which `secim plugins` shows as help")
        options_of(type(component))
    with case(component, "when a run saves its options"):
        component.model_dump_json()
    return component
