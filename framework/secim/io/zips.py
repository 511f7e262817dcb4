"""A zip that holds one table."""

from __future__ import annotations

import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from secim.errors import InputError, join_names
from secim.io.limits import require_size
from secim.notes import collecting_notes, note

_NO_TABLE = re.compile(
    r"(^|/)(__MACOSX/|\.\w|~\$|(readme|licen[cs]e|index|thumbs)(\.\w+)?$)|\.(names|md|pdf|html?|docx?)$",
    re.IGNORECASE,
)


def is_zip(path: Path) -> bool:
    """Whether a file is named as a zip. A workbook is one too, but is not named so."""
    return path.suffix.lower() == ".zip"


def table_in(path: Path) -> zipfile.ZipInfo:
    """The one file in a zip, apart from hidden files and those that describe a table."""
    if not path.is_file():
        raise InputError("no such file")
    with zipfile.ZipFile(path) as archive:
        files = [each for each in archive.infolist() if not each.is_dir()]
    files = [each for each in files if not _NO_TABLE.search(each.filename)] or files
    if len(files) != 1:
        names = join_names(repr(each.filename) for each in files) or "nothing"
        raise InputError(f"a zip should hold one table, but this holds {names}. Unpack it")
    return files[0]


@contextmanager
def unzipped(path: Path) -> Iterator[Path]:
    """Yield a scratch copy of the table in a zip. Errors and notes name the zip in its place."""
    member = table_in(path)
    require_size(n_bytes=member.file_size)
    if not member.file_size:
        raise InputError(f"{member.filename!r} in it is empty")
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(path) as archive:
        copy = Path(folder) / f"table{''.join(PurePosixPath(member.filename).suffixes[-2:])}"
        with archive.open(member) as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target)
        try:
            with collecting_notes() as notes:
                yield copy
        except InputError as error:
            raise InputError(str(error).replace(str(copy), str(path))) from None
        finally:
            for message in notes:
                note(message.replace(str(copy), str(path)))
