"""What must be equal in two processes for them to compute the same results."""

from __future__ import annotations

import hashlib
import platform
import sys
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

MODULE_OF = {name: name for name in ("secim", "numba", "numpy", "polars")} | {
    "scikit-learn": "sklearn",
    "scipy": "scipy",
}
OWN_PACKAGES = ("secim", "secim_plugins")


def running_versions(plugins: Iterable[str]) -> dict[str, str]:
    """The versions of Python, secim and its source, the libraries, and these other packages."""
    versions = {name: _running_version(name) for name in (*MODULE_OF, *plugins)}
    versions["secim"] += f" (source {_source_digest()})"
    return {"Python": ".".join(platform.python_version_tuple()[:2])} | versions


def _running_version(name: str) -> str:
    on_disk = _installed_version(name)
    # A process that was started before an upgrade still runs the old code.
    loaded = getattr(sys.modules.get(MODULE_OF.get(name, "")), "__version__", on_disk)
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
    for package in map(import_module, OWN_PACKAGES):
        for file in sorted(Path(package.__path__[0]).rglob("*.py"), key=Path.as_posix):
            # A checkout on Windows may have other line endings.
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:8]
