"""Machine code on disk. What is stale or damaged is compiled again, and saving may fail."""

from __future__ import annotations

import hashlib
import pickle
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.serialize import dumps

from secim.kernels.clock import CLOCK
from secim.kernels.digest import kernel_digest


class KernelCache(FunctionCache):
    """Numba's cache of one function, which by itself watches only that function's file."""

    def __init__(self, function: Callable[..., Any], options: Mapping[str, Any]) -> None:
        digest = kernel_digest(function, options)
        if function.__closure__:
            # Kernels from one factory would share their files, and their names in the machine code.
            function.__qualname__ = f"{function.__name__}_{digest.hex()[:16]}"
        super().__init__(function)
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, digest)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # A damaged pickle can raise any exception.
        with CLOCK.paused(), suppress(Exception):
            return super().load_overload(sig, target_context)
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with CLOCK.paused(), suppress(OSError):
            super().save_overload(sig, data)


class _CheckedFiles(IndexDataCacheFile):
    """An index, and a file of machine code for each signature, with its key and a checksum.

    Numba writes the index first. After a failed write, or two processes writing at once, the index
    can name a file that holds older code, or the code for another signature.
    """

    def save(self, key: Any, data: Any) -> None:
        content = dumps((key, data))
        super().save(key, (self._checksum(content), content))

    def load(self, key: Any) -> Any:
        checksum, content = super().load(key) or (None, b"")
        if checksum != self._checksum(content):
            return None
        saved_key, data = pickle.loads(content)
        return data if saved_key == key else None

    def _load_index(self) -> Any:
        with suppress(Exception):
            index = super()._load_index()
            # A damaged name could be that of any other file.
            if set(index.values()) == {self._data_name(n + 1) for n in range(len(index))}:
                return index
        return {}

    def _checksum(self, content: bytes) -> bytes:
        return hashlib.sha256(self._source_stamp + content).digest()
