"""The columns that Polars can convert as it splits the text, which saves a pass over them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import polars as pl

import secim
from secim_plugins.readers.parsing.layout import Layout

if TYPE_CHECKING:
    from secim_plugins.readers.spelled import SpelledReader

SPELLED_GAPS = {*secim.spellings.GAPS, *secim.spellings.GAPS_AMONG_VALUES}
INTEGER = "-?(?:[1-9][0-9]{0,17}|0)"
# Each pattern takes a column's cells at once, a line each.
INTEGERS = re.compile(rf"(?:{INTEGER}\n)++")
FRACTIONS = {
    mark: re.compile(rf"(?:{INTEGER}(?:[{mark}][0-9]+)?(?:[eE][-+]?[0-9]+)?\n)++")
    for mark in secim.spellings.OTHER_MARK
}


@dataclass(frozen=True)
class PlainNumbers:
    """What the first rows suggest. It is a guess that changes the speed, and never the result."""

    types: dict[str, type[pl.DataType]] = field(default_factory=dict)
    gaps: dict[str, str] = field(default_factory=dict)
    """The one spelling of a missing cell, for each of those columns."""
    decimal: str | None = None

    @classmethod
    def of(cls, layout: Layout, reader: SpelledReader, codes: Collection[str]) -> PlainNumbers:
        """Guess for every column but the `codes`, which keep their spelling."""
        rows = [cells for _, cells in layout.rows if len(cells) == layout.width]
        if reader.na_values is not None or not rows:
            return cls()
        integers, fractions, gaps = (
            [],
            {mark: list[str]() for mark in secim.spellings.OTHER_MARK},
            {},
        )
        decimal: str | None = reader.decimal
        for key, column in zip(
            secim.cells.keys(layout.width), zip(*rows, strict=True), strict=True
        ):
            if key in codes:
                continue
            cells = set(column)
            if spelled := SPELLED_GAPS & cells:
                gaps[key] = min(spelled)
            cells -= {"", gaps.get(key)}
            lines = "\n".join(cells) + "\n"
            mark = "," if "," in lines else "."
            if INTEGERS.fullmatch(lines):
                integers.append(key)
            elif FRACTIONS[mark].fullmatch(lines):
                fractions[mark].append(key)
                if not (
                    decimal
                    or all(
                        re.match(secim.spellings.NUMBER[secim.spellings.OTHER_MARK[mark]], each)
                        for each in cells
                    )
                ):
                    decimal = mark
        types: dict[str, type[pl.DataType]] = dict.fromkeys(integers, pl.Int64)
        types |= dict.fromkeys(fractions[decimal] if decimal else (), pl.Float64)
        gaps = {key: gap for key, gap in gaps.items() if key in types}
        # A column whose first gap comes further down most likely spells it as the others do.
        for usual, _ in Counter(gaps.values()).most_common(1):
            gaps = dict.fromkeys(types, usual) | gaps
        return cls(types, gaps, decimal)

    def applied(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Convert the columns of an all-text frame for which the guess holds in every row."""
        cell = pl.col("cell")
        if self.decimal == ",":
            cell = pl.when(~cell.str.contains(".", literal=True)).then(
                cell.str.replace(",", ".", literal=True)
            )
        columns, numbers = frame.get_columns(), {}
        for dtype in dict.fromkeys(self.types.values()):
            texts = [column for column in columns if self.types.get(column.name) is dtype]
            results = secim.cells.converted(texts, cell.cast(dtype, strict=False))
            for text, result in zip(texts, results, strict=True):
                if result.null_count() == text.null_count() and secim.cells.is_finite(result):
                    numbers[text.name] = result
        return secim.cells.with_replaced(frame, numbers)
