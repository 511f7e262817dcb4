"""Copying some columns of a table to a new file."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl
import tomli

from secim.api.component import Reader
from secim.api.reading import read_frame, reader_like
from secim.api.registry import Registry
from secim.data.positions import matching_columns
from secim.errors import InputError, join_names, unknown_name_message
from secim.io.cells.grid import cast_all
from secim.io.files import require_writable
from secim.io.writing import TYPED_ENDINGS, require_known_ending, write_frame
from secim.notes import collecting_notes, note
from secim.study.result import SPEC_FILE
from secim.text import counted


def reader_of_run(run: Path, table: Path, given: Mapping[str, Any], registry: Registry) -> Reader:
    """The reader for a table that may be like the run's own."""
    try:
        data = tomli.loads((run / SPEC_FILE).read_text(encoding="utf-8"))["data"]
    except (OSError, ValueError, KeyError):
        data = {}
    return reader_like(data, table, given, registry)


def copy_columns(
    source: Path,
    reader: Reader,
    out: Path,
    chosen: Sequence[str],
    *,
    keep: Sequence[str] = (),
    target: str | None = None,
) -> str:
    """Write the columns to `keep`, the `chosen` ones, and the `target` if the source has it.

    Cells stay as the source spells them. Returns a line that says what was read and written.
    """
    require_writable([out], [source])
    require_known_ending(out)
    frame = reader.completed(read_frame(source, reader, verbatim=True), chosen)
    columns = {column.name: column for column in frame.get_columns()}
    targets = [target] if target in columns else []
    kept_too = [each for name in keep for each in matching_columns([name], frame.columns) or [name]]
    names = list(dict.fromkeys([*kept_too, *chosen, *targets]))
    if absent := [name for name in names if name not in columns]:
        raise InputError(
            f"{source} lacks {len(absent):,} of the columns to keep: "
            f"{join_names(map(repr, absent))}\n"
            + unknown_name_message("column", absent[0], columns)
        )
    if not names:
        raise InputError(f"the selector chose no column, and {source} has no target to keep")
    kept = _for_format([columns[name] for name in names], source, reader, out)
    semicolons = out.suffix.lower() == ".csv" and _dots_group_thousands(kept, source, reader)
    if semicolons:
        note(f"{out} has semicolons between cells: between commas, 1.234 would read as a fraction")
    write_frame(pl.DataFrame(kept), out, semicolons=semicolons)
    about_target = f"target {target!r}" if targets else "no target"
    return (
        f"Read {counted(frame.height, 'row')}, {counted(frame.width, 'column')}, {about_target}. "
        f"Wrote {len(names):,} of the columns to {out}"
    )


def with_copied(
    frame: pl.DataFrame, source: Path, reader: Reader, names: Sequence[str], out: Path
) -> pl.DataFrame:
    """Put some of the source's columns, as they are spelled, before a frame of the same rows."""
    if taken := set(names).intersection(frame.columns):
        raise InputError(f"--keep: the output has a column {min(taken)!r} of its own")
    with collecting_notes():  # The first reading has made them.
        cells = read_frame(source, reader, verbatim=True)
    return pl.DataFrame(
        [*_for_format([cells[name] for name in names], source, reader, out), *frame]
    )


def _for_format(
    columns: list[pl.Series], source: Path, reader: Reader, out: Path
) -> list[pl.Series]:
    is_typed = out.suffix.lower() in TYPED_ENDINGS
    has_text = any(each.dtype == pl.String for each in columns)
    return _typed_where_exact(columns, source, reader) if is_typed and has_text else columns


def _typed(source: Path, reader: Reader) -> pl.DataFrame:
    with collecting_notes():  # The first reading has made them.
        return cast_all(read_frame(source, reader), pl.Categorical, pl.String)


def _dots_group_thousands(columns: list[pl.Series], source: Path, reader: Reader) -> bool:
    """Whether a column spells a thousand or more in the form 1.234."""
    texts = (column for column in columns if column.dtype == pl.String)
    dotted = {text.name: text.str.contains(r"^\D*\d{1,3}\.\d{3}\D*$") for text in texts}
    dotted = {name: cells for name, cells in dotted.items() if cells.any()}
    typed = _typed(source, reader) if dotted else pl.DataFrame()
    numbers = (typed[name].filter(cells) for name, cells in dotted.items())
    return any(each.dtype.is_numeric() and (each.abs() >= 1000).any() for each in numbers)


def _typed_where_exact(columns: list[pl.Series], source: Path, reader: Reader) -> list[pl.Series]:
    typed = _typed(source, reader)
    exact = [_cast_losslessly(column, typed[column.name]) for column in columns]
    texts = [each.name for each in exact if each.dtype == pl.String != typed[each.name].dtype]
    if texts:
        note(f"written as text, to keep the spelling of each cell: {join_names(map(repr, texts))}")
    return exact


def _cast_losslessly(text: pl.Series, values: pl.Series) -> pl.Series:
    """The values, in a type that spells them as the text does (7, 1.50); else the text (007)."""
    if text.dtype != pl.String or values.dtype == pl.Duration:
        return text
    candidates = [values]
    if values.dtype == pl.Float64 and text.count():
        n_decimals = len(text.drop_nulls()[0].partition(".")[2])
        candidates.append(text.cast(pl.Decimal(scale=min(n_decimals, 30)), strict=False))
    for candidate in candidates:
        as_text = candidate.cast(pl.String)
        if (as_text.eq_missing(text) | as_text.eq_missing(text + ".0")).all():
            return candidate
    return text
