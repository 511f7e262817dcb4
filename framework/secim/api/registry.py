"""Finds the plugins, and turns a name into a component class."""

from __future__ import annotations

import importlib.util
import inspect
import sys
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import Distribution, entry_points
from pathlib import Path
from types import ModuleType

import pluggy

from secim.api import hookspecs
from secim.api.component import Component
from secim.errors import InputError, join_names, unknown_name_message

FILE_MODULE_PREFIX = "secim_plugin_"
HOOKS = {
    "selector": "secim_selectors",
    "model": "secim_models",
    "metric": "secim_metrics",
    "split": "secim_splits",
    "solver": "secim_reduct_solvers",
    "reader": "secim_readers",
}


@dataclass(frozen=True)
class Offer:
    """A component, and the plugin that offers it."""

    component: type[Component]
    plugin: str


class Registry:
    """The components of the installed plugins and of the given plugin files.

    A plugin that fails to load is recorded in `broken` and offers nothing; the others work.
    """

    def __init__(self, files: Iterable[Path | str] = ()) -> None:
        self.files = tuple(dict.fromkeys(Path(file).resolve() for file in files))
        self.broken: dict[str, str] = {}
        self.distributions: dict[type[Component], Distribution] = {}
        """For each installed component, the distribution that offers it."""
        self._offers: dict[str, dict[str, list[Offer]]] = {
            kind: defaultdict(list) for kind in HOOKS
        }
        for entry in entry_points(group="secim"):
            self._add(entry.name, entry.load, entry.dist)
        for file in self.files:
            self._add(str(file), partial(_import_file, file))
            if problem := self.broken.get(str(file)):
                raise InputError(f"{file}: this plugin cannot be loaded: {problem}")

    def offers(self, kind: str) -> list[Offer]:
        """Every component of one kind, by name."""
        return [offer for _, offers in sorted(self._offers[kind].items()) for offer in offers]

    def clashes(self) -> list[str]:
        """A message for each name that several plugins claim."""
        return [
            _clash(offers)
            for by_name in self._offers.values()
            for offers in by_name.values()
            if len(offers) > 1
        ]

    def find(self, kind: str, name: object) -> type[Component]:
        """The one component of this kind and name."""
        by_name = self._offers[kind]
        if not isinstance(name, str):
            raise InputError(f"name a {kind} here. Allowed: {join_names(sorted(by_name))}")
        if name not in by_name:
            failures = [
                f"\nPlugin {plugin} might offer it, but cannot be loaded: {problem}"
                for plugin, problem in self.broken.items()
            ]
            raise InputError(unknown_name_message(kind, name, sorted(by_name)) + "".join(failures))
        if len(by_name[name]) > 1:
            raise InputError(_clash(by_name[name]))
        return by_name[name][0].component

    def _add(
        self, plugin: str, load: Callable[[], object], source: Distribution | None = None
    ) -> None:
        try:
            components = _components_of(load(), plugin)
        except (Exception, SystemExit) as error:
            self.broken[plugin] = f"{type(error).__name__}: {error}"
        else:
            if source is not None:
                self.distributions |= dict.fromkeys(components, source)
            for component in components:
                offers = self._offers[component.kind][component.name]
                if all(offer.component is not component for offer in offers):
                    offers.append(Offer(component, plugin))


@cache
def installed() -> Registry:
    """The registry of the installed plugins alone."""
    return Registry()


def _components_of(module: object, plugin: str) -> list[type[Component]]:
    # A manager for each plugin, so that one plugin's failure hides no other's components.
    manager = pluggy.PluginManager("secim")
    manager.add_hookspecs(hookspecs)
    manager.register(module, name=plugin)
    manager.check_pending()
    if not manager.get_hookcallers(module):
        raise TypeError(f"it marks no function with @secim.hookimpl ({join_names(HOOKS.values())})")
    return [
        _checked(component, kind)
        for kind, hook in HOOKS.items()
        for components in getattr(manager.hook, hook)()
        for component in components
    ]


def _checked(offered: object, kind: str) -> type[Component]:
    if not (
        inspect.isclass(offered)
        and issubclass(offered, Component)
        and getattr(offered, "kind", None) == kind
    ):
        raise TypeError(f"{HOOKS[kind]} returned {offered!r}, which is not a {kind} class")
    if not isinstance(getattr(offered, "name", None), str):
        raise TypeError(f'{offered.__name__} needs a name, such as name = "my-{kind}"')
    if inspect.isabstract(offered):
        raise TypeError(
            f"{offered.__name__} lacks {join_names(sorted(offered.__abstractmethods__))}"
        )
    return offered


def _clash(offers: list[Offer]) -> str:
    component = offers[0].component
    plugins = " and ".join(offer.plugin for offer in offers)
    return f"{component.kind} {component.name!r} is offered by {plugins}; rename or remove one"


def _import_file(file: Path) -> ModuleType:
    # The name follows from the content, so that the same file is the same module in every process
    # and an edited file is loaded anew.
    source = file.read_bytes()
    name = f"{FILE_MODULE_PREFIX}{zlib.crc32(file.name.encode() + source):08x}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, file)
        if spec is None:
            raise ImportError("a plugin file's name ends in .py")
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        try:
            exec(compile(source, file, "exec", dont_inherit=True), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
