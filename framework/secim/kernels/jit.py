"""The one way in which secim and its plugins compile a function."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, update_wrapper
from typing import Any, TypeVar, cast, overload

from secim.kernels.clock import CLOCK, pause_for_numba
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
    `options` go to ``numba.njit``. With ``inner=True`` a kernel cannot make arrays, and is spared
    the counting of references to those that it is given, which matters in an inner loop. A kernel
    is compiled again when its file, or any function or constant that it uses, has changed.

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
        if self.targetoptions.pop("inner", False):
            self.targetoptions["_nrt"] = False

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.dispatcher(*args, **kwargs)

    @cached_property
    def dispatcher(self) -> Callable[..., Any]:
        with CLOCK.paused():
            compiled = _prepared_numba().njit(**self.targetoptions)(self.py_func)
            from secim.kernels.cache import KernelCache

            # With no source file, or no folder that can be written, there is no cache.
            with suppress(RuntimeError, OSError):
                compiled._cache = KernelCache(self.py_func, self.targetoptions)
        return cast("Callable[..., Any]", compiled)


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
    pause_for_numba()
    return numba
