"""Typing the cells of text, for every reader. All of a column's cells decide, never a sample."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import polars as pl

import secim
from secim_plugins.readers.parsing import spellings
from secim_plugins.readers.parsing.dates import Dates, orders_of
from secim_plugins.readers.parsing.grid import Grid, converted, shown, with_replaced
from secim_plugins.readers.parsing.numbers import as_number, decimal_mark, finite
from secim_plugins.readers.parsing.survey import Gaps, Profile, is_long, survey

if TYPE_CHECKING:
    from secim_plugins.readers.spelled import SpelledReader

CELL = pl.col("cell")
JUDGED_COLUMNS = 20
NA_VALUES = "the `na_values` key or the --na-values option"


def typed(grid: Grid, reader: SpelledReader) -> Grid:
    """Convert each column of text that holds only numbers, truth values or dates, and gaps."""
    columns = {each.name: each for each in grid.frame.get_columns() if each.dtype == pl.String}
    if not columns:
        return grid
    return replace(grid, frame=with_replaced(grid.frame, _Typing(grid, reader, columns).convert()))


def note_gaps(spelled: Collection[str]) -> None:
    """Say which words were taken for missing cells."""
    if words := sorted(set(spelled) - {"?", "<null>"}):
        secim.note(
            f"{', '.join(map(shown, words))}: read as missing. To change that, list the spellings "
            f"of a missing cell with {NA_VALUES}"
        )


class _Typing:
    """Each step takes the columns that it can convert out of `pending`. The rest stay text."""

    def __init__(self, grid: Grid, reader: SpelledReader, columns: dict[str, pl.Series]) -> None:
        self.grid, self.reader, self.columns = grid, reader, columns
        usual = Gaps(spellings.GAPS, spellings.GAPS_AMONG_VALUES)
        self.gaps = usual if reader.na_values is None else Gaps(reader.na_values, ())
        self.value = self.gaps.tidy(CELL, among_values=True)
        self.profiles = survey(list(columns.values()), self.gaps)
        self.pending = [each for each in self.profiles if each.key not in grid.declared_text]
        self.mark = reader.decimal or decimal_mark(grid, self.pending)
        self.done: dict[str, pl.Series] = {}

    def convert(self) -> dict[str, pl.Series]:
        self._convert_numbers()
        booleans = self._take(lambda each: each.has_values and each.is_boolean)
        self._convert(booleans, self.value.is_in(spellings.TRUE))
        self._convert_dates()
        self._note_mixtures()
        self._note_gaps()
        declared = () if self.reader.na_values else self.grid.declared_text
        texts = [
            each for each in self.profiles if not (each.key in self.done or each.key in declared)
        ]
        untidy = [each for each in texts if not each.is_tidy]
        self._convert(untidy, self.gaps.tidy(CELL, among_values=False))
        return self.done

    def _take(self, fits: Callable[[Profile], bool]) -> list[Profile]:
        taken = list(filter(fits, self.pending))
        self.pending = [each for each in self.pending if not fits(each)]
        return taken

    def _convert(self, profiles: Sequence[Profile], conversion: pl.Expr) -> None:
        if profiles:
            columns = converted([self.columns[each.key] for each in profiles], conversion)
            self.done.update((column.name, column) for column in columns)

    def _values(self, profile: Profile) -> pl.Series:
        return converted([self.columns[profile.key]], self.value)[0]

    def _convert_numbers(self) -> None:
        numeric = self._take(lambda each: self.mark in each.marks)
        by_type = defaultdict(list)
        for each in numeric:
            has_mark = each.has_point if self.mark == "." else each.has_comma
            by_type[pl.Float64 if has_mark or each.has_exponent else pl.Int64].append(each)
        for dtype, profiles in by_type.items():
            self._convert(profiles, as_number(self.value, self.mark, dtype))
        if floats := [self.done[each.key] for each in by_type[pl.Float64]]:
            names = [self.grid.name(column.name) for column in floats]
            finite(pl.DataFrame(floats), names, self.grid.place)
        self._keep_long_integers([each for each in by_type[pl.Int64] if each.is_long])
        if padded := [each for each in by_type[pl.Int64] if each.has_leading_zero]:
            self._note(
                [each for each in padded if each.key in self.done],
                lambda values: values.str.contains(spellings.LEADING_ZERO),
                "and is read as numbers{others}. If these are codes, list it under `categorical`",
            )

    def _keep_long_integers(self, profiles: list[Profile]) -> None:
        # As floats, which is how models take numbers, two such ids could become one.
        for each in profiles:
            del self.done[each.key]
        self._note(
            profiles,
            lambda values: pl.select(is_long(pl.lit(values))).to_series(),
            "which is too long for a number, so it is read as codes{others}",
        )

    def _convert_dates(self) -> None:
        columns = {each.key: Dates(self._values(each)) for each in self.pending if each.has_dates}
        for key, order in orders_of(columns, self.grid, self.reader.date_order).items():
            dates = columns[key]
            misfits = dates.misfits(order)
            if not misfits.any():
                self.done[key] = dates.read(order)
                if dates.short_years.any():
                    where = self.grid.cite(key, dates.short_years)
                    secim.note(f"{where}; two-digit years are read as 1969 to 2068")
            elif misfits.sum() < dates.cells.count():
                secim.note(f"{self.grid.cite(key, misfits)} among dates, so it is read as text")
        self._take(lambda each: each.key in self.done)

    def _words(self, values: pl.Series) -> pl.Series:
        return ~values.str.contains(spellings.NUMBER[self.mark])

    def _note_mixtures(self) -> None:
        mixed = [each for each in self.pending if each.has_numbers]
        if self.grid.header_is_guessed:
            self._refuse_second_header(mixed[:JUDGED_COLUMNS])
        self._note(
            mixed,
            self._words,
            "which is not a number, so it is read as text{others}. If that cell is missing, say "
            f"so with {NA_VALUES}",
        )

    def _refuse_second_header(self, mixed: Sequence[Profile]) -> None:
        words = (self._words(self._values(each)).alias(each.key) for each in mixed)
        topped = [each for each in words if each.count() > 2 and each.arg_true().to_list() == [0]]
        if len(topped) > 1:
            raise secim.InputError(
                f"{self.grid.cite(topped[0].name, topped[0])}, a row of words above numbers. If it "
                "holds units, delete it. If it holds the names, give the lines above it with "
                "`skip_rows` or --skip-rows. If it is data, set `header = true` or --header"
            )

    def _note_gaps(self) -> None:
        if self.reader.na_values is not None:
            return
        open_columns = [each for each in self.profiles if each.key not in self.grid.declared_text]
        note_gaps(
            {
                gap
                for each in open_columns
                for gap in each.gaps
                if each.key in self.done or gap in self.gaps.anywhere
            }
        )
        for each in self.pending:
            if doubtful := sorted(set(spellings.DOUBTFUL_GAPS).intersection(each.gaps)):
                name = shown(self.grid.name(each.key))
                secim.note(
                    f"{doubtful[0]!r} stands among words in column {name}, so it is kept as a "
                    f"level. If it means missing, say so with {NA_VALUES}"
                )
                return

    def _note(
        self, profiles: Sequence[Profile], culprits: Callable[[pl.Series], pl.Series], words: str
    ) -> None:
        """One note for all these columns, which cites a cell of the first."""
        if not profiles:
            return
        first, *rest = profiles
        names = ", ".join(shown(self.grid.name(each.key)) for each in rest[:5])
        more = f" and {len(rest) - 5:,} more" if len(rest) > 5 else ""
        others = f" (likewise {names}{more})" if rest else ""
        where = self.grid.cite(first.key, culprits(self._values(first)))
        secim.note(f"{where}, {words.format(others=others)}")
