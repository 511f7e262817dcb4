"""Turning a predictor into plain data, and back, without running code that the data names.

Predictors, dataclasses, named tuples and enums are stored as a class's name and their state. They
are rebuilt only from classes of secim or of a package that defines a model, and no constructor is
called. Any other object, such as an estimator, is left to skops.
"""

from __future__ import annotations

import io
import sys
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, is_dataclass
from enum import Enum
from functools import reduce
from importlib import import_module
from typing import Any

import numpy as np

from secim.api.component import Model
from secim.api.model import Predictor
from secim.api.registry import FILE_MODULE_PREFIX, Registry
from secim.errors import InputError, join_names
from secim.notes import note

_COLLECTIONS = {each.__name__: each for each in (list, tuple, set, frozenset)}
_ESTIMATOR_PACKAGES = {"secim", "sklearn", "lightgbm", "xgboost", "catboost"}
_HARMLESS = {"collections.OrderedDict", "collections.defaultdict", "numpy.dtype"}


def packed(value: Any, files: dict[str, bytes]) -> Any:
    """A value as JSON. Its arrays and estimators are added to `files`, and referred to by name."""
    cls = type(value)
    if value is None or cls in (bool, int, float, str):
        return value
    if cls in _COLLECTIONS.values():
        return {cls.__name__: [packed(each, files) for each in value]}
    if cls is dict:
        return {"dict": [[packed(each, files) for each in pair] for pair in value.items()]}
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        np.save(content := io.BytesIO(), value, allow_pickle=False)
        files[name := f"{len(files)}.npy"] = content.getvalue()
        return {"array": name}
    if isinstance(value, Model):
        return {"model": value.model_dump(mode="json")}
    if _is_plain_class(cls):
        if "<locals>" in cls.__qualname__:
            raise InputError(f"cannot save {cls.__qualname__}: define it at the top of a module")
        is_tuple, is_enum = isinstance(value, tuple), isinstance(value, Enum)
        state = value.value if is_enum else tuple(value) if is_tuple else value.__getstate__()
        return {"object": [cls.__module__, cls.__qualname__, packed(state, files)]}
    files[name := f"{len(files)}.skops"] = _dumped(value)
    return {"skops": name}


@dataclass(frozen=True)
class Unpacker:
    """Undoes `packed`."""

    read: Callable[[str], bytes]
    registry: Registry
    """Building it has loaded the installed models, and so allowed their packages."""
    trusted: Collection[str]
    """Dotted names that skops may load, besides the classes of the usual libraries."""

    def unpacked(self, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        [(kind, content)] = data.items()
        match kind:
            case "dict":
                return {self.unpacked(key): self.unpacked(value) for key, value in content}
            case "array":
                return np.load(io.BytesIO(self.read(content)), allow_pickle=False)[()]
            case "model":
                return Model.named(content, self.registry)
            case "object":
                module, name, state = content
                return _rebuilt(_plain_class(module, name), self.unpacked(state))
            case "skops":
                return _loaded(self.read(content), self.trusted)
        return _COLLECTIONS[kind](map(self.unpacked, content))


def _is_plain_class(cls: Any) -> bool:
    is_named_tuple = isinstance(cls, type) and issubclass(cls, tuple) and hasattr(cls, "_fields")
    is_plain = is_named_tuple or is_dataclass(cls) or issubclass(cls, Predictor | Enum)
    return is_plain and _package_of(cls.__module__) in _model_packages()


def _plain_class(module: str, name: str) -> type:
    # A plugin file's module has another name once the file is edited.
    is_file, packages = module.startswith(FILE_MODULE_PREFIX), _model_packages()
    modules = [each for each in packages if each.startswith(FILE_MODULE_PREFIX)] if is_file else []
    for each in sorted({module, *modules}, key=lambda each: each != module):
        if isinstance(cls := _found(each, name, packages), type) and _is_plain_class(cls):
            return cls
    source = "a plugin file" if is_file else repr(module)
    raise InputError(
        f"it needs the class {name} of {source}, which no model that is loaded has. Install its "
        "plugin, or give the plugin's file with --plugin or `plugins=`"
    )


def _rebuilt(cls: Any, state: Any) -> Any:
    if issubclass(cls, Enum):
        return cls(state)
    if issubclass(cls, tuple):
        return tuple.__new__(cls, state)
    value = object.__new__(cls)
    if hasattr(cls, "__setstate__"):
        value.__setstate__(state)
        return value
    for part in state if isinstance(state, tuple) else [state]:  # The second has any slots.
        for key, each in (part or {}).items():
            object.__setattr__(value, key, each)
    return value


def _dumped(value: Any) -> bytes:
    import skops.io

    try:
        content: bytes = skops.io.dumps(value)
        skops.io.loads(content, trusted=skops.io.get_untrusted_types(data=content))
    except Exception as error:
        raise InputError(
            f"cannot save the {type(value).__name__} in this model as plain data: {error}. "
            "A lambda cannot be saved, but a function at the top of a module can"
        ) from error
    if names := _untrusted(content, ()):
        note(f"loading this model will need trusted={names}, or --trust for each")
    return content


def _loaded(content: bytes, trusted: Collection[str]) -> Any:
    import skops.io

    if names := _untrusted(content, trusted):
        raise InputError(
            f"it would use {join_names(names)}. If you know and trust that code, name each with "
            "--trust or `trusted=`"
        )
    try:
        return skops.io.loads(content, trusted=skops.io.get_untrusted_types(data=content))
    except (ImportError, AttributeError) as error:
        raise InputError(f"it needs code that is not installed here: {error}") from None


def _untrusted(content: bytes, trusted: Collection[str]) -> list[str]:
    import skops.io

    def is_usual(dotted: str) -> bool:
        module, _, name = dotted.rpartition(".")
        found = _found(module, name, _ESTIMATOR_PACKAGES)
        home = getattr(found, "__module__", "")
        is_own = isinstance(found, type) or home.startswith("sklearn.feature_selection.")
        return is_own and _package_of(home) in _ESTIMATOR_PACKAGES

    names = skops.io.get_untrusted_types(data=content)
    return [each for each in names if each not in {*trusted, *_HARMLESS} and not is_usual(each)]


def _found(module: str, name: str, packages: Collection[str]) -> Any:
    """What a module of one of these packages has under a name; None if there is no such thing."""
    if _package_of(module) not in packages or ".__main__" in module:
        return None
    try:
        return reduce(getattr, name.split("."), sys.modules.get(module) or import_module(module))
    except AttributeError:
        return None
    except ImportError as error:
        raise InputError(f"it needs code that is not installed here: {error}") from None


def _model_packages() -> set[str]:
    return {_package_of(cls.__module__) for cls in _with_subclasses(Model)}


def _with_subclasses(cls: Any) -> Iterator[type]:
    yield cls
    for each in cls.__subclasses__():
        yield from _with_subclasses(each)


def _package_of(module: str) -> str:
    return module.partition(".")[0]
