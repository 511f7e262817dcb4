"""The installed components, as text for a terminal."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from secim.api.description import options_of, paragraphs_of
from secim.api.registry import HOOKS, Offer, Registry
from secim.errors import InputError, unknown_name_message
from secim.notes import note
from secim.text import printable


def names(registry: Registry) -> list[str]:
    """The names of the components of every kind, sorted."""
    return sorted({offer.component.name for offer in _offers(registry)})


def note_broken(registry: Registry) -> None:
    """Say which plugins offer nothing because they cannot be loaded."""
    for plugin, problem in registry.broken.items():
        note(f"plugin {plugin} cannot be loaded: {problem}")


def refuse_clashes(registry: Registry) -> None:
    """Raise `InputError` if two plugins claim one name."""
    if clashes := registry.clashes():
        raise InputError("\n".join(clashes))


def overview(registry: Registry, width: int) -> Iterator[str]:
    """The lines that list every component with its summary, by kind and by plugin."""
    indent = 4 + max(map(len, names(registry)), default=0)
    by_plugin = attrgetter("plugin")
    for kind in HOOKS:
        for plugin, offers in groupby(sorted(registry.offers(kind), key=by_plugin), by_plugin):
            yield printable(f"{kind.capitalize()}s from {plugin}")
            for offer in offers:
                summary = paragraphs_of(offer.component)[0]
                yield _wrapped(summary, width, indent, f"  {offer.component.name}")
            yield ""
    yield "For a component's help and options: secim plugins NAME"


def details(registry: Registry, name: str, width: int) -> str:
    """The help and options of each component of this name, whatever its kind."""
    named = [offer for offer in _offers(registry) if offer.component.name == name]
    if not named:
        raise InputError(unknown_name_message("component", name, names(registry)))
    for offer in named:
        registry.find(offer.component.kind, name)  # It refuses a name that two plugins claim.
    return "\n\n".join("\n".join(_page(offer, width)) for offer in named)


def _offers(registry: Registry) -> list[Offer]:
    return [offer for kind in HOOKS for offer in registry.offers(kind)]


def _page(offer: Offer, width: int) -> Iterator[str]:
    component = offer.component
    yield printable(f"{component.name}: a {component.kind} from {offer.plugin}")
    for paragraph in paragraphs_of(component):
        yield ""
        yield from (_wrapped(line, width, 2) for line in paragraph.split("\n"))
    options = options_of(component)
    yield "\nOptions" if options else "\nIt has no options."
    indent = 4 + max((len(option.key) for option in options), default=0)
    for option in options:
        default = option.default_in_words
        default = default if option.required or not default else f"default {default}"
        facts = "; ".join(filter(None, [option.values_in_words, default]))
        yield _wrapped(f"{option.description} [{facts}]".lstrip(), width, indent, f"  {option.key}")


def _wrapped(text: str, width: int, indent: int, label: str = "") -> str:
    return textwrap.fill(
        printable(text),
        max(width, indent + 30),
        initial_indent=printable(label).ljust(indent),
        subsequent_indent=" " * indent,
        break_on_hyphens=False,
        break_long_words=False,
    )
