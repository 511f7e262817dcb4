"""Clock times such as 14:05 and 2:05 PM, and durations such as 36:10:00."""

import polars as pl

from secim.io.cells.spellings import CLOCK

MICROSECONDS_A_DAY = 86_400 * 10**6


def clock_times(cells: pl.Series) -> pl.Series | None:
    """Times of day, or durations if any cell is past a day. None if the cells are neither.

    Every cell is null or matches `CLOCK`.
    """
    parts = cells.str.extract_groups(CLOCK).struct.unnest()
    hours = hour_of_day(pl.col("hour").cast(pl.Int64), pl.col("half"))
    hours += 24 * pl.col("days").cast(pl.Int64).fill_null(0)
    minutes = 60 * hours + pl.col("minute").cast(pl.Int64)
    seconds = pl.col("seconds").cast(pl.Float64).fill_null(0)
    microseconds = minutes * 60 * 10**6 + (seconds * 1e6).round().cast(pl.Int64)
    values = parts.select(microseconds.alias(cells.name)).to_series()
    if (values < MICROSECONDS_A_DAY).all() and not parts["days"].count():
        return (values * 1000).cast(pl.Time)
    # Beside 1:02:03, 59:30 is more likely minutes and seconds than hours and minutes.
    is_uniform = parts["seconds"].count() in (0, cells.count())
    return values.cast(pl.Duration("us")) if is_uniform else None


def hour_of_day(hour: pl.Expr, half: pl.Expr) -> pl.Expr:
    """The hour on a 24-hour clock, where `half` is AM, PM or null."""
    is_late = half.str.to_lowercase() == "pm"
    return pl.when(half.is_null()).then(hour).otherwise(hour % 12 + is_late * 12)
