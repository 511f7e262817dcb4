"""Filling in the page templates, in which every value is text unless it is marked otherwise."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from secim.errors import join_names
from secim.text import counted, printable


def render(template: str, **values: Any) -> str:
    """A whole page, from a file in ``templates``."""
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("secim.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # A page is filled in once, so folding constants only costs time.
    )
    environment.filters |= {
        "counted": counted,
        "join_names": join_names,
    }
    environment.filters["number"] = "{:,}".format
    return environment


def _visible(value: object) -> object:
    """Escaping leaves control characters, which a browser would hide or obey."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
