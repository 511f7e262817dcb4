"""The one way in which secim and its plugins compile a function."""

from __future__ import annotations

import inspect
import zlib
from collections.abc import Callable
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from typing import Any, TypeVar, cast, overload

from secim.notes import log

Function = TypeVar("Function", bound=Callable[..., Any])


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile a function with Numba on its first call, and keep the machine code on disk.

    Numba is not imported until then, so a component and its kernels can share a file and still be
    quick to list. Kernels release the GIL, divide as NumPy does, and can call one another.
    `options` go to ``numba.njit``.

    >>> @kernel
    ... def total(values):
    ...     return values.sum()
    """
    if function is None:
        return lambda function: _Kernel(function, options)
    return _Kernel(function, options)


class _Kernel:
    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        update_wrapper(self, function)
        # Numba's inliner looks for these two attribute names.
        self.py_func = function
        self.targetoptions = {"nogil": True, "error_model": "numpy", **options}

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.dispatcher(*args, **kwargs)

    @cached_property
    def dispatcher(self) -> Callable[..., Any]:
        njit = _prepared_numba().njit
        # Numba names the cache file after the function and watches only the function's own file.
        self.py_func.__qualname__ = self.py_func.__name__ + _helpers_stamp(self.py_func)
        try:
            compiled = njit(cache=True, **self.targetoptions)(self.py_func)
        except RuntimeError:  # No folder for the cache can be written.
            compiled = njit(**self.targetoptions)(self.py_func)
        return cast("Callable[..., Any]", compiled)


def _helpers_stamp(function: Callable[..., Any]) -> str:
    """A suffix that changes when a compiled helper in another file is edited."""
    reached = [function]
    for caller in reached:
        for name in caller.__code__.co_names:
            helper = getattr(caller.__globals__.get(name), "__wrapped__", None)
            if inspect.isfunction(helper) and helper not in reached:
                reached.append(helper)
    files = {helper.__code__.co_filename for helper in reached} - {function.__code__.co_filename}
    sources = b"".join(Path(file).read_bytes() for file in sorted(files))
    return f"_{zlib.crc32(sources):08x}" if files else ""


@cache
def _prepared_numba() -> Any:
    """Import Numba, teach it to call a `_Kernel`, and have it announce its first compilation."""
    import numba
    from numba.core import event
    from numba.extending import typeof_impl

    class Announcer(event.Listener):
        announced = False

        def on_start(self, event: Any) -> None:
            if not self.announced:
                self.announced = True
                log.info("Compiling kernels for this machine. Later runs reuse them.")

        def on_end(self, event: Any) -> None:
            pass

    typeof_impl.register(_Kernel)(lambda value, _: numba.typeof(value.dispatcher))
    event.register("numba:compile", Announcer())
    return numba
