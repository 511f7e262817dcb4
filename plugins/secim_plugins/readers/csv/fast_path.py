"""The columns that Polars can convert as it splits the text, which saves a pass over them."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Self

import polars as pl

import secim
from secim_plugins.readers.layout import Layout

MARKERS = secim.cells.MISSING - {""}
INTEGER = "-?(?:[1-9][0-9]{0,17}|0)"
# Each pattern takes a column's cells at once, a line each.
INTEGERS = re.compile(rf"(?:{INTEGER}\n)++")
FRACTIONS = {
    mark: re.compile(rf"(?:{INTEGER}(?:[{mark}][0-9]+)?(?:[eE][-+]?[0-9]+)?\n)++")
    for mark in secim.cells.OTHER_MARK
}


@dataclass(frozen=True)
class NumericColumns:
    """What the first rows suggest. It is a guess that changes the speed, and never the result."""

    types: dict[str, type[pl.DataType]] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)
    """The one marker of a missing cell in each of those columns."""
    decimal: str | None = None

    @classmethod
    def of(cls, layout: Layout, reader: secim.TextCellReader, codes: Collection[str]) -> Self:
        """Guess for every column but the `codes`, which keep their spelling."""
        rows = [cells for _, cells in layout.rows if len(cells) == layout.width]
        if reader.na_values is not None or not rows:
            return cls()
        integers, missing = [], {}
        fractions = {mark: list[str]() for mark in secim.cells.OTHER_MARK}
        decimal: str | None = reader.decimal
        for position, column in enumerate(zip(*rows, strict=True)):
            if (key := str(position)) in codes:
                continue
            cells = set(column)
            if markers := MARKERS & cells:
                missing[key] = min(markers)
            cells -= {"", missing.get(key)}
            lines = "\n".join(cells) + "\n"
            mark = "," if "," in lines else "."
            if INTEGERS.fullmatch(lines):
                integers.append(key)
            elif FRACTIONS[mark].fullmatch(lines):
                fractions[mark].append(key)
                other = secim.cells.NUMBER[secim.cells.OTHER_MARK[mark]]
                if not (decimal or all(re.match(other, each) for each in cells)):
                    decimal = mark
        types: dict[str, type[pl.DataType]] = dict.fromkeys(integers, pl.Int64)
        types |= dict.fromkeys(fractions[decimal] if decimal else (), pl.Float64)
        missing = {key: marker for key, marker in missing.items() if key in types}
        # A column whose first missing cell comes later most likely has the others' marker.
        for usual, _ in Counter(missing.values()).most_common(1):
            missing = dict.fromkeys(types, usual) | missing
        return cls(types, missing, decimal)

    def convert(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Convert the columns of an all-text frame for which the guess holds in every row."""
        cell = pl.col("cell")
        if self.decimal == ",":
            cell = pl.when(~cell.str.contains(".", literal=True)).then(
                cell.str.replace(",", ".", literal=True)
            )
        columns, numbers = frame.get_columns(), {}
        for dtype in dict.fromkeys(self.types.values()):
            texts = [column for column in columns if self.types.get(column.name) is dtype]
            results = secim.cells.map_columns(texts, cell.cast(dtype, strict=False))
            for text, result in zip(texts, results, strict=True):
                if result.null_count() == text.null_count() and secim.cells.is_finite(result):
                    numbers[text.name] = result
        return secim.cells.with_replaced(frame, numbers)
