"""From a file, gzipped or not, to the UTF-8 text that Polars parses."""

import gzip
import io
from pathlib import Path

import secim

REMEDY = "name its encoding with the `encoding` key or the --encoding option"
BLOCK_BYTES = 1 << 20


def text_of(path: Path, encoding: str | None) -> bytes:
    """The file's text as UTF-8."""
    content = _unpacked(path) if path.suffix.lower() == ".gz" else path.read_bytes()
    return secim.as_utf8(content, str(path), encoding, remedy=REMEDY)


def _unpacked(path: Path) -> bytes:
    content = io.BytesIO()
    with gzip.open(path) as packed:
        while content.write(packed.read(BLOCK_BYTES)):
            secim.require_size(n_bytes=content.tell())
    return content.getvalue()
