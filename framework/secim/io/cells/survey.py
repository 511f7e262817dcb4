"""What each column of text holds, judged from all of its distinct cells."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from secim.io.cells import spellings
from secim.io.cells.levels import variants
from secim.io.cells.spellings import PADDING

DATE_START = r"^(?:[0-9]{1,4}[-/. ][^-/. ]{1,9}[-/., ]+[0-9]|[^-/. 0-9]{3,9}\.? [0-9]{1,2},? [0-9])"
BATCH_CELLS = 10_000_000


class Profile(NamedTuple):
    """One column. Its values are the cells that could not be spellings of a gap."""

    key: str
    is_tidy: bool
    """Whether every cell is already as it should be, were the column to stay text."""
    gaps: list[str]
    """The spellings of a gap that it holds, certain or not."""
    has_values: bool
    marks: str
    """The decimal marks under which all of its values are numbers."""
    has_point: bool
    has_comma: bool
    has_exponent: bool
    has_leading_zero: bool
    is_long: bool
    """Whether it has an integer beyond 64 bits."""
    has_numbers: bool
    is_boolean: bool
    has_dates: bool
    is_clock: bool
    has_clock_times: bool
    unit: str | None
    """The currency or percent sign of its numbers."""
    variants: list[str]
    """Some levels that differ only in case, blanks or a final full stop."""

    @property
    def is_plain_words(self) -> bool:
        """Whether typing has nothing to change in it, and nothing to say of it."""
        has_others = self.has_numbers or self.has_dates or self.has_clock_times or self.is_boolean
        return self.is_tidy and not (has_others or self.gaps or self.variants)


class Gaps(NamedTuple):
    """The spellings of a missing cell, besides none at all."""

    anywhere: Sequence[str]
    among_values: Sequence[str]

    def tidy(self, cell: pl.Expr, *, among_values: bool) -> pl.Expr:
        """The cell without padding, in composed letters, and null if it is missing."""
        cell = cell.str.strip_chars(PADDING).str.normalize("NFC")
        missing = ["", *self.anywhere, *(self.among_values if among_values else ())]
        return pl.when(~cell.is_in(missing)).then(cell)


def is_long(value: pl.Expr) -> pl.Expr:
    """Whether a cell has more digits than a 64-bit integer is sure to hold, and is none."""
    return (value.str.len_bytes() > 18) & value.cast(pl.Int64, strict=False).is_null()


def without_unit(value: pl.Expr) -> pl.Expr:
    """The bare figure of an amount of money or a percentage. Other cells stay as they are."""
    figure = value.str.replace(spellings.SPACED_UNIT, "").str.replace(r"^\((.*)\)$", "-$1")
    return pl.when(value.str.contains(spellings.QUANTITY)).then(figure).otherwise(value)


def survey(columns: Sequence[pl.Series], gaps: Gaps) -> list[Profile]:
    """A profile of each of the columns, which are text and equally long."""
    batch_size = max(1, BATCH_CELLS // len(columns[0]))
    return [
        profile
        for start in range(0, len(columns), batch_size)
        for profile in _profiles(pl.DataFrame(list(columns[start : start + batch_size])), gaps)
    ]


def _profiles(frame: pl.DataFrame, gaps: Gaps) -> list[Profile]:
    cell = pl.col("cell")
    distinct = frame.select(pl.all().unique().implode())
    vocabulary = distinct.unpivot(variable_name="key", value_name="cell").explode("cell")
    vocabulary = vocabulary.with_columns(value=gaps.tidy(cell, among_values=True))
    facts = _facts(vocabulary, gaps)
    words = facts.filter((pl.col("marks") == "") & ~pl.col("boolean"))["key"]
    levels = vocabulary.filter(pl.col("key").is_in(words.implode())).select("key", level="value")
    alike = variants(levels)
    return [Profile._make((*row, alike.get(row[0], []))) for row in facts.iter_rows()]


def _facts(vocabulary: pl.DataFrame, gaps: Gaps) -> pl.DataFrame:
    """The fields of each column's `Profile`, but for the last."""
    cell, value, unit = pl.col("cell"), pl.col("value"), pl.col("unit")
    if vocabulary["value"].str.contains(spellings.UNIT).any():
        sign = value.str.extract(spellings.UNIT, 0)
        vocabulary = vocabulary.with_columns(
            value=without_unit(value),
            unit=pl.when(value.str.contains(spellings.QUANTITY)).then(sign),
        )
    else:
        vocabulary = vocabulary.with_columns(unit=pl.lit(None, pl.String))
    stripped = cell.str.strip_chars(PADDING)
    facts = vocabulary.select(
        "key",
        "unit",
        tidy=gaps.tidy(cell, among_values=False).eq_missing(cell),
        gap=pl.when(value.is_null() & (stripped != "")).then(stripped),
        value=value.is_not_null(),
        by_point=value.str.contains(spellings.NUMBER["."]),
        by_comma=value.str.contains(spellings.NUMBER[","]),
        point=value.str.contains(".", literal=True),
        comma=value.str.contains(",", literal=True),
        exponent=value.str.contains("[eEfF]"),
        zero=value.str.contains(spellings.LEADING_ZERO),
        long=is_long(value),
        bare=unit.is_null() & (value != "0"),
        boolean=value.is_in([*spellings.TRUE, *spellings.FALSE]),
        date=value.str.contains(DATE_START),
        clock=value.str.contains(spellings.CLOCK),
    )
    # Beside 50%, a bare 0.5 could be the same share or a hundredth of it.
    one_scale = (unit.min().eq_missing(unit.max())) & ~((unit == "%").any() & pl.col("bare").any())
    marks = [
        pl.when(pl.col(fact).all() & value.any() & one_scale)
        .then(pl.lit(mark))
        .otherwise(pl.lit(""))
        for mark, fact in [(".", "by_point"), (",", "by_comma")]
    ]
    return facts.group_by("key", maintain_order=True).agg(
        pl.col("tidy").all(),
        pl.col("gap").drop_nulls(),
        value.any(),
        pl.concat_str(marks).alias("marks"),
        pl.col("point", "comma", "exponent", "zero", "long").any(),
        pl.any_horizontal("by_point", "by_comma").any().alias("numbers"),
        pl.col("boolean").all(),
        pl.col("date").any(),
        pl.col("clock").all(),
        pl.col("clock").any().alias("any_clock"),
        unit.min(),
    )
