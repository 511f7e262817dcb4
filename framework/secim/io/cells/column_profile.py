"""What each column of text holds, judged from all of its distinct cells."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from secim.io.cells import patterns

DATE_START = r"^(?:[0-9]{1,4}[-/. ][^-/. ]{1,9}[-/., ]+[0-9]|[^-/. 0-9]{3,9}\.? [0-9]{1,2},? [0-9])"
BATCH_CELLS = 10_000_000


class ColumnProfile(NamedTuple):
    """One column. Its values are the cells that are not missing, nor could be."""

    key: str
    is_normalised: bool
    """Whether no cell has padding, decomposed letters or a marker of a missing cell."""
    missing: list[str]
    """The markers of a missing cell that it holds, certain or not."""
    has_values: bool
    marks: str
    """The decimal marks under which all of its values are numbers."""
    has_point: bool
    has_comma: bool
    has_exponent: bool
    has_leading_zero: bool
    has_long_integer: bool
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
        """Whether type inference neither changes it nor makes a note on it."""
        has_others = self.has_numbers or self.has_dates or self.has_clock_times or self.is_boolean
        return self.is_normalised and not (has_others or self.missing or self.variants)


class MissingMarkers(NamedTuple):
    """The texts that stand for a missing cell, besides the empty one."""

    anywhere: Sequence[str]
    among_values: Sequence[str]

    def normalise(self, cell: pl.Expr, *, among_values: bool) -> pl.Expr:
        """The cell without padding, in composed letters, and null if it is missing."""
        cell = cell.str.strip_chars(patterns.PADDING).str.normalize("NFC")
        missing = ["", *self.anywhere, *(self.among_values if among_values else ())]
        return pl.when(~cell.is_in(missing)).then(cell)


def is_long(value: pl.Expr) -> pl.Expr:
    """Whether a cell has more digits than a 64-bit integer is sure to hold, and is none."""
    return (value.str.len_bytes() > 18) & value.cast(pl.Int64, strict=False).is_null()


def without_unit(value: pl.Expr) -> pl.Expr:
    """The number in an amount of money or a percentage. Other cells stay as they are."""
    number = value.str.replace(patterns.SPACED_UNIT, "").str.replace(r"^\((.*)\)$", "-$1")
    return pl.when(value.str.contains(patterns.QUANTITY)).then(number).otherwise(value)


def profile_columns(columns: Sequence[pl.Series], markers: MissingMarkers) -> list[ColumnProfile]:
    """A profile of each of the columns, which are text and equally long."""
    batch_size = max(1, BATCH_CELLS // len(columns[0]))
    return [
        profile
        for start in range(0, len(columns), batch_size)
        for profile in _profiles(pl.DataFrame(list(columns[start : start + batch_size])), markers)
    ]


def _profiles(frame: pl.DataFrame, markers: MissingMarkers) -> list[ColumnProfile]:
    cell = pl.col("cell")
    lists = frame.select(pl.all().unique().implode())
    distinct = lists.unpivot(variable_name="key", value_name="cell").explode("cell")
    distinct = distinct.with_columns(value=markers.normalise(cell, among_values=True))
    fields = _aggregates(distinct, markers)
    words = fields.filter((pl.col("marks") == "") & ~pl.col("is_boolean"))["key"]
    levels = distinct.filter(pl.col("key").is_in(words.implode())).select("key", level="value")
    alike = variants(levels)
    rows = fields.select(ColumnProfile._fields[:-1]).iter_rows()
    return [ColumnProfile._make((*row, alike.get(row[0], []))) for row in rows]


def _aggregates(distinct: pl.DataFrame, markers: MissingMarkers) -> pl.DataFrame:
    """The fields of each column's profile, except `variants`."""
    cell, value, unit = pl.col("cell"), pl.col("value"), pl.col("unit")
    if distinct["value"].str.contains(patterns.UNIT).any():
        sign = value.str.extract(patterns.UNIT, 0)
        distinct = distinct.with_columns(
            value=without_unit(value),
            unit=pl.when(value.str.contains(patterns.QUANTITY)).then(sign),
        )
    else:
        distinct = distinct.with_columns(unit=pl.lit(None, pl.String))
    stripped = cell.str.strip_chars(patterns.PADDING)
    flags = distinct.select(
        "key",
        "unit",
        *(value.str.contains(pattern).alias(mark) for mark, pattern in patterns.NUMBER.items()),
        missing=pl.when(value.is_null() & (stripped != "")).then(stripped),
        is_normalised=markers.normalise(cell, among_values=False).eq_missing(cell),
        is_boolean=value.is_in(patterns.BOOLEANS),
        is_clock=value.str.contains(patterns.CLOCK),
        has_values=value.is_not_null(),
        has_point=value.str.contains(".", literal=True),
        has_comma=value.str.contains(",", literal=True),
        has_exponent=value.str.contains("[eEfF]"),
        has_leading_zero=value.str.contains(patterns.LEADING_ZERO),
        has_long_integer=is_long(value),
        has_dates=value.str.contains(DATE_START),
        has_unitless=unit.is_null() & (value != "0"),
    )
    # Beside 50%, a bare 0.5 could be the same share or a hundredth of it.
    mixes_shares = (unit == "%").any() & pl.col("has_unitless").any()
    may_be_numbers = pl.col("has_values").any() & unit.min().eq_missing(unit.max()) & ~mixes_shares
    marks = (pl.when(pl.col(mark).all() & may_be_numbers).then(pl.lit(mark)) for mark in ".,")
    return flags.group_by("key", maintain_order=True).agg(
        pl.col("^is_.*$").all(),
        pl.col("^has_.*$").any(),
        pl.col("missing").drop_nulls(),
        unit.min(),
        marks=pl.concat_str(marks, ignore_nulls=True),
        has_numbers=pl.any_horizontal(".", ",").any(),
        has_clock_times=pl.col("is_clock").any(),
    )


def variants(levels: pl.DataFrame) -> dict[str, list[str]]:
    """For each "key" with distinct cells in "level" that fold alike, the first such set."""
    levels = levels.drop_nulls().with_columns(word=_folded(pl.col("level")))
    changed = levels.filter(pl.col("level") != pl.col("word"))
    if changed.is_empty():
        return {}
    alike = (
        levels.join(changed, on=["key", "word"], how="semi", maintain_order="left")
        .unique(["key", "level"], maintain_order=True)
        .filter(pl.len().over("key", "word") > 1)
        .filter(pl.col("word") == pl.col("word").min().over("key"))
    )
    return dict(alike.group_by("key", maintain_order=True).agg(pl.col("level").sort()).iter_rows())


def _folded(level: pl.Expr) -> pl.Expr:
    """A level without what people vary: case, the dot on an i, blanks and a final full stop."""
    dotted = level.str.replace_many(["İ", "ı"], ["i", "i"])
    return dotted.str.to_lowercase().str.strip_chars_end(". ").str.replace_all(r"\s\s+", " ")
