"""The versions of the code that decides a result."""

from __future__ import annotations

import hashlib
import platform
import sys
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from importlib.metadata import PackageNotFoundError, packages_distributions, version
from pathlib import Path

from secim.api.component import Component
from secim.api.registry import installed

_MODULE_OF = {name: name for name in ("secim", "numba", "numpy", "polars")} | {
    "scikit-learn": "sklearn",
    "scipy": "scipy",
}
_OWN_PACKAGES = ("secim", "secim_plugins")


def library_versions() -> dict[str, str]:
    """The versions of Python, secim and the libraries that every result depends on."""
    return {"python": platform.python_version()} | {name: version(name) for name in _MODULE_OF}


def plugin_versions(components: Iterable[Component]) -> dict[str, str]:
    """The versions of the other installed packages that these components come from or call."""
    components = [inner for component in components for inner in component.with_inner()]
    offered = installed().distributions
    names = {offered[cls].name for cls in set(map(type, components)) if cls in offered}
    packages = {module.partition(".")[0] for each in components for module in each.code_modules()}
    if outside := packages - {*_OWN_PACKAGES, *_MODULE_OF.values()}:
        names.update(name for package in outside for name in _distributions().get(package, ()))
    return {name: version(name) for name in sorted(names - set(_MODULE_OF))}


def running_versions(plugins: Iterable[str]) -> dict[str, str]:
    """All that must be equal in two processes for them to compute the same results."""
    versions = {name: _running_version(name) for name in (*_MODULE_OF, *plugins)}
    versions["secim"] += f" (source {_source_digest()})"
    return {"Python": ".".join(platform.python_version_tuple()[:2])} | versions


@cache
def _distributions() -> dict[str, list[str]]:
    return dict(packages_distributions())


def _running_version(name: str) -> str:
    on_disk = _installed_version(name)
    # A process that was started before an upgrade still runs the old code.
    loaded = getattr(sys.modules.get(_MODULE_OF.get(name, "")), "__version__", on_disk)
    return on_disk if loaded == on_disk else f"{loaded} (loaded) and {on_disk} (installed)"


@cache
def _installed_version(name: str) -> str:
    try:
        return version(name)
    except PackageNotFoundError:
        return "(not installed)"


@cache
def _source_digest() -> str:
    """Builds from different commits can have one version number."""
    digest = hashlib.sha256()
    for package in map(import_module, _OWN_PACKAGES):
        for file in sorted(Path(package.__path__[0]).rglob("*.py"), key=Path.as_posix):
            # A checkout on Windows may have other line endings.
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:8]
