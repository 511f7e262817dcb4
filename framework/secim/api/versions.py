"""The versions of the code that decides a result."""

from __future__ import annotations

import platform
from collections.abc import Iterable
from functools import cache
from importlib.metadata import packages_distributions, version

from secim.api.component import Component
from secim.api.registry import installed
from secim.parallel.versions import MODULE_OF, OWN_PACKAGES


def library_versions() -> dict[str, str]:
    """The versions of Python, secim and the libraries that every result depends on."""
    return {"python": platform.python_version()} | {name: version(name) for name in MODULE_OF}


def plugin_versions(components: Iterable[Component]) -> dict[str, str]:
    """The versions of the other installed packages that these components come from or call."""
    components = [inner for component in components for inner in component.with_inner()]
    offered = installed().distributions
    names = {offered[cls].name for cls in set(map(type, components)) if cls in offered}
    packages = {module.partition(".")[0] for each in components for module in each.code_modules()}
    if outside := packages - {*OWN_PACKAGES, *MODULE_OF.values()}:
        names.update(name for package in outside for name in _distributions().get(package, ()))
    return {name: version(name) for name in sorted(names - set(MODULE_OF))}


@cache
def _distributions() -> dict[str, list[str]]:
    return dict(packages_distributions())
