"""Columns of numbers: their decimal mark, their conversion, and the refusal of infinities."""

import math
from collections.abc import Callable, Sequence

import polars as pl

from secim.errors import InputError
from secim.io.cells.column_profile import ColumnProfile, without_unit
from secim.io.cells.grid import Grid, columns_of, short_repr, with_replaced
from secim.io.cells.patterns import BLANK_GROUPING, MINUS, NUMBER, OTHER_MARK, POINT_UNITS

DECIMAL_ADVICE = 'Give the decimal mark, "." or ",", with the `decimal` key or the --decimal option'
MARK_NAMES = {".": "point", ",": "comma"}


def decimal_mark(grid: Grid, profiles: Sequence[ColumnProfile]) -> str:
    """The one mark that all the columns of numbers agree on."""
    numeric = [profile for profile in profiles if profile.marks]
    examples = {each.marks: each.key for each in reversed(numeric) if len(each.marks) == 1}
    evident = {*examples, *filter(None, [grid.decimal])}
    if len(evident) == 1:
        return evident.pop()
    if evident:
        mark = "," if "," in examples else "."
        cells = pl.select(without_unit(pl.lit(grid.text(examples[mark])))).to_series()
        culprits = cells.str.contains(NUMBER[mark]) & ~cells.str.contains(NUMBER[OTHER_MARK[mark]])
        raise InputError(
            f"{grid.cite(examples[mark], culprits)}, which needs a decimal {MARK_NAMES[mark]}, "
            f"but other columns have a decimal {MARK_NAMES[OTHER_MARK[mark]]}. "
            + grid.advice(DECIMAL_ADVICE)
        )
    for profile in numeric:
        # Between commas 1.234 is a fraction, but 1.234 TL is as likely to be over a thousand.
        point_is_usual = grid.point_is_usual and profile.unit in (None, "%")
        is_ambiguous = profile.has_comma or (profile.has_point and not point_is_usual)
        if is_ambiguous and profile.unit not in POINT_UNITS:
            culprits = grid.text(profile.key).str.contains("[0-9][.,][0-9]")
            raise InputError(
                f"{grid.cite(profile.key, culprits)}, which could be thousands or a fraction. "
                + grid.advice(DECIMAL_ADVICE)
            )
    return "."


def as_number(cell: pl.Expr, mark: str, dtype: type[pl.DataType]) -> pl.Expr:
    """Convert cells that are numbers with this decimal mark. Any other becomes null."""
    grouping = dict.fromkeys(OTHER_MARK[mark] + BLANK_GROUPING, "")
    return cell.str.replace_many({**grouping, mark: ".", MINUS: "-"}).cast(dtype, strict=False)


def is_finite(column: pl.Series) -> bool:
    """Whether no cell of a column of numbers is NaN or infinite. Summing is the fastest test."""
    return math.isfinite(column.sum()) or column.is_finite().all()


def with_finite_floats(
    frame: pl.DataFrame, names: Sequence[str], place: Callable[[int], str]
) -> pl.DataFrame:
    """Refuse an infinity, and turn NaN into null."""
    floats = columns_of(frame, pl.Float64, pl.Float32, pl.Float16)
    suspects = [each for each in floats if not is_finite(each)]
    for column in suspects:
        if len(rows := column.is_infinite().arg_true()):
            name = names[frame.get_column_index(column.name)]
            raise InputError(
                f"column {short_repr(name)} holds {column[rows[0]]} in {place(rows[0])}. "
                "Replace it with a number, or leave the cell empty"
            )
    cleaned = {each.name: each.rename("").fill_nan(None).rename(each.name) for each in suspects}
    return with_replaced(frame, cleaned)
