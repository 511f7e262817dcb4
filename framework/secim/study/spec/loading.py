"""From a TOML file or a dict to a validated spec."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

import tomli

from secim.api.registry import Registry
from secim.errors import InputError
from secim.io.encoding import decoded
from secim.options import validation_errors
from secim.study.spec.schema import FILE_KEYS, Spec

MAX_BYTES = 16 << 20
MAX_NESTING = 24

_TOO_DEEP = f"tables and lists are nested deeper than the limit of {MAX_NESTING}"
_TOP_KEYS = ("title", "seed", "metric", "tolerance")


def read_toml(path: Path) -> dict[str, Any]:
    """Parse a spec file, with the paths of its tables made relative to it."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: a spec can have at most {MAX_BYTES >> 20} MB")
        text = decoded(path.read_bytes(), str(path))
        # Readers compose the letters of names and levels, so those of a spec must match.
        composed = unicodedata.normalize("NFC", text)
        tables = tomli.loads(composed)
        as_written = tables if text == composed else tomli.loads(text)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except tomli.TOMLDecodeError as error:
        raise InputError(_syntax_message(path, error)) from None
    except RecursionError:
        raise InputError(f"{path}: {_TOO_DEEP}") from None
    for data, written in zip(_data_tables(tables), _data_tables(as_written), strict=True):
        for key in FILE_KEYS:
            if isinstance(data, dict) and isinstance(data.get(key), str):
                data[key] = _table_path(written[key], path.parent)
    return tables


def _data_tables(tables: dict[str, Any]) -> list[Any]:
    datasets = tables.get("datasets")
    return [tables.get("data"), *(datasets.values() if isinstance(datasets, dict) else ())]


def _table_path(written: str, folder: Path) -> Path:
    """The file that a spec names. Its letters may be composed, or decomposed as macOS has them."""
    # A spec from Windows may spell its path with backslashes.
    written = PureWindowsPath(written).as_posix()
    spellings = [
        written,
        unicodedata.normalize("NFC", written),
        unicodedata.normalize("NFD", written),
    ]
    paths = [
        folder / (table.expanduser() if table.parts[:1] == ("~",) else table)
        for table in map(Path, spellings)
    ]
    return next(filter(os.path.exists, paths), paths[0])


def validated(tables: Mapping[str, Any], registry: Registry, source: str) -> Spec:
    """Check a spec. An error names the `source` and the dotted key."""
    if _is_too_deep(tables, MAX_NESTING):
        raise InputError(f"{source}: {_TOO_DEEP}")
    try:
        with validation_errors(source):
            return Spec.model_validate(tables, context=registry)
    except InputError as error:
        if any(f".{key}: unknown key" in str(error) for key in _TOP_KEYS):
            raise InputError(
                f"{error}\nKeys of the whole spec go above its first [table]."
            ) from None
        raise


def _is_too_deep(value: Any, allowed: int) -> bool:
    if not isinstance(value, Mapping | list | tuple):
        return False
    inner = value.values() if isinstance(value, Mapping) else value
    return allowed == 0 or any(_is_too_deep(each, allowed - 1) for each in inner)


def _syntax_message(path: Path, error: tomli.TOMLDecodeError) -> str:
    line = error.doc.split("\n")[error.lineno - 1].strip()
    message = f"{path}: line {error.lineno}, column {error.colno}: {error.msg}\n    {line[:200]}"
    if path.suffix.lower() != ".toml":
        return message + "\nIf this is a table, name its target: secim run TABLE --target COL"
    if "\\" in line:
        return message + "\nWrite a path with forward slashes, or between 'single quotes'."
    if set(line) & set("“”‘’"):  # noqa: RUF001
        return message + '\nUse "straight quotes", not curly ones.'
    return message
