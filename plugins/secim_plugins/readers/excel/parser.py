"""From a workbook to the cells of one sheet."""

import logging
from collections.abc import Iterator
from datetime import date, time
from itertools import starmap
from pathlib import Path
from typing import Any

import fastexcel
import polars as pl

import secim
from secim_plugins.readers.excel import Excel
from secim_plugins.readers.excel.xlsx import note_lost_values, require_declared_sizes
from secim_plugins.readers.layout import (
    HEAD_ROWS,
    Record,
    column_names,
    find_layout,
    head_of,
    is_filled,
)
from secim_plugins.readers.trimming import footer_of, note_footer, trimmed

SHEET_OPTION = "the `sheet` key or the --sheet option"
DAY_OF_BARE_TIMES = date(1899, 12, 31)

# It warns of each empty column.
logging.getLogger("fastexcel").addHandler(logging.NullHandler())


def sheet_cells(path: Path, reader: Excel) -> secim.cells.Grid:
    """The cells of the chosen sheet. Columns that the workbook stores as one type keep it."""
    require_declared_sizes(path)
    book = fastexcel.read_excel(path.read_bytes())
    name, sheet = _choose(book, reader.sheet)
    skipped = reader.skip_rows or 0
    texts = _keyed(sheet)
    numbered = enumerate(texts.slice(skipped).iter_rows(buffer_size=HEAD_ROWS), skipped + 1)
    layout = find_layout(list(head_of(starmap(_record, numbered))), reader, "row")
    first_row = layout.rows[0].line
    rows = range(texts.height, first_row - 1, -1)
    upwards = (_record(row, texts.row(row - 1)) for row in rows)
    end = texts.height + 1
    if footer := footer_of(filter(is_filled, upwards), layout):
        note_footer(footer, f"row {footer.line}")
        end = footer.line
    note_lost_values(path, name, range(first_row, end))
    texts = texts.head(end - 1)

    def load(**options: Any) -> list[pl.Series]:
        rows = _load(book, name, first_row - 1, n_rows=end - first_row, **options)
        return _keyed(rows).get_columns()

    # fastexcel takes words such as NA for missing cells. That is left to type inference.
    columns = [
        text if text.count() > stored.count() else stored
        for stored, text in zip(load(), texts.slice(first_row - 1), strict=True)
    ]
    decimal = None
    if any(column.dtype == pl.String and _has_numerals(column) for column in columns):
        columns, decimal = _with_exact_numbers(
            columns, load(dtypes="float"), load(dtypes="boolean"), reader.decimal or "."
        )
    grid = secim.cells.Grid(
        pl.DataFrame(list(map(_narrowed, columns))),
        column_names(layout, "row"),
        lambda row: f"row {first_row + row}",
        decimal=decimal,
        header_is_guessed=reader.header is None,
    )
    return trimmed(grid)


def _keyed(sheet: fastexcel.ExcelSheet) -> pl.DataFrame:
    return secim.cells.Grid.of(sheet.to_polars()).frame


def _record(row: int, cells: tuple[str | None, ...]) -> Record:
    return Record(row, [cell or "" for cell in cells])


def _load(
    book: fastexcel.ExcelReader, name: str, skip_rows: int, **options: Any
) -> fastexcel.ExcelSheet:
    sheet: fastexcel.ExcelSheet = book.load_sheet(
        name, header_row=None, skip_rows=skip_rows, schema_sample_rows=None, **options
    )
    return sheet


def _choose(
    book: fastexcel.ExcelReader, wanted: str | int | None
) -> tuple[str, fastexcel.ExcelSheet]:
    """A sheet's name, and its cells as text."""
    names = book.sheet_names
    listed = ", ".join(map(secim.cells.short_repr, names[:20]))

    def loaded(names: list[str]) -> Iterator[tuple[str, fastexcel.ExcelSheet]]:
        return ((name, _load(book, name, 0, dtypes="string")) for name in names)

    if wanted is not None:
        by_number = {str(number): name for number, name in enumerate(names, 1)}
        name = wanted if wanted in names else by_number.get(str(wanted))
        if not isinstance(name, str):
            raise secim.InputError(f"there is no sheet {wanted!r}. Its sheets: {listed}")
        return next(loaded([name]))
    tables = (
        (name, sheet)
        for name, sheet in loaded(names)
        if sheet.visible == "visible" and min(sheet.height, sheet.width) > 1
    )
    name, sheet = next(tables, None) or next(loaded(names))
    if len(names) > 1:
        chosen = secim.cells.short_repr(name)
        secim.note(f"sheet {chosen} is read, of {listed}. Choose another with {SHEET_OPTION}")
    return name, sheet


def _has_numerals(column: pl.Series) -> bool:
    return column.cast(pl.Float64, strict=False).count() > 0


def _with_exact_numbers(
    columns: list[pl.Series], numbers: list[pl.Series], booleans: list[pl.Series], mark: str
) -> tuple[list[pl.Series], str | None]:
    """Undo fastexcel's rounding to nine decimals of the numbers that share a column with text.

    Only a cell that is stored as a number converts to a boolean, which tells it from a text of
    digits. Also gives the decimal `mark`, if any such number is now written with it.
    """
    exact, decimal = [], None
    for column, number, boolean in zip(columns, numbers, booleans, strict=True):
        if column.dtype == pl.String:
            is_fraction = (boolean.is_not_null() & (number != number.round())).fill_null(False)
            if is_fraction.any():
                text = number.cast(pl.String).str.replace(".", mark, literal=True)
                column, decimal = column.zip_with(~is_fraction, text), mark
        exact.append(column)
    return exact, decimal


def _narrowed(column: pl.Series) -> pl.Series:
    """A workbook stores integers as floats, and both dates and times as timestamps."""
    if column.dtype == pl.Null:
        return column.cast(pl.String)
    if column.dtype == pl.Float64 and ((column == column.round()) & (column.abs() < 2**53)).all():
        return column.cast(pl.Int64)
    if column.dtype == pl.Datetime:
        if (column.dt.date() == DAY_OF_BARE_TIMES).all():
            return column.dt.time()
        is_date = (column.dt.time() == time()).all()
        return column.dt.date() if is_date else column.dt.cast_time_unit("us")
    return column
