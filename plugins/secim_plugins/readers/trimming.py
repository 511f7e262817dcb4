"""Leaving out what is not part of the table: a footer, totals, and empty rows and columns."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice, pairwise

import polars as pl

import secim
from secim_plugins.readers.layout import Layout, Record, with_default_names

FOOTNOTE = re.compile(
    r"(?i:sources?|notes?|footnotes?|kaynak|not|quelle|fuente|fonte)\s?:|[*©†]|\(\w\)\s|_{3}"
)
FOOTER_ROWS = 200
TOTALS = {"total", "totals", "grand total", "toplam", "genel toplam"}


def footer_of(upwards: Iterable[Record], layout: Layout) -> Record | None:
    """The first of the notes below a table, given its records that are not empty, last first.

    The notes are the last records that look unlike rows, from the first that is clearly one.
    """
    if layout.width == 1:
        return None
    is_value, first, start = secim.cells.is_value, layout.rows[0], None
    value_columns = [place for place, cell in enumerate(first.cells) if is_value(cell)]
    is_double_spaced = len(layout.rows) > 2 and layout.rows[1].line > _line_after(first)
    for record, above in pairwise(islice(upwards, FOOTER_ROWS)):
        cells = record.stripped()
        lead, *others = filter(None, cells)
        is_ragged, is_words = len(cells) != layout.width, not any(map(is_value, others))
        if is_value(lead):
            if is_ragged and is_words and others:  # A numbered footnote.
                continue
            break
        # A row may have missing cells. A note has a word where rows have a value.
        if others and not is_ragged and not any(_is_word(cells[place]) for place in value_columns):
            if is_words and value_columns and 2 * len(others) < layout.width:
                continue
            break
        is_marked = layout.is_comment(record) or (
            FOOTNOTE.match(cells[0]) and not FOOTNOTE.match(first.cells[0])
        )
        is_apart = is_words and record.line > _line_after(above) and not is_double_spaced
        is_sentence = not others and " " in cells[0] and (is_ragged or 0 in value_columns)
        if is_marked or is_apart or is_sentence:
            start = record
        elif not (is_words or is_ragged):
            break
    return start


def _line_after(record: Record) -> int:
    return record.line + 1 + sum(cell.count("\n") for cell in record.cells)


def _is_word(cell: str) -> bool:
    return cell not in secim.cells.MISSING and not secim.cells.is_value(cell)


def note_footer(start: Record, place: str) -> None:
    """Say that the record at this place, and all below it, are skipped."""
    words = secim.cells.short_repr(" ".join(filter(None, start.cells)))
    secim.note(f"the table ends above {place}; the notes below it ({words}) are skipped")


def trimmed(grid: secim.cells.Grid) -> secim.cells.Grid:
    """Leave out empty rows, a last row of totals, and columns with neither name nor content."""
    grid = _without_totals(_without_empty_rows(grid))
    if grid.frame.is_empty():
        raise secim.InputError("the table has no rows")
    unnamed = [str(position) for position, name in enumerate(grid.names) if not name]
    names = with_default_names(grid.names)
    empty = [key for key in unnamed if _is_empty(grid.frame[key])]
    if len(empty) < len(unnamed) < len(names):
        at = next(int(key) for key in unnamed if key not in empty)
        advice = "" if at else ". If it holds row names, ignore it"
        secim.note(
            f"column {at + 1} has no name in the header, so it is called {names[at]}{advice}"
        )
    return replace(grid, frame=grid.frame.drop(empty) if empty else grid.frame, names=names)


def _blank(column: pl.Series) -> pl.Series:
    if column.dtype != pl.String:
        return column.is_null()
    return (column.str.strip_chars(secim.cells.PADDING) == "").fill_null(True)


def _is_empty(column: pl.Series) -> bool:
    return (column.dtype == pl.String or column.has_nulls()) and _blank(column).all()


def empty_rows(frame: pl.DataFrame) -> pl.Series:
    """The positions of the rows in which every cell is blank."""
    rows = _blank(frame.to_series(0)).arg_true()
    for column in frame.iter_columns():
        if rows.is_empty():
            break
        rows = rows.filter(_blank(column.gather(rows)))
    return rows


def _without_empty_rows(grid: secim.cells.Grid) -> secim.cells.Grid:
    rows, height = empty_rows(grid.frame), grid.frame.height
    if rows.is_empty():
        return grid
    if rows[0] < height - len(rows):
        secim.note(f"empty rows are skipped: {len(rows):,}, the first in {grid.place(rows[0])}")
    is_kept = pl.repeat(True, height, eager=True).scatter(rows, False)
    kept = is_kept.arg_true()
    return replace(grid, frame=grid.frame.filter(is_kept), place=lambda row: grid.place(kept[row]))


def _without_totals(grid: secim.cells.Grid) -> secim.cells.Grid:
    frame, last = grid.frame, grid.frame.height - 1
    if last < 1:
        return grid
    cells = (
        (column, str(column[last] or "").strip(secim.cells.PADDING))
        for column in frame.iter_columns()
    )
    column, label = next(((column, cell) for column, cell in cells if cell), (None, ""))
    if column is None or label.rstrip(":").lower() not in TOTALS or column.is_duplicated()[last]:
        return grid
    others = [cell for _, cell in cells if cell not in secim.cells.MISSING]
    if not others or not all(map(secim.cells.is_value, others)):
        return grid
    secim.note(f"{grid.place(last)} ({secim.cells.short_repr(label)}) holds totals, and is skipped")
    return replace(grid, frame=frame.head(last))
