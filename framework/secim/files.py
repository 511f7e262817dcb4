"""Writing a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from secim.errors import SecimError


@contextmanager
def explaining_write_errors(path: Path) -> Iterator[None]:
    """Turn a failure to write, such as a full disk, into a message that names the file."""
    try:
        yield
    except OSError as error:
        raise SecimError(f"cannot write {path}: {error.strerror or error}") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, which takes its place if the block ends well."""
    scratch = path.with_name(f".partial-{os.getpid()}-{path.name}")
    with explaining_write_errors(path):
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Replace a file's content with UTF-8 text, atomically."""
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode())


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
