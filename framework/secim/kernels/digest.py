"""A digest of everything that Numba compiles into a kernel.

Numba copies the values of global names into the machine code, and links in the functions that are
called. So the digest follows each name that the kernel uses, in whichever module it is defined.
"""

from __future__ import annotations

import dis
import hashlib
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.typing.templates import builtin_registry

_LIBRARIES = (llvmlite, numba, np)
_KNOWN_BY_VERSION = {*sys.stdlib_module_names, *(library.__name__ for library in _LIBRARIES)}
_SCALARS = (type(None), bool, int, float, complex, str, bytes, np.dtype, numba.types.Type)


def kernel_digest(function: Callable[..., Any], options: Mapping[str, Any]) -> bytes:
    """A digest that is the same in every process, until an input of the kernel changes."""
    walk = _Walk()
    walk.add([sys.version, [library.__version__ for library in _LIBRARIES], options, function])
    return walk.digest.digest()


class _Walk:
    """Adds a value, and all that it refers to, to a digest."""

    def __init__(self) -> None:
        self.digest = hashlib.sha256()
        # The objects are kept so that no id is used twice.
        self._seen: dict[int, tuple[int, object]] = {}
        self._files: set[str] = set()
        self._overloads = _overloads()

    def add(self, value: Any) -> None:
        stack = [value]
        while stack:
            part = stack.pop()
            if isinstance(part, _SCALARS):
                self.digest.update(repr(part).encode(errors="backslashreplace") + b"\0")
            else:
                parts = list(self._parts_of(part))
                stack += [*reversed(parts), len(parts), type(part).__name__]

    def _parts_of(self, value: Any) -> Iterable[Any]:
        if isinstance(value, np.ndarray | np.generic):
            return [value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()]
        if isinstance(value, tuple):
            return [*getattr(value, "_fields", ()), *value]
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if isinstance(value, CodeType):
            return [value.co_code, value.co_consts, value.co_names, value.co_exceptiontable]
        if id(value) in self._seen:
            return [self._seen[id(value)][0]]
        self._seen[id(value)] = len(self._seen), value
        if isinstance(value, list | dict):
            return value.items() if isinstance(value, dict) else value
        if isinstance(value, ModuleType):
            return [value.__name__]
        if inspect.isfunction(value) or inspect.isclass(value):
            if _is_known_by_version(value.__module__):
                return [value.__module__, value.__qualname__]
            return self._class(value) if inspect.isclass(value) else self._function(value)
        return self._instance(value)

    def _function(self, function: FunctionType) -> Iterator[Any]:
        code = function.__code__
        yield from (self._source(code.co_filename), code)
        yield from (function.__defaults__, function.__kwdefaults__)
        names = list(dict.fromkeys(name for each in _with_nested(code) for name in each.co_names))
        used = [function.__globals__[name] for name in names if name in function.__globals__]
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # The variable is not assigned yet.
                used.append(cell.cell_contents)
        used += _imported_by(function)
        # In `module.name`, the attribute is among the names too.
        modules = []
        for value in used:
            yield value
            is_module = isinstance(value, ModuleType) and not _is_known_by_version(value.__name__)
            if is_module and value not in modules:
                modules.append(value)
                used += [getattr(value, name) for name in names if hasattr(value, name)]
        yield from self._overloads.get(id(function), ())

    def _class(self, cls: type) -> Iterator[Any]:
        yield cls.__qualname__
        if hasattr(cls, "_fields"):
            yield from (cls._fields, getattr(cls, "_field_defaults", None))
            return
        yield cls.__bases__
        yield [member for name, member in vars(cls).items() if _is_defined_by_user(name, member)]
        if issubclass(cls, numba.types.Type):
            # Its operations are registered with Numba by the functions of its module.
            namespace = vars(sys.modules[cls.__module__])
            yield [value for value in namespace.values() if inspect.isfunction(value)]

    def _instance(self, value: Any) -> list[Any]:
        """A decorated function by what it wraps, and any other object by its type and state."""
        if isinstance(value, property):
            return [value.fget]
        if (wrapped := getattr(value, "__wrapped__", None)) is not None:
            return [wrapped, dict(getattr(value, "targetoptions", {}))]
        if _is_known_by_version(type(value).__module__):
            text = repr(value)
            return [None if " at 0x" in text else text]
        return [type(value), getattr(value, "__dict__", None)]

    def _source(self, file: str) -> bytes | None:
        if file not in self._files:
            self._files.add(file)
            with suppress(OSError):
                return hashlib.sha256(Path(file).read_bytes()).digest()
        return None


def _is_known_by_version(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _KNOWN_BY_VERSION


def _is_defined_by_user(name: str, member: object) -> bool:
    return inspect.isfunction(member) or not name.startswith(("__", "_abc_"))


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)


def _imported_by(function: FunctionType) -> Iterator[ModuleType]:
    """The modules that are imported in a function's body, as those of an intrinsic may be."""
    for code in _with_nested(function.__code__):
        if dis.opmap["IMPORT_NAME"] in code.co_code[::2]:
            steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
            # An import follows the two constants that give its level and its names.
            for level, names, step in zip(steps, steps[1:], steps[2:], strict=False):
                if step.opname == "IMPORT_NAME":
                    with suppress(ImportError):
                        yield __import__(
                            step.argval, function.__globals__, None, names.argval, level.argval
                        )


def _overloads() -> dict[int, list[Any]]:
    """By the id of a function, what ``numba.extending.overload`` has registered for it."""
    found: dict[int, list[Any]] = {}
    for template in builtin_registry.functions:
        if hasattr(template, "_overload_func"):
            found.setdefault(id(template.key), []).append(template._overload_func)
    return found
