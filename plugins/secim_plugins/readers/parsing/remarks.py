"""Lines that are no rows: comments above or within a table, and the notes at its foot."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import islice, pairwise
from typing import TYPE_CHECKING

import secim
from secim_plugins.readers.parsing.header import NO_VALUE

if TYPE_CHECKING:
    from secim_plugins.readers.parsing.layout import Layout, Record

MARKS = ("#", "%", "!", "^", "//")
"""What starts a comment. GEO's files of gene expression use ! and ^."""
COMMENTS = re.compile(
    rb"(?:[\r\n]*+((?:%b)[^\r\n]*+))++" % "|".join(map(re.escape, MARKS)).encode()
)
FOOTNOTE = re.compile(
    r"(?i:sources?|notes?|footnotes?|kaynak|not|quelle|fuente|fonte)\s?:|[*©†]|\(\w\)\s|_{3}"
)
FOOT_ROWS = 200


def last_comment_line(text: bytes) -> int:
    """The last of the marked lines at the top, which may yet be the header. Without any, 1."""
    comments = COMMENTS.match(text)
    if not comments or not text[comments.end() : comments.end() + 1000].strip():
        return 1
    return len(text[: comments.start(1) + 1].splitlines())


def is_comment(record: Record, layout: Layout) -> bool:
    """Whether a record starts with a mark, unlike the table's first row."""
    return record.cells[0].startswith(MARKS) and not layout.rows[0].cells[0].startswith(MARKS)


def foot_of(upwards: Iterable[Record], layout: Layout) -> Record | None:
    """The first of the notes below a table, given its records that are not empty, last first.

    The notes are the last records that look unlike rows, from the first that is plainly one.
    """
    if layout.width == 1:
        return None
    is_value, first, start = secim.spellings.is_value, layout.rows[0], None
    valued = [place for place, cell in enumerate(first.cells) if is_value(cell)]
    is_double_spaced = len(layout.rows) > 2 and layout.rows[1].line > _line_after(first)
    for record, above in pairwise(islice(upwards, FOOT_ROWS)):
        cells = [cell.strip(secim.spellings.PADDING) for cell in record.cells]
        lead, *others = filter(None, cells)
        is_ragged, is_words = len(cells) != layout.width, not any(map(is_value, others))
        if is_value(lead):
            if is_ragged and is_words and others:  # A numbered footnote.
                continue
            break
        # Gaps alone do not tell a row from a note: it takes a word where rows have a value.
        if others and not is_ragged and not any(_is_word(cells[place]) for place in valued):
            if is_words and valued and 2 * len(others) < layout.width:
                continue
            break
        is_marked = is_comment(record, layout) or (
            FOOTNOTE.match(cells[0]) and not FOOTNOTE.match(first.cells[0])
        )
        is_apart = is_words and record.line > _line_after(above) and not is_double_spaced
        is_sentence = not others and " " in cells[0] and (is_ragged or 0 in valued)
        if is_marked or is_apart or is_sentence:
            start = record
        elif not (is_words or is_ragged):
            break
    return start


def _line_after(record: Record) -> int:
    return record.line + 1 + sum(cell.count("\n") for cell in record.cells)


def _is_word(cell: str) -> bool:
    return cell not in NO_VALUE and not secim.spellings.is_value(cell)


def note_foot(start: Record, place: str) -> None:
    """Say that the record at this place, and all below it, are skipped."""
    words = secim.cells.shown(" ".join(filter(None, start.cells)))
    secim.note(f"the table ends above {place}; the notes below it ({words}) are skipped")
