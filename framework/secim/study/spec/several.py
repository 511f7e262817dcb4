"""A spec of several tables or models, as the specs of its studies."""

from __future__ import annotations

import glob
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

from secim.data.positions import is_pattern
from secim.errors import InputError, unknown_name_message
from secim.io.files import table_name

MAX_STUDIES = 10_000
_LONGEST_FOLDER_NAME = 60


@dataclass(frozen=True)
class Part:
    """The study of one table with one model."""

    dataset: str
    model: str | None
    """Its name under ``[models]``, if the spec has that."""
    folder: str
    tables: dict[str, Any]

    @property
    def place(self) -> str:
        """Where the spec describes it, for a message."""
        return f"table {self.dataset!r}" + (f", model {self.model!r}" if self.model else "")


def parts_of(tables: Mapping[str, Any]) -> list[Part] | None:
    """The studies, table by table; None if this is the spec of a single study."""
    data = tables.get("data", {})
    if not isinstance(data, Mapping):
        return None
    if not (tables.keys() & {"datasets", "models"} or _has_pattern(data)):
        return None
    if "models" in tables and "model" in tables:
        raise InputError("models: give [model] or [models], not both")
    datasets = _datasets(data, _named(tables, "datasets", "zoo"))
    models = _named(tables, "models", "linear")
    if len(datasets) * len(models) > MAX_STUDIES:
        raise InputError(f"there are more than the limit of {MAX_STUDIES:,} tables times models")
    shared = {key: each for key, each in tables.items() if key not in ("datasets", "models")}
    of_model, of_dataset, parts = _folder_names(models), _folder_names(datasets), []
    for dataset, own in datasets.items():
        spec = shared | {"data": own}
        parts += [
            Part(dataset, name, f"{of_dataset[dataset]}/{of_model[name]}", spec | {"model": model})
            for name, model in models.items()
        ] or [Part(dataset, None, of_dataset[dataset], spec)]
    return parts


def _named(tables: Mapping[str, Any], key: str, example: str) -> Mapping[str, Any]:
    named = tables.get(key, {})
    is_flat = isinstance(named, Mapping) and any(
        isinstance(named.get(each), str | PathLike) for each in ("use", "path")
    )
    if key in tables and (not isinstance(named, Mapping) or not named or is_flat):
        raise InputError(f"{key}: give each a table of its own, such as [{key}.{example}]")
    return {str(name): each for name, each in named.items()}


def _has_pattern(data: Mapping[str, Any]) -> bool:
    path = data.get("path")
    return isinstance(path, str | PathLike) and is_pattern(str(path)) and not Path(path).exists()


def _datasets(data: Mapping[str, Any], named: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Each table's ``[data]``. A dataset that has the name of a pattern's file adjusts that one."""
    datasets, path = _matching(data) if _has_pattern(data) else {}, data.get("path")
    for name, own in named.items():
        if not isinstance(own, Mapping):
            raise InputError(f"datasets.{name}: should be a table with the keys of [data]")
        if _has_pattern(own):
            raise InputError(f"datasets.{name}: it needs the path of one file, not a pattern")
        if _has_pattern(data) and name not in datasets and "path" not in own:
            raise InputError(f"datasets: {unknown_name_message('table', name, datasets)}")
        datasets[name] = {**datasets.get(name, data), **own}
    is_used = _has_pattern(data) or any("path" not in own for own in named.values())
    if is_used or (named and path is None):
        return datasets
    first = table_name(Path(path)) if isinstance(path, str | PathLike) else "frame"
    return {first: dict(data)} | datasets


def _matching(data: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    # As in a pattern of columns, brackets stand for themselves.
    paths = glob.glob(str(data["path"]).replace("[", "[[]"))  # noqa: PTH207
    files = sorted(filter(Path.is_file, map(Path, paths)))
    if not files:
        raise InputError(f"data.path: no file matches {data['path']}")
    names = list(map(table_name, files))
    if len(set(names)) < len(names):
        names = [file.as_posix() for file in files]
    return {name: {**data, "path": file} for name, file in zip(names, files, strict=True)}


def _folder_names(names: Iterable[str]) -> dict[str, str]:
    """Names that any file system takes, and that differ in more than case."""
    folders, taken = {}, set[str]()
    for name in names:
        stem = re.sub(r"[^\w-]+", "_", name)[-_LONGEST_FOLDER_NAME:] or "_"
        numbered = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        folders[name] = next(each for each in numbered if each.casefold() not in taken)
        taken.add(folders[name].casefold())
    return folders
