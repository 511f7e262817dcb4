"""Digests of all that decides a job's outcome, so that stale work is never reused."""

from __future__ import annotations

import ast
import hashlib
import json
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import astuple
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from secim.api.component import Component
from secim.api.versions import library_versions
from secim.data.table import Table
from secim.study.jobs import Job
from secim.study.other_models import other_models
from secim.study.plan import Plan


class Fingerprints:
    """The digests of one plan."""

    def __init__(self, plan: Plan) -> None:
        self._leak = plan.spec.checks.leak
        self._packages: dict[str, str] = {}
        self.versions = library_versions()
        self.data = table_digest(plan.study.table)
        study = digest_of(
            self.versions,
            self.data,
            plan.study.rows.target.transform,
            *(astuple(constraints) if (constraints := plan.study.table.constraints) else ()),
            *map(self._component, (plan.study.metric, plan.spec.split)),
            plan.spec.seed,
            plan.curve_sizes,
            *(split.parts for split in plan.splits),
        )
        selectors = plan.spec.selectors
        self._study, self._model = study, self._component(plan.study.model)
        if others := plan.spec.other_metrics:  # They change scores, and no selection.
            self._model = digest_of(self._model, *map(self._component, others))
        self._selectors = {name: self._component(each) for name, each in selectors.items()}
        self._others = {name: self._component(each) for name, each in other_models(plan).items()}
        asked = plan.spec.model_dump(mode="json", include={"title", "tolerance", "checks"})
        cohort = plan.cohort and table_digest(plan.cohort)
        self.experiment = digest_of(study, self._model, self._selectors, asked, cohort)

    def selection(self, job: Job) -> str:
        """All that decides a job's selection, but for the study's model.

        A selector's name is no part of it, so that renaming one loses no work.
        """
        return digest_of(self._study, self._selectors.get(job.name), job.split, job.permutation)

    def outcome(self, job: Job) -> str:
        """All that decides a job's outcome."""
        leak = self._leak and job == Job(job.name)
        return digest_of(
            self.selection(job), self._model, leak, self._others.get(job.other_model or "")
        )

    def _component(self, component: Component) -> str:
        if any(each.python_objects for each in component.with_inner()):
            return uuid4().hex
        modules = {module for each in component.with_inner() for module in each.code_modules()}
        packages = sorted({module.partition(".")[0] for module in modules})
        for package in packages:
            if package not in self._packages:
                self._packages[package] = _code_digest(package)
        files = [each.read_bytes() for each in paths_named_by(component) if each.is_file()]
        code = [self._packages[package] for package in packages]
        return digest_of(component.model_dump(mode="json"), code, *files)


def paths_named_by(component: Component) -> list[Path]:
    """The paths among a component's options, and among those of the components inside it."""
    options = (option for each in component.with_inner() for _, option in each)
    return [option for option in options if isinstance(option, Path)]


def table_digest(table: Table) -> str:
    """A digest of the values that a study uses, whatever file they came from."""
    features, rows = table.features, table.rows
    arrays = [features.values.T, table.y, table.kept, rows.groups, rows.times]
    weights = [] if rows.weights is None else [rows.weights]
    return digest_of(features.columns, features.kinds, table.classes, *arrays, *weights)


def _code_digest(package: str) -> str:
    """A digest of a package's source, or of a lone module's with the user's own imports."""
    if (entry := _entry_file(package)) is None:
        # Classes typed into a notebook have no source to compare, so they never match saved work.
        return uuid4().hex
    entries = [entry]
    for file in entries:
        if file.stem != "__init__":
            imported = filter(None, map(_entry_file, sorted(set(_imported_by(file)) - {"secim"})))
            entries += [each for each in imported if _is_users(each) and each not in entries]
    files = (
        sorted(file.parent.rglob("*.py")) if file.stem == "__init__" else [file] for file in entries
    )
    return digest_of(*map(Path.read_bytes, chain.from_iterable(files)))


def _entry_file(name: str) -> Path | None:
    """The source of a top-level module, or a package's ``__init__.py``."""
    module = sys.modules.get(name)
    origin = (
        getattr(module, "__file__", None) if module else getattr(find_spec(name), "origin", None)
    )
    return Path(origin) if origin and origin.endswith(".py") and Path(origin).is_file() else None


def _is_users(file: Path) -> bool:
    installed = {"site-packages", "dist-packages"}.intersection(file.parts)
    return not installed and not file.is_relative_to(sysconfig.get_path("stdlib"))


def _imported_by(file: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def digest_of(*parts: Any) -> str:
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            part = np.ascontiguousarray(part).view(np.uint8).data
        elif not isinstance(part, bytes):
            part = json.dumps(part).encode()
        digest.update(hashlib.sha256(part).digest())
    return digest.hexdigest()[:32]
