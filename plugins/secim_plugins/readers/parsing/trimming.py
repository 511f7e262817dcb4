"""Leaving out the rows and columns that are no part of the table."""

from dataclasses import replace

import polars as pl

import secim
from secim_plugins.readers.parsing.header import NO_VALUE

TOTALS = {"total", "totals", "grand total", "toplam", "genel toplam"}


def trimmed(grid: secim.cells.Grid) -> secim.cells.Grid:
    """Leave out empty rows, a last row of totals, and columns with neither name nor content."""
    grid = _without_totals(_without_empty_rows(grid))
    if grid.frame.is_empty():
        raise secim.InputError("the table has no rows")
    unnamed = [str(position) for position, name in enumerate(grid.names) if not name]
    names = [name or f"x{position}" for position, name in enumerate(grid.names)]
    void = [key for key in unnamed if _is_void(grid.frame[key])]
    if len(void) < len(unnamed) < len(names):
        key = next(key for key in unnamed if key not in void)
        advice = ". If it holds row names, ignore it" if key == "0" else ""
        secim.note(
            f"column {int(key) + 1} has no name in the header, so it is called x{key}{advice}"
        )
    return replace(grid, frame=grid.frame.drop(void) if void else grid.frame, names=names)


def _blank(column: pl.Series) -> pl.Series:
    if column.dtype != pl.String:
        return column.is_null()
    return (column.str.strip_chars(secim.spellings.PADDING) == "").fill_null(True)


def _is_void(column: pl.Series) -> bool:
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
    return grid.with_rows(pl.repeat(True, height, eager=True).scatter(rows, False))


def _without_totals(grid: secim.cells.Grid) -> secim.cells.Grid:
    frame, last = grid.frame, grid.frame.height - 1
    if last < 1:
        return grid
    cells = (
        (column, str(column[last] or "").strip(secim.spellings.PADDING))
        for column in frame.iter_columns()
    )
    column, label = next(((column, cell) for column, cell in cells if cell), (None, ""))
    if column is None or label.rstrip(":").lower() not in TOTALS or column.is_duplicated()[last]:
        return grid
    others = [cell for _, cell in cells if cell not in NO_VALUE]
    if not others or not all(map(secim.spellings.is_value, others)):
        return grid
    secim.note(f"{grid.place(last)} ({secim.cells.shown(label)}) holds totals, and is skipped")
    return replace(grid, frame=frame.head(last))
