"""From a file to UTF-8 text."""

import codecs
import gzip
import io
from pathlib import Path

from charset_normalizer import from_bytes

import secim

SETTLE = "name its encoding with the `encoding` key or the --encoding option"
BLOCK_BYTES = 1 << 16


def utf8_of(path: Path, encoding: str | None) -> bytes:
    """The file's text as UTF-8, which is what Polars parses, without a byte-order mark."""
    content = _unpacked(path) if path.suffix.lower() == ".gz" else path.read_bytes()
    if encoding is None:
        encoding = _encoding_of(content)
        if encoding == "utf_8":
            return content.removeprefix(codecs.BOM_UTF8)
        secim.note(f"{path.name} is read as {encoding}. If its letters look wrong, {SETTLE}")
    try:
        return content.decode(encoding).encode().removeprefix(codecs.BOM_UTF8)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise secim.InputError(f"line {line} is not {encoding} text; {SETTLE}") from None


def _encoding_of(content: bytes) -> str:
    # Stretches of ASCII read alike in each candidate, so a large file need not be decoded for this.
    blocks = (content[start : start + BLOCK_BYTES] for start in range(0, len(content), BLOCK_BYTES))
    # Tables are not prose: judged by how tidy its text looks, valid UTF-8 can lose to cp1254. With
    # a sample of one byte the first encoding that decodes the whole file wins.
    match = from_bytes(
        b"".join(block for block in blocks if not block.isascii()),
        cp_isolation=["utf_8", "utf_16", "cp1254"],
        steps=1,
        chunk_size=1,
        threshold=100,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise secim.InputError(f"this is not UTF-8, UTF-16 or cp1254 text. If it is text, {SETTLE}")
    return match.encoding.replace("utf_16", "utf-16")


def _unpacked(path: Path) -> bytes:
    content = io.BytesIO()
    with gzip.open(path) as packed:
        while content.write(packed.read(BLOCK_BYTES)):
            secim.require_size(n_bytes=content.tell())
    return content.getvalue()
