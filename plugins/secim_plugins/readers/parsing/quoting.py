"""R's way of writing a missing word: a bare NA, where every other text is in quotes."""

import re

import secim
from secim_plugins.readers.parsing.header import NO_VALUE

QUOTED = re.compile(rb'"[^"]*"')
JUDGED_BYTES = 1 << 16


def quotes_text(text: bytes, offset: int, separator: str) -> bool:
    """Whether the first rows, which start at `offset`, quote all their words and nothing less."""
    start = text[offset : offset + JUDGED_BYTES]
    if b'"' not in start:
        return False
    needs_quotes = re.compile(rb"[%b\r\n]" % re.escape(separator.encode())).search
    if separator != " " and all(map(needs_quotes, QUOTED.findall(start))):
        return False
    outside = QUOTED.sub(b"", start).partition(b'"')[0].decode(errors="ignore")
    *cells, _ = re.split(rf"[{re.escape(separator)}\r\n]", outside)
    bare = set(cells).difference(NO_VALUE, secim.spellings.TRUE, secim.spellings.FALSE)
    return all(map(secim.spellings.is_value, bare))


def with_bare_na_marked(text: bytes, offset: int, separator: str) -> bytes:
    """The text with a question mark for each bare NA, since splitting loses the quotes."""
    starts = (each + b"NA" for each in (separator.encode(), b"\n", b"\r"))
    if all(text.find(start, max(offset - 1, 0)) < 0 for start in starts):
        return text
    edge = rb"[^%b\r\n]" % re.escape(separator.encode())
    cell = re.compile(rb'("[^"]*")|(?<!%b)NA(?!%b)' % (edge, edge))
    return text[:offset] + cell.sub(lambda match: match[1] or b"?", text[offset:])
