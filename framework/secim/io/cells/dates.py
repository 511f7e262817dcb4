"""Dates, clock times and durations as people write them, in English or Turkish."""

from collections.abc import Mapping

import polars as pl

from secim.errors import InputError
from secim.io.cells.grid import Grid
from secim.io.cells.patterns import CLOCK

MICROSECONDS_A_DAY = 86_400 * 10**6
DAY_FIRST, MONTH_FIRST = "day-first", "month-first"
MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık",
)
MONTHS = {
    spelling: str(number)
    for names in MONTH_NAMES
    for number, name in enumerate(names.split(), 1)
    for spelling in (name, name[:3], name[:4], name.replace("ı", "i"))
}
PATTERN = (
    r"^(?<first>[0-9]{1,4}|[^-/., 0-9]{3,9})(?<mark>[-/. ]) ?"
    r"(?<second>[0-9]{1,2}|[^-/., 0-9]{3,9})[-/., ]+(?<third>[0-9]{4}|[0-9]{1,2})"
    r"(?:(?:T|,? +)(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})(?::(?<seconds>[0-9]{2}(?:\.[0-9]+)?))?"
    r" ?(?<half>[AaPp][Mm])? ?(?:Z|UTC|(?<zone>[-+][0-9]{2}(?::?[0-9]{2})?))?)?$"
)


class Dates:
    """A column of text, read in both orders of day and month. Times with a zone become UTC."""

    def __init__(self, cells: pl.Series) -> None:
        self.cells = cells
        parts = cells.str.extract_groups(PATTERN).struct.unnest()
        self._readings = parts.select(
            _timestamp(order).alias(order) for order in (DAY_FIRST, MONTH_FIRST)
        )
        self._has_times = parts["hour"].count() > 0
        self.is_dotted = (parts["mark"] == ".").all()
        self.short_years = parts.select(_is_short_year()).to_series()

    def invalid(self, order: str) -> pl.Series:
        """Which cells are no dates in this order."""
        return self.cells.is_not_null() & self._readings[order].is_null()

    def orders(self) -> list[str]:
        """The orders in which every cell is a date."""
        return [order for order in self._readings.columns if not self.invalid(order).any()]

    def differences(self) -> pl.Series:
        """Which cells are another date in each order."""
        return self._readings[DAY_FIRST] != self._readings[MONTH_FIRST]

    def read(self, order: str) -> pl.Series:
        """Dates, or timestamps if any cell has a time."""
        timestamps = self._readings[order].alias(self.cells.name)
        return timestamps if self._has_times else timestamps.dt.date()


def by_format(cells: pl.Series, declared: str) -> pl.Series:
    """Read cells in a format of strptime. A cell that does not fit it becomes null."""

    def has(*letters: str) -> bool:
        return any(f"%{letter}" in declared for letter in letters)

    # Polars wants a whole date, and minutes with hours.
    lacking = {
        " %Y": (" 1970", not has("Y", "y")),
        " %m": (" 1", not has("m", "B", "j")),
        " %d": (" 1", not has("d", "j")),
        " %H": (" 0", not has("H", "I")),
        " %M": (" 0", not has("M")),
    }
    added = {part: value for part, (value, lacks) in lacking.items() if lacks}
    timestamps = (cells + "".join(added.values())).str.to_datetime(
        declared + "".join(added), time_unit="us", strict=False
    )
    timestamps = timestamps.dt.replace_time_zone(None)
    if not has("H", "I", "M"):
        return timestamps.dt.date()
    return timestamps if has("Y", "y", "m", "B", "d", "j") else timestamps.dt.time()


def orders_of(columns: Mapping[str, Dates], grid: Grid, given: str | None) -> dict[str, str]:
    """The order of each column: as given, as its own cells show, or as all the others do."""
    if given:
        return dict.fromkeys(columns, given)
    fitting = {key: dates.orders() for key, dates in columns.items()}
    evident = {orders[0] for orders in fitting.values() if len(orders) == 1}

    def order_of(key: str, dates: Dates) -> str:
        if len(fitting[key]) < 2:
            return min(DAY_FIRST, MONTH_FIRST, key=lambda order: dates.invalid(order).sum())
        if dates.is_dotted or not dates.differences().any():
            return DAY_FIRST
        if len(evident) == 1:
            return min(evident)
        raise InputError(
            f"{grid.cite(key, dates.differences())}, which could have the day or the month first. "
            + grid.advice(
                f"Say which, {DAY_FIRST} or {MONTH_FIRST}, with the `date_order` key or the "
                "--date-order option"
            )
        )

    return {key: order_of(key, dates) for key, dates in columns.items()}


def clock_times(cells: pl.Series) -> pl.Series | None:
    """Times of day, or durations if any cell is past a day. None if the cells are neither.

    Every cell is null or matches `CLOCK`.
    """
    parts = cells.str.extract_groups(CLOCK).struct.unnest()
    hours = _hour_of_day(pl.col("hour").cast(pl.Int64), pl.col("half"))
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


def _hour_of_day(hour: pl.Expr, half: pl.Expr) -> pl.Expr:
    """The hour on a 24-hour clock, where `half` is AM, PM or null."""
    is_late = half.str.to_lowercase() == "pm"
    return pl.when(half.is_null()).then(hour).otherwise(hour % 12 + is_late * 12)


def _month_named(part: str) -> pl.Expr:
    name = pl.col(part).str.replace_all("İ", "i", literal=True).str.to_lowercase()
    return name.replace_strict(MONTHS, default=None, return_dtype=pl.String)


def _is_year_first() -> pl.Expr:
    return pl.col("first").str.contains("^[0-9]{4}$")


def _is_short_year() -> pl.Expr:
    return ~_is_year_first() & (pl.col("third").str.len_bytes() == 2)


def _timestamp(order: str) -> pl.Expr:
    first, second, third = pl.col("first"), pl.col("second"), pl.col("third")
    leading_name, middle_name = _month_named("first"), _month_named("second")
    month_leads = leading_name.is_not_null() | (middle_name.is_null() & (order == MONTH_FIRST))
    # 1.2.10 and 10-12-14 are more often versions and codes than dates.
    may_be_short = (pl.col("mark") == "/") | pl.coalesce(leading_name, middle_name).is_not_null()
    year = (
        pl.when(third.str.len_bytes() == 4)
        .then(third)
        .when(_is_short_year() & may_be_short)
        .then(pl.when(third < "69").then(pl.lit("20")).otherwise(pl.lit("19")) + third)
    )
    date = (
        pl.when(_is_year_first())
        .then(pl.format("{}-{}-{}", first, middle_name.fill_null(second), third))
        .when(month_leads)
        .then(pl.format("{}-{}-{}", year, leading_name.fill_null(first), second))
        .otherwise(pl.format("{}-{}-{}", year, middle_name.fill_null(second), first))
    )
    text = pl.format(
        "{} {}:{}:{}{}",
        date,
        _hour_of_day(pl.col("hour").cast(pl.Int64).fill_null(0), pl.col("half")),
        pl.col("minute").fill_null("00"),
        pl.col("seconds").fill_null("00"),
        pl.col("zone").fill_null("+00"),
    )
    timestamp = text.str.to_datetime("%Y-%m-%d %H:%M:%S%.f%#z", time_unit="us", strict=False)
    return timestamp.dt.replace_time_zone(None)
