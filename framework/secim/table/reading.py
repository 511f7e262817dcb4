"""From a path and reader options to a frame."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from secim.components import Reader
from secim.errors import InputError, listed
from secim.registry import Registry

if TYPE_CHECKING:
    import polars as pl


def reader_name(path: Path, registry: Registry) -> str:
    """The name of the reader that claims the longest ending of this file's name."""
    readers = [cast("type[Reader]", offer.component) for offer in registry.offers("reader")]
    claims = {ending: reader.name for reader in readers for ending in reader.endings}
    matching = [ending for ending in claims if path.name.lower().endswith(ending)]
    if not matching:
        raise InputError(
            f"no reader is known for {path.name}. Known endings: {listed(sorted(claims))}. "
            "Name a reader with the `use` key or the --reader option"
        )
    return claims[max(matching, key=len)]


def reader_for(path: Path, options: Mapping[str, Any], registry: Registry) -> Reader:
    """The reader that ``options["use"]`` names, or else the one for this file's ending."""
    use = options.get("use") or reader_name(path, registry)
    return Reader.named({**options, "use": use}, registry)


def read_frame(path: Path, reader: Reader) -> pl.DataFrame:
    """Read a table. Any fault of the file is an `InputError` that names it."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    return reader.read(path)
