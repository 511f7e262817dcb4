"""From a path and reader options to a frame, within the limits on a table's size."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from secim.api.component import Reader
from secim.api.registry import Registry
from secim.errors import InputError, SecimError, join_names

if TYPE_CHECKING:
    import polars as pl

LIMITS = {"rows": 100_000_000, "columns": 1_000_000, "cells": 1_000_000_000, "bytes": 8 * 10**9}


def reader_name(path: Path, registry: Registry) -> str:
    """The name of the reader that claims the longest ending of this file's name."""
    readers = [cast("type[Reader]", offer.component) for offer in registry.offers("reader")]
    claims = {ending: reader.name for reader in readers for ending in reader.endings}
    matching = [ending for ending in claims if path.name.lower().endswith(ending)]
    if not matching:
        raise InputError(
            f"no reader is known for {path.name}. Known endings: {join_names(sorted(claims))}. "
            "Name a reader with the `use` key or the --reader option"
        )
    return claims[max(matching, key=len)]


def reader_for(path: Path, options: Mapping[str, Any], registry: Registry) -> Reader:
    """The reader that ``options["use"]`` names, or else the one for this file's ending."""
    use = options.get("use") or reader_name(path, registry)
    return Reader.named({**options, "use": use}, registry)


def read_frame(
    path: Path, reader: Reader, *, verbatim: bool = False, categorical: Collection[str] = ()
) -> pl.DataFrame:
    """Read a table, typed or as the file spells it. Any fault is an `InputError` that names it."""
    import polars as pl

    with reading_errors(path):
        if not path.is_file():
            raise InputError("this is a folder, not a file" if path.is_dir() else "no such file")
        if not (size := path.stat().st_size):
            raise InputError("the file is empty")
        require_size(n_bytes=size)
        frame: object = (
            reader.read_verbatim(path) if verbatim else reader.read_declared(path, categorical)
        )
        if not isinstance(frame, pl.DataFrame):
            raise InputError(
                f"reader {reader.name!r} gave {type(frame).__name__}, not a Polars DataFrame"
            )
        if frame.is_empty():
            raise InputError("the table has no rows")
        require_size(*frame.shape)
    return frame


def require_size(n_rows: int = 0, n_columns: int = 0, *, n_bytes: int = 0) -> None:
    """Refuse a table past the limits. A reader calls this as soon as it knows a size.

    >>> require_size(1_000_000, 100)
    """
    sizes = {"rows": n_rows, "columns": n_columns, "cells": n_rows * n_columns, "bytes": n_bytes}
    for unit, size in sizes.items():
        if size > LIMITS[unit]:
            raise InputError(
                f"the table has at least {size:,} {unit}, and the limit is {LIMITS[unit]:,}. "
                "Save a sample of its rows, or fewer columns"
            )


@contextmanager
def reading_errors(path: Path, expected: str = "a table") -> Iterator[None]:
    """Turn whatever fails in the block into an `InputError` that names the file, once."""
    try:
        yield
    except InputError as error:
        if path.name in str(error).partition(": ")[0]:
            raise
        raise InputError(f"{path}: {error}") from None
    except (SecimError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in a library written in Rust is no Exception.
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        raise InputError(f"{path}: cannot be read as {expected}: {cause}") from error
