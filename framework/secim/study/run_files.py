"""The files that secim writes in a run folder, told apart from the user's own by their digests."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from secim.io.files import explaining_write_errors, require_apart, write_text
from secim.notes import note
from secim.study.result import RESULT_FILE, RUN_FILE, SPEC_FILE

REPORT_FILE = "report.html"
MARKDOWN_FILE = "scores.md"
LATEX_FILE = "scores.tex"
FIGURES = "figures"
TABLE_FILES = ("scores.csv", "columns.csv", "splits.csv", "curve.csv", "ranks.csv", "pairs.csv")
MANIFEST_FILE = ".written.json"

_RESULTS = (RESULT_FILE, SPEC_FILE, RUN_FILE, *TABLE_FILES)
RUN_OUTPUTS = (*_RESULTS, REPORT_FILE, MANIFEST_FILE)
"""What a run writes. The other files come from ``secim report``."""

_CHARTS = ("scores", "gains", "claims", "sizes", "costs", "frequencies", "leaks", "permutations")
_VIEWS = (
    *(REPORT_FILE, MARKDOWN_FILE, LATEX_FILE),
    *(f"{FIGURES}/{chart}.svg" for chart in (*_CHARTS, "path-[0-9]", "ranks-*")),
)


class RunFiles:
    """A run folder's files. Only one that is exactly as secim wrote it is replaced or deleted."""

    def __init__(self, folder: Path, inputs: Iterable[Path] = ()) -> None:
        self._folder, self._inputs = folder, list(inputs)

    def paths(self) -> list[Path]:
        """The files that a run may write, move or delete."""
        return [self._folder / name for name in (*RUN_OUTPUTS, *self._views())]

    def write(self, texts: Mapping[str, str]) -> None:
        """Write files, in order. A file of the user's in such a place is first renamed."""
        require_apart((self._folder / name for name in texts), self._inputs)
        manifest = self._manifest()
        for name, text in texts.items():
            path, digest = self._folder / name, _digest(text.encode())
            with explaining_write_errors(path):
                path.parent.mkdir(exist_ok=True)
                present = _digest_of(path)
                is_ours = present in [digest, *manifest.get(name, ())]
                if not is_ours and os.path.lexists(path):
                    _keep_beside(path)
            # Both digests are saved first, so that either content is known after a kill.
            manifest[name] = [present, digest] if present and is_ours else [digest]
        write_text(self._folder / MANIFEST_FILE, json.dumps(manifest))
        for name, text in texts.items():
            write_text(self._folder / name, text)

    def remove_views(self) -> None:
        """Delete the report and the exports, except those that the user has changed."""
        manifest = self._manifest()
        for name in self._views():
            with explaining_write_errors(path := self._folder / name):
                if _digest_of(path) in manifest.get(name, ()):
                    path.unlink()
                    self._remove_emptied(path.parent)

    def move_to(self, other: Path) -> None:
        """Move the run's files to another folder, the result first and the manifest last."""
        for name in (*_RESULTS, *self._views(), MANIFEST_FILE):
            if os.path.lexists(path := self._folder / name):
                (other / name).parent.mkdir(exist_ok=True)
                shutil.move(path, other / name)
                self._remove_emptied(path.parent)

    def _views(self) -> list[str]:
        """The report and the exports that are there, less those that secim never wrote."""
        manifest = self._manifest()
        return [name for name in self._named_as_views() if name in manifest]

    def _named_as_views(self) -> list[str]:
        found = (file for pattern in _VIEWS for file in self._folder.glob(pattern))
        return [file.relative_to(self._folder).as_posix() for file in found]

    def _manifest(self) -> dict[str, list[str]]:
        """For each file's name, the digests of the contents that secim may have left there."""
        with suppress(OSError, ValueError, AttributeError, TypeError):
            saved = json.loads((self._folder / MANIFEST_FILE).read_bytes())
            return {name: list(map(str, digests)) for name, digests in saved.items()}
        # With no record, a view moves with its result, but is never replaced or deleted.
        return {name: [] for name in self._named_as_views()}

    def _remove_emptied(self, folder: Path) -> None:
        if folder != self._folder:
            with suppress(OSError):
                folder.rmdir()


def _keep_beside(path: Path) -> None:
    places = (path.with_stem(f"{path.stem}.kept-{number}") for number in count(1))
    kept = path.rename(next(place for place in places if not os.path.lexists(place)))
    note(f"{path} may hold changes of yours, so it is kept as {kept.name}")


def _digest_of(path: Path) -> str | None:
    return _digest(path.read_bytes()) if path.is_file() and not path.is_symlink() else None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
