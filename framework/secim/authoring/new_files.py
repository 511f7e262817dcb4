"""Writing files for the user to start from, never over anything of theirs."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from secim.errors import InputError
from secim.io.files import explaining_write_errors, write_new


def require_absent(path: Path) -> None:
    """Refuse a path at which there is something, be it only a dangling link."""
    if os.path.lexists(path):
        raise InputError(f"{path} exists already. Move it away, or name another place with --out")


def create(files: Mapping[Path, bytes]) -> None:
    """Write all of these new files, or none of them."""
    for path in files:
        require_absent(path)
    folders = {folder for path in files for folder in path.parents if not os.path.lexists(folder)}
    created = []
    try:
        for path, content in files.items():
            with explaining_write_errors(path):
                path.parent.mkdir(parents=True, exist_ok=True)
            write_new(path, content)
            created.append(path)
    except BaseException:
        for path in created:
            path.unlink()
        for folder in sorted(folders, reverse=True):
            with suppress(OSError):
                folder.rmdir()
        raise
