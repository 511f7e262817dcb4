"""Saving a frame in the format that a file's ending names, with no value changed."""

import io
from pathlib import Path

import polars as pl

from secim.errors import InputError, join_names
from secim.io.files import replacing
from secim.text import comparable, spreadsheet_safe

TYPED_ENDINGS = (".parquet", ".xlsx")
ENDINGS = (".csv", ".tsv", *TYPED_ENDINGS)
SHEET_ROWS, SHEET_COLUMNS, CELL_CHARACTERS = 1_048_575, 16_384, 32_767
SHEET_DIGITS = 15
FIRST_SHEET_YEAR = 1901


def require_known_ending(path: Path) -> None:
    """Refuse a file whose ending names no format that `write_frame` writes."""
    if path.suffix.lower() not in ENDINGS:
        raise InputError(f"{path}: the name should end in one of {join_names(ENDINGS)}")


def write_frame(frame: pl.DataFrame, path: Path, *, semicolons: bool = False) -> None:
    """Write a frame atomically. With `semicolons`, those separate the cells of a .csv file."""
    ending = path.suffix.lower()
    for name, dtype in frame.schema.items():
        if ending != ".parquet" and (dtype.is_nested() or dtype == pl.Binary):
            raise InputError(f"column {name!r} holds {dtype} cells, which only .parquet can keep")
    with replacing(path) as scratch:
        if ending == ".parquet":
            # Through memory, so that a full disk raises OSError and not Polars' own error.
            frame.write_parquet(content := io.BytesIO())
            scratch.write_bytes(content.getbuffer())
        elif ending == ".xlsx":
            _write_workbook(frame, scratch)
        else:
            _write_text(frame, scratch, "\t" if ending == ".tsv" else ";" if semicolons else ",")


def write_listing(frame: pl.DataFrame, path: Path) -> None:
    """Write a table that secim has made for people to read. No text in it becomes a formula."""
    require_known_ending(path)
    if path.suffix.lower() == ".xlsx":
        frame = with_sheet_digits(frame)
    elif path.suffix.lower() not in TYPED_ENDINGS:
        frame = frame.with_columns(pl.col(pl.String).map_elements(_unless_number, pl.String))
    write_frame(frame, path)


def with_sheet_digits(frame: pl.DataFrame) -> pl.DataFrame:
    """Computed figures, rounded so that a sheet takes them as numbers and not as text."""
    return frame.with_columns(pl.col(pl.Float64).round_sig_figs(SHEET_DIGITS - 2))


def _unless_number(text: str) -> str:
    return spreadsheet_safe(text) if isinstance(comparable(text), str) else text


def _write_text(frame: pl.DataFrame, path: Path, separator: str) -> None:
    frame = pl.DataFrame(
        [column.dt.to_string("iso") if column.dtype == pl.Duration else column for column in frame]
    )
    # Alone in its row, an empty cell would make an empty line, which readers skip.
    frame.write_csv(path, separator=separator, null_value='""' if frame.width == 1 else "")


def _write_workbook(frame: pl.DataFrame, path: Path) -> None:
    import xlsxwriter

    if frame.height > SHEET_ROWS or frame.width > SHEET_COLUMNS:
        raise InputError(
            f"a sheet holds {SHEET_ROWS:,} rows and {SHEET_COLUMNS:,} columns, but the table has "
            f"{frame.height:,} and {frame.width:,}. Write .csv or .parquet"
        )
    with xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        patterns = {pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss", pl.Time: "hh:mm:ss"}
        formats = {kind: book.add_format({"num_format": each}) for kind, each in patterns.items()}
        for position, column in enumerate(map(_for_sheet, frame)):
            sheet.write_string(0, position, column.name)
            # `write` would take text for a formula or a link.
            write = sheet.write_string if column.dtype == pl.String else sheet.write
            shape = formats.get(column.dtype.base_type())
            for row, cell in enumerate(column, 1):
                if cell is not None and write(row, position, cell, shape):
                    raise InputError(
                        f"row {row} of column {column.name!r} is longer than the "
                        f"{CELL_CHARACTERS:,} characters of a sheet's cell. Write .csv or .parquet"
                    )
    path.write_bytes(content.getbuffer())


def _for_sheet(column: pl.Series) -> pl.Series:
    """The column in a type that a sheet holds without loss, which may have to be text."""
    dtype = column.dtype
    if dtype.is_integer():
        fits = (column.cast(pl.Float64).abs() < 10**SHEET_DIGITS).all()
    elif dtype.is_float():
        # xlsxwriter writes 16 digits, and a float can need 17.
        fits = column.is_finite().all() and all(
            float(f"{x:.16G}") == x for x in column.drop_nulls()
        )
    elif dtype in (pl.Date, pl.Datetime):
        fits = (
            not getattr(dtype, "time_zone", None) and (column.dt.year() >= FIRST_SHEET_YEAR).all()
        )
    else:
        fits = dtype in (pl.Boolean, pl.Time)
    if fits:
        return column
    return column.dt.to_string("iso") if dtype.is_temporal() else column.cast(pl.String)
