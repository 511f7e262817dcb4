"""Bytes to text, for tables and specs alike."""

import codecs
import gzip
import io
import re
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

from secim.errors import InputError
from secim.io.limits import require_size
from secim.notes import note

BLOCK_BYTES = 1 << 16
GZIP_BLOCK_BYTES = 1 << 20
SAMPLE_LINES = 10_000
WORD = re.compile(rb"[^\0-/;]+")
"""No byte of a letter, in any encoding, is a semicolon or comes before the digits."""


def decoded(raw: bytes, source: str) -> str:
    """The text of the file `source`, with a note if it is found not to be UTF-8.

    >>> decoded("yaş".encode("utf-8-sig"), "ders.toml")
    'yaş'
    """
    return _as_utf8(raw, source, None, "save it as UTF-8").decode()


def read_utf8(path: Path, encoding: str | None = None) -> bytes:
    """A file's text as UTF-8 with no byte-order mark. One that ends in .gz is decompressed.

    Without `encoding`, any other than UTF-8 is detected, and named in a note.
    """
    raw = _decompressed(path) if path.suffix.lower() == ".gz" else path.read_bytes()
    remedy = "name its encoding with the `encoding` key or the --encoding option"
    return _as_utf8(raw, str(path), encoding, remedy)


def _decompressed(path: Path) -> bytes:
    content = io.BytesIO()
    with gzip.open(path) as file:
        while content.write(file.read(GZIP_BLOCK_BYTES)):
            require_size(n_bytes=content.tell())
    return content.getvalue()


def _as_utf8(raw: bytes, source: str, encoding: str | None, remedy: str) -> bytes:
    try:
        if encoding is not None:
            return raw.decode(encoding).encode().removeprefix(codecs.BOM_UTF8)
        if _is_utf8(raw):
            return raw.removeprefix(codecs.BOM_UTF8)
        import webencodings  # type: ignore[import-untyped]

        text, found = webencodings.decode(raw, _legacy_encoding(raw), errors="strict")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        name = encoding or error.encoding.replace("charmap", "readable")
        raise InputError(f"{source}: line {line} is not {name} text; {remedy}") from None
    note(f"{source} is read as {found.codec_info.name}. If its letters look wrong, {remedy}")
    return str(text).encode()


def _is_utf8(raw: bytes) -> bool:
    # Stretches of ASCII tell nothing, and decoding them would add a third to reading a large table.
    blocks = (raw[start : start + BLOCK_BYTES] for start in range(0, len(raw), BLOCK_BYTES))
    try:
        b"".join(block for block in blocks if not block.isascii()).decode()
    except UnicodeDecodeError:
        return False
    return True


def _legacy_encoding(raw: bytes) -> str:
    """The detector's guess, by its name in the WHATWG Encoding Standard."""
    if not find_spec("chardetng_py"):  # It has no wheel for Python 3.15.
        return "windows-1254"
    from chardetng_py import detect  # type: ignore[import-untyped]

    # Each word counts once: a level in a thousand rows is no more evidence than in one.
    lines = islice((line for line in io.BytesIO(raw) if not line.isascii()), SAMPLE_LINES)
    words = dict.fromkeys(word for word in WORD.findall(b"".join(lines)) if not word.isascii())
    # A table has few letters to judge by. The country and one Turkish word settle close calls, such
    # as a name in capitals that is also valid Chinese, in favour of Turkish and Western text.
    name: str = detect(b" ".join(["İçin".encode("cp1254"), *words, b""]), tld=b"tr")
    return name.replace("cp874", "windows-874")
