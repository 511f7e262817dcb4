"""The rules for writing files: never over an input or another output, and whole or not at all."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from secim.errors import InputError, SecimError

_SCRATCH = re.compile(r"\.partial-[0-9a-f]{32}")
_DESCRIPTOR = re.compile(r"/dev/std(out|err)|/(dev|proc/\w+)/fd/\d+")


def is_same_file(one: Path, other: Path) -> bool:
    """Whether two paths lead to one file, through any link or spelling. It need not exist."""
    with suppress(OSError):
        return one.samefile(other)
    ignores_case = sys.platform in ("darwin", "win32")
    places = map(os.path.realpath, (one, other))
    return len({place.casefold() if ignores_case else place for place in places}) == 1


def require_apart(outputs: Iterable[Path], inputs: Iterable[Path] = ()) -> None:
    """Refuse an output that is one of the inputs, or is another of the outputs."""
    outputs, inputs = list(outputs), list(inputs)
    for place, output in enumerate(outputs):
        for file in inputs:
            if is_same_file(output, file):
                raise InputError(
                    f"cannot write {output}: it is the input itself, {file}. "
                    "Name another place for the output"
                )
        for other in outputs[:place]:
            if is_same_file(output, other):
                raise InputError(
                    f"two outputs would be written to {output}. Give each a name of its own"
                )


def require_writable(outputs: Iterable[Path | None], inputs: Iterable[Path] = ()) -> None:
    """Check the files that a user named for output, before any work is done."""
    named = [output for output in outputs if output is not None]
    require_apart(named, inputs)
    for output in named:
        with explaining_write_errors(output):
            if output.is_dir():
                raise InputError(f"cannot write {output}: this is a folder, not a file")
            if not output.parent.is_dir():
                raise InputError(f"cannot write {output}: there is no folder {output.parent}")
            if output.exists() and not os.access(output, os.W_OK):
                raise InputError(f"cannot write {output}: the file is read-only")


@contextmanager
def explaining_write_errors(path: Path) -> Iterator[None]:
    """Turn a failure to write, such as a full disk, into a message that names the file."""
    try:
        yield
    except BrokenPipeError:  # The reader, such as `head`, has closed the pipe.
        raise
    except OSError as error:
        raise SecimError(f"cannot write {path}: {error.strerror or error}") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, whose file takes the place of `path` if the block raises nothing.

    The file keeps its permissions, and a symbolic link goes on pointing to it. A pipe or a device
    cannot be replaced, so its own path is yielded.
    """
    with explaining_write_errors(path):
        if _DESCRIPTOR.fullmatch(path.as_posix()) or (path.exists() and not path.is_file()):
            yield path
            return
        target = Path(os.path.realpath(path))
        # The name leaves out that of the file, which may be as long as the file system allows.
        scratch = target.with_name(f".partial-{uuid4().hex}")
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            with suppress(OSError):  # There is no old file, or the file system has no permissions.
                shutil.copymode(target, scratch)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Replace a file's content with UTF-8 text, atomically."""
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode())


def require_absent(path: Path) -> None:
    """Refuse a path that exists, even as a dangling link."""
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
            with replacing(path) as scratch:
                scratch.write_bytes(content)
                path.touch(exist_ok=False)  # The file may have appeared since the check.
                created.append(path)
    except BaseException:
        for path in created:
            path.unlink()
        for folder in sorted(folders, reverse=True):
            with suppress(OSError):
                folder.rmdir()
        raise


def remove_scratch_files(folder: Path) -> None:
    """Delete what a killed `replacing` left in a folder to which no other process is writing."""
    for file in folder.iterdir():
        if _SCRATCH.fullmatch(file.name):
            file.unlink(missing_ok=True)


@contextmanager
def locked(path: Path, refusal: str) -> Iterator[None]:
    """Hold a lock that dies with this process, or raise `refusal` if another has it."""
    from filelock import FileLock, Timeout

    lock = FileLock(path, blocking=False)
    with explaining_write_errors(path):
        try:
            lock.acquire()
        except Timeout:
            raise SecimError(refusal) from None
    try:
        yield
    finally:
        lock.release()


def table_name(path: Path) -> str:
    """A table's file name without its ending: ``loans`` for ``loans.csv.gz``."""
    return Path(path.name.removesuffix(".gz").removesuffix(".zip")).stem


def table_ending(path: Path) -> str:
    """The ending that names a table's format: ``.csv`` for ``loans.CSV.gz``."""
    return Path(path.name.lower().removesuffix(".gz")).suffix
