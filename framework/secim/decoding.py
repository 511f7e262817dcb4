"""Bytes to text, for tables and specs alike."""

import codecs

from secim.errors import InputError
from secim.notes import note

BLOCK_BYTES = 1 << 16


def decoded(raw: bytes, source: str, encoding: str | None = None) -> str:
    """The text of the file `source`, with a note if it is found not to be UTF-8.

    >>> decoded("yaş".encode("utf-8-sig"), "ders.toml")
    'yaş'
    """
    return as_utf8(raw, source, encoding, remedy="save it as UTF-8").decode()


def as_utf8(raw: bytes, source: str, encoding: str | None = None, *, remedy: str) -> bytes:
    """A file's content as UTF-8 with no byte-order mark, which for most files is `raw` itself.

    Without `encoding`, it is UTF-8, UTF-16 or cp1254. Messages end with the `remedy` for any other.
    """
    if encoding is None:
        encoding = _encoding_of(raw)
        if encoding is None:
            raise InputError(
                f"{source}: this is not UTF-8, UTF-16 or cp1254 text. If it is text, {remedy}"
            )
        if encoding == "utf-8":
            return raw.removeprefix(codecs.BOM_UTF8)
        note(f"{source} is read as {encoding}. If its letters look wrong, {remedy}")
    try:
        return raw.decode(encoding).encode().removeprefix(codecs.BOM_UTF8)
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(f"{source}: line {line} is not {encoding} text; {remedy}") from None


def _encoding_of(raw: bytes) -> str | None:
    from charset_normalizer import from_bytes

    # Stretches of ASCII tell nothing, and decoding them would add a third to reading a large table.
    blocks = (raw[start : start + BLOCK_BYTES] for start in range(0, len(raw), BLOCK_BYTES))
    # Tables are not prose: judged by how tidy its text looks, valid UTF-8 can lose to cp1254. With
    # a sample of one byte, the first encoding that decodes everything wins.
    match = from_bytes(
        b"".join(block for block in blocks if not block.isascii()),
        cp_isolation=["utf_8", "utf_16", "cp1254"],
        steps=1,
        chunk_size=1,
        threshold=100,
        preemptive_behaviour=False,
    ).best()
    return None if match is None else match.encoding.replace("_", "-")
