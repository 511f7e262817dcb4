"""Dates and times as people write them, in English or Turkish."""

from collections.abc import Mapping

import polars as pl

from secim.errors import InputError
from secim.io.cells.clock import hour_of_day
from secim.io.cells.grid import Grid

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
    """A column of tidy text, read in both orders of day and month. Times with a zone become UTC."""

    def __init__(self, cells: pl.Series) -> None:
        self.cells = cells
        parts = cells.str.extract_groups(PATTERN).struct.unnest()
        self._readings = parts.select(
            _moment(order).alias(order) for order in (DAY_FIRST, MONTH_FIRST)
        )
        self._has_times = parts["hour"].count() > 0
        self.is_dotted = (parts["mark"] == ".").all()
        self.short_years = parts.select(_is_short_year()).to_series()

    def misfits(self, order: str) -> pl.Series:
        """Which cells are no dates in this order."""
        return self.cells.is_not_null() & self._readings[order].is_null()

    def orders(self) -> list[str]:
        """The orders in which every cell is a date."""
        return [order for order in self._readings.columns if not self.misfits(order).any()]

    def differences(self) -> pl.Series:
        """Which cells are another date in each order."""
        return self._readings[DAY_FIRST] != self._readings[MONTH_FIRST]

    def read(self, order: str) -> pl.Series:
        """Dates, or moments if any cell has a time."""
        moments = self._readings[order].alias(self.cells.name)
        return moments if self._has_times else moments.dt.date()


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
    moments = (cells + "".join(added.values())).str.to_datetime(
        declared + "".join(added), time_unit="us", strict=False
    )
    moments = moments.dt.replace_time_zone(None)
    if not has("H", "I", "M"):
        return moments.dt.date()
    return moments if has("Y", "y", "m", "B", "d", "j") else moments.dt.time()


def orders_of(columns: Mapping[str, Dates], grid: Grid, given: str | None) -> dict[str, str]:
    """The order of each column: as given, as its own cells show, or as all the others do."""
    if given:
        return dict.fromkeys(columns, given)
    fitting = {key: dates.orders() for key, dates in columns.items()}
    shown = {orders[0] for orders in fitting.values() if len(orders) == 1}

    def order_of(key: str, dates: Dates) -> str:
        if len(fitting[key]) < 2:
            return min(DAY_FIRST, MONTH_FIRST, key=lambda order: dates.misfits(order).sum())
        if dates.is_dotted or not dates.differences().any():
            return DAY_FIRST
        if len(shown) == 1:
            return min(shown)
        raise InputError(
            f"{grid.cite(key, dates.differences())}, which could have the day or the month first. "
            + grid.advice(
                f"Say which, {DAY_FIRST} or {MONTH_FIRST}, with the `date_order` key or the "
                "--date-order option"
            )
        )

    return {key: order_of(key, dates) for key, dates in columns.items()}


def _month_named(part: str) -> pl.Expr:
    name = pl.col(part).str.replace_all("İ", "i", literal=True).str.to_lowercase()
    return name.replace_strict(MONTHS, default=None, return_dtype=pl.String)


def _is_year_first() -> pl.Expr:
    return pl.col("first").str.contains("^[0-9]{4}$")


def _is_short_year() -> pl.Expr:
    return ~_is_year_first() & (pl.col("third").str.len_bytes() == 2)


def _moment(order: str) -> pl.Expr:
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
    spelled = pl.format(
        "{} {}:{}:{}{}",
        date,
        hour_of_day(pl.col("hour").cast(pl.Int64).fill_null(0), pl.col("half")),
        pl.col("minute").fill_null("00"),
        pl.col("seconds").fill_null("00"),
        pl.col("zone").fill_null("+00"),
    )
    moment = spelled.str.to_datetime("%Y-%m-%d %H:%M:%S%.f%#z", time_unit="us", strict=False)
    return moment.dt.replace_time_zone(None)
