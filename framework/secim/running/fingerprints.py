"""Digests of all that decides a task's outcome, so that stale work is never reused."""

from __future__ import annotations

import hashlib
import inspect
import json
import platform
import sys
import sysconfig
from collections.abc import Iterator
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from secim.components import Component
from secim.running.plan import Plan
from secim.running.tasks import Task
from secim.table.table import Table

_LIBRARIES = ("secim", "numba", "numpy", "polars", "scikit-learn", "scipy")


class Fingerprints:
    """The digests of one plan."""

    def __init__(self, plan: Plan) -> None:
        self._leak = plan.spec.checks.leak
        self._packages: dict[str, str] = {}
        self.versions = {"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES}
        self.data = table_digest(plan.study.table)
        study = _digest(
            self.versions,
            self.data,
            self._component(plan.study.model),
            plan.spec.model_dump(mode="json", include={"seed", "metric", "split"}),
            *(split.parts for split in plan.splits),
        )
        selectors = plan.spec.selectors
        self._study = study
        self._selectors = {name: self._component(each) for name, each in selectors.items()}
        asked = plan.spec.model_dump(mode="json", include={"title", "tolerance", "checks"})
        self.experiment = _digest(study, self._selectors, asked)

    def task(self, task: Task) -> str:
        """A selector's name is no part of it, so that renaming one loses no work."""
        leak = self._leak and task.split is None and task.permutation is None
        return _digest(
            self._study, self._selectors.get(task.name), task.split, task.permutation, leak
        )

    def _component(self, component: Component) -> str:
        modules = {module for each in component.with_inner() for module in each.code_modules()}
        packages = sorted({module.partition(".")[0] for module in modules})
        for package in packages:
            if package not in self._packages:
                self._packages[package] = _digest(*map(Path.read_bytes, _sources(package)))
        return _digest(component.model_dump(mode="json"), [self._packages[p] for p in packages])


def table_digest(table: Table) -> str:
    """A digest of the values that a study uses, whatever file they came from."""
    features = table.features
    arrays = [features.values.T, table.y, table.kept, table.groups, table.times]
    return _digest(features.columns, features.kinds, table.classes, *arrays)


def _sources(package: str) -> Iterator[Path]:
    """A package's Python files; or a lone module, and the user's own modules that it imports."""
    module = sys.modules.get(package)
    found = module.__spec__ if module else find_spec(package)
    if found and found.submodule_search_locations:
        for folder in found.submodule_search_locations:
            yield from sorted(Path(folder).rglob("*.py"))
        return
    libraries = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]
    reached = [module] if module else []
    for each in reached:
        file = Path(getattr(each, "__file__", None) or "")
        foreign = each.__name__.startswith("secim.") or each.__name__ == "secim"
        if file.is_file() and (each is module or not (foreign or set(libraries) & {*file.parents})):
            yield file
            imported = dict.fromkeys(map(inspect.getmodule, list(vars(each).values())))
            reached += [other for other in imported if other and other not in reached]


def _digest(*parts: Any) -> str:
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            part = np.ascontiguousarray(part).data
        elif not isinstance(part, bytes):
            part = json.dumps(part).encode()
        digest.update(hashlib.sha256(part).digest())
    return digest.hexdigest()[:32]
