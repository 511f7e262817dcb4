"""Inferring the types of columns of text. All of a column's cells decide, never a sample."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

import polars as pl

from secim.errors import InputError, join_names
from secim.io.cells import patterns
from secim.io.cells.column_profile import (
    ColumnProfile,
    MissingMarkers,
    is_long,
    profile_columns,
    without_unit,
)
from secim.io.cells.dates import Dates, by_format, clock_times, orders_of
from secim.io.cells.grid import Grid, columns_of, map_columns, short_repr, with_replaced
from secim.io.cells.numbers import as_number, decimal_mark, with_finite_floats
from secim.notes import note

CELL = pl.col("cell")
SAMPLE_COLUMNS = 20
NA_VALUES = "the `na_values` key or the --na-values option"
SHORT_YEARS = "two-digit years are read as 1969 to 2068"


def infer_types(
    grid: Grid,
    *,
    decimal: str | None = None,
    date_order: str | None = None,
    na_values: Sequence[str] | None = None,
    categorical: Collection[str] = (),
) -> Grid:
    """Convert each column of text whose values are all numbers, booleans, dates or times.

    The columns named in `categorical` keep their spelling. The other options are those of the
    ``csv`` reader. Text that stays text becomes a Categorical, unless it is plain words, so typing
    the result again changes nothing and repeats no note.

    >>> cells = pl.DataFrame({"0": ["1,5", "?"], "1": ["007", "7"]})
    >>> infer_types(Grid(cells, ["dose", "code"], str), categorical=["code"]).named().rows()
    [(1.5, '007'), (None, '7')]
    """
    columns = {each.name: each for each in columns_of(grid.frame, pl.String)}
    if not columns or grid.frame.is_empty():
        return grid
    done = _Inference(grid, columns, na_values, set(categorical)).convert(decimal, date_order)
    return replace(grid, frame=with_replaced(grid.frame, done))


def note_missing(grid: Grid, markers: Collection[str]) -> None:
    """Say which words were taken for missing cells."""
    if words := sorted(set(markers) - {"?", "<null>"}):
        advice = f". To change that, list the spellings of a missing cell with {NA_VALUES}"
        listed = join_names(map(short_repr, words))
        note(f"{listed}: read as missing{advice if grid.is_file else ''}")


class _Inference:
    """Each step takes the columns that it can convert out of `pending`. The rest stay text."""

    def __init__(
        self,
        grid: Grid,
        columns: dict[str, pl.Series],
        na_values: Sequence[str] | None,
        categorical: set[str],
    ) -> None:
        self.grid, self.columns, self.na_values = grid, columns, na_values
        self.categorical = {str(at) for at, name in enumerate(grid.names) if name in categorical}
        anywhere = patterns.MISSING_ANYWHERE + (("NA",) if grid.quotes_text else ())
        usual = MissingMarkers(anywhere, patterns.MISSING_AMONG_VALUES)
        self.markers = usual if na_values is None else MissingMarkers(na_values, ())
        self.value = self.markers.normalise(CELL, among_values=True)
        self.profiles = profile_columns(list(columns.values()), self.markers)
        self.pending = [each for each in self.profiles if each.key not in grid.declared_text]
        self.done: dict[str, pl.Series] = {}

    def convert(self, decimal: str | None, date_order: str | None) -> dict[str, pl.Series]:
        booleans = self._take(lambda each: each.has_values and each.is_boolean)
        self._convert(booleans, self.value.is_in(patterns.TRUE))
        codes = self._take(lambda each: each.key in self.categorical)
        self._convert([each for each in codes if each.marks], self.value)
        self._convert_declared_dates()
        mark = decimal or decimal_mark(self.grid, self.pending)
        self._convert_numbers(mark)
        self._convert_clock_times()
        self._convert_dates(date_order)
        self._note_mixed_columns(mark)
        self._note_missing()
        texts = [each for each in self.profiles if each.key not in self.done]
        self._note_variants(texts)
        declared = () if self.na_values else self.grid.declared_text
        unnormalised = [each for each in texts if not (each.is_normalised or each.key in declared)]
        self._convert(unnormalised, self.markers.normalise(CELL, among_values=False))
        for each in self.profiles:
            if self.na_values is not None or not each.is_plain_words:
                column = self.done.get(each.key, self.columns[each.key])
                if column.dtype == pl.String:
                    self.done[each.key] = column.cast(pl.Categorical)
        return self.done

    @property
    def _how_to_mark_missing(self) -> str:
        return f"say so with {NA_VALUES}" if self.grid.is_file else "replace it with None"

    def _take(self, fits: Callable[[ColumnProfile], bool]) -> list[ColumnProfile]:
        if taken := list(filter(fits, self.pending)):
            self.pending = [each for each in self.pending if not fits(each)]
        return taken

    def _convert(self, profiles: Sequence[ColumnProfile], conversion: pl.Expr) -> None:
        if profiles:
            columns = map_columns([self.columns[each.key] for each in profiles], conversion)
            self.done.update((column.name, column) for column in columns)

    def _values(self, profile: ColumnProfile) -> pl.Series:
        return map_columns([self.columns[profile.key]], self.value)[0]

    def _convert_numbers(self, mark: str) -> None:
        numeric = self._take(lambda each: mark in each.marks)
        by_type = defaultdict(list)
        for each in numeric:
            has_mark = each.has_point if mark == "." else each.has_comma
            by_type[pl.Float64 if has_mark or each.has_exponent else pl.Int64].append(each)
        amounts = [each for each in numeric if each.unit]
        number = without_unit(self.value) if amounts else self.value
        for dtype, profiles in by_type.items():
            self._convert(profiles, as_number(number, mark, dtype))
        if floats := [self.done[each.key] for each in by_type[pl.Float64]]:
            names = [self.grid.name(column.name) for column in floats]
            with_finite_floats(pl.DataFrame(floats), names, self.grid.place)
        self._keep_long_integers([each for each in by_type[pl.Int64] if each.has_long_integer])
        self._note(
            amounts,
            lambda values: values.str.contains(patterns.UNIT),
            "and is read as numbers without their unit{others}",
        )
        integers = [each for each in by_type[pl.Int64] if each.key in self.done and not each.unit]
        advice = "list it under `categorical`" if self.grid.is_file else "make its type categorical"
        self._note(
            [each for each in integers if each.has_leading_zero],
            lambda values: values.str.contains(patterns.LEADING_ZERO),
            f"and is read as numbers{{others}}. If these are codes, {advice}",
        )

    def _keep_long_integers(self, profiles: list[ColumnProfile]) -> None:
        # As floats, which is how models take numbers, two such ids could become one.
        for each in profiles:
            del self.done[each.key]
        self._note(
            profiles,
            lambda values: pl.select(is_long(pl.lit(values))).to_series(),
            "which is too long for a number, so it is read as codes{others}",
        )

    def _convert_clock_times(self) -> None:
        for each in self.pending:
            if each.has_values and each.is_clock:
                times = clock_times(self._values(each))
                self.done |= {} if times is None else {each.key: times}
        self._take(lambda each: each.key in self.done)

    def _convert_declared_dates(self) -> None:
        for each in self.pending:
            if declared := self.grid.date_formats.get(each.key):
                cells = self._values(each)
                dates = by_format(cells, declared)
                if (invalid := cells.is_not_null() & dates.is_null()).any():
                    where = self.grid.cite(each.key, invalid)
                    note(f"{where}, which does not fit its date format, so the format is not used")
                    continue
                self.done[each.key] = dates
                if "%y" in declared and each.has_values:
                    note(f"{self.grid.cite(each.key, cells.is_not_null())}; {SHORT_YEARS}")
        self._take(lambda each: each.key in self.done)

    def _convert_dates(self, date_order: str | None) -> None:
        columns = {each.key: Dates(self._values(each)) for each in self.pending if each.has_dates}
        for key, order in orders_of(columns, self.grid, date_order).items():
            dates = columns[key]
            invalid = dates.invalid(order)
            if not invalid.any():
                self.done[key] = dates.read(order)
                if dates.short_years.any():
                    note(f"{self.grid.cite(key, dates.short_years)}; {SHORT_YEARS}")
            elif invalid.sum() < dates.cells.count():
                note(f"{self.grid.cite(key, invalid)} among dates, so it is read as text")
        self._take(lambda each: each.key in self.done)

    def _note_mixed_columns(self, mark: str) -> None:
        def words(values: pl.Series) -> pl.Series:
            numbers = pl.select(without_unit(pl.lit(values))).to_series()
            if (invalid := ~numbers.str.contains(patterns.NUMBER[mark])).any():
                return invalid
            units = values.str.extract(patterns.UNIT, 0).fill_null("")
            usual: str = units.filter(values.is_not_null())[0]
            return values.is_not_null() & (units != usual)

        mixed = [each for each in self.pending if each.has_numbers]
        if self.grid.header_is_guessed:
            self._refuse_second_header(
                words(self._values(each)).alias(each.key) for each in mixed[:SAMPLE_COLUMNS]
            )
        self._note(
            mixed,
            words,
            "which is not a number like the others, so it is read as text{others}. If that cell "
            f"is missing, {self._how_to_mark_missing}",
        )
        self._note(
            [each for each in self.pending if each.has_clock_times and not each.is_clock],
            lambda values: ~values.str.contains(patterns.CLOCK),
            "which is not a time like the others, so it is read as text{others}",
        )

    def _refuse_second_header(self, words: Iterable[pl.Series]) -> None:
        headers = [each for each in words if each.count() > 2 and each.arg_true().to_list() == [0]]
        if len(headers) > 1:
            where = self.grid.cite(headers[0].name, headers[0])
            raise InputError(
                f"{where}, a row of words above numbers. If it holds units, delete it. If it holds "
                "the names, give the lines above it with `skip_rows` or --skip-rows. If it is "
                "data, set `header = true` or --header"
            )

    def _note_missing(self) -> None:
        if self.na_values is not None:
            return
        used = {
            marker
            for each in self.profiles
            if each.key not in self.grid.declared_text
            for marker in each.missing
            if each.key in self.done or marker in self.markers.anywhere
        }
        note_missing(self.grid, used)
        for each in self.pending:
            kept = set(each.missing).difference(self.markers.anywhere)
            if ambiguous := sorted(kept.intersection(patterns.MISSING_OR_LEVEL)):
                name = short_repr(self.grid.name(each.key))
                note(
                    f"{ambiguous[0]!r} stands among words in column {name}, so it is kept as a "
                    f"level. If it means missing, {self._how_to_mark_missing}"
                )
                return

    def _note_variants(self, texts: Sequence[ColumnProfile]) -> None:
        if varied := [each for each in texts if each.variants and each.key not in self.categorical]:
            name, levels = short_repr(self.grid.name(varied[0].key)), varied[0].variants
            note(
                f"column {name} holds {join_names(map(short_repr, levels), 5)}, which are kept as "
                f"different levels{self._others(varied)}. If they mean the same, spell them alike"
            )

    def _note(
        self, profiles: list[ColumnProfile], culprits: Callable[[pl.Series], pl.Series], words: str
    ) -> None:
        """One note for all these columns, which cites a cell of the first."""
        if profiles:
            where = self.grid.cite(profiles[0].key, culprits(self._values(profiles[0])))
            note(f"{where}, {words.format(others=self._others(profiles))}")

    def _others(self, profiles: Sequence[ColumnProfile]) -> str:
        names = join_names((short_repr(self.grid.name(each.key)) for each in profiles[1:]), 5)
        return f" (likewise {names})" if names else ""
