"""Whether a first row holds names or data."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import secim

SAMPLE_COLUMNS = 200
MIN_ROWS_COMPARED = 3


class Record(NamedTuple):
    """A row of a file: the number of its first line, from 1, and its cells."""

    line: int
    cells: list[str]


@dataclass
class Evidence:
    """How many cells of a first row count for, or against, its being a header."""

    labels: int = 0
    """Words above a column of values."""
    values: int = 0
    """Numbers and dates."""
    outliers: int = 0
    """Those of the values that are unlike the cells below them."""
    recurring: int = 0
    """Words that come again in their column."""
    novel: set[str] = field(default_factory=set)
    """Other words."""

    @classmethod
    def of(cls, first: Record, below: list[Record]) -> Evidence:
        evidence, width = cls(), len(first.cells)
        rows = [cells for _, cells in below if len(cells) >= width and cells != first.cells]
        for position in {*range(width)[:SAMPLE_COLUMNS], *range(width)[-SAMPLE_COLUMNS:]}:
            cell, column = first.cells[position], {cells[position] for cells in rows}
            if secim.cells.is_value(cell):
                evidence.values += 1
                evidence.outliers += cell not in column and not _lies_among(cell, column)
            elif cell and cell in column:
                evidence.recurring += 1
            elif cell in secim.cells.MISSING:
                continue
            elif (present := column - secim.cells.MISSING) and all(
                map(secim.cells.is_value, present)
            ):
                evidence.labels += 1
            else:
                evidence.novel.add(cell)
        return evidence


def is_header(first: Record, below: list[Record], expects_header: bool) -> bool | None:
    """Whether the first row names the columns; None if it could be either."""
    seen, repeated = Evidence.of(first, below), repeated_cells(first)
    if seen.labels and not (repeated and seen.values):
        return True
    if _are_positions(first, below):
        return True
    if expects_header and not seen.values and not seen.recurring:
        return True
    if not expects_header or (seen.recurring and not seen.novel):
        return False
    is_compared = len(below) >= MIN_ROWS_COMPARED
    is_outlying = is_compared and seen.outliers * 2 > seen.values
    # Names seldom repeat. A word that does, and that no row below holds, is still a name.
    repeats_data = repeated and (seen.recurring or repeated - seen.novel)
    if repeats_data and not (is_outlying and seen.novel):
        return False
    if is_compared and not is_outlying and not _may_be_names(first, has_words=bool(seen.novel)):
        return False
    return None


def repeated_cells(record: Record) -> set[str]:
    """The cells that a row holds more than once."""
    return {cell for cell, count in Counter(record.cells).items() if cell and count > 1}


def _are_positions(first: Record, below: list[Record]) -> bool:
    """Whether a row is the 0, 1, 2 that pandas gives unnamed columns, after an index or not."""
    has_index = not first.cells[0]
    names = first.cells[has_index:]
    if len(names) < 2 or any(name != str(position) for position, name in enumerate(names)):
        return False
    if has_index:
        return all(cells[0] for _, cells in below)
    fractions = (sum("." in cell for cell in cells) for _, cells in below)
    return len(names) > 2 and all(count * 2 > len(names) for count in fractions)


def _may_be_names(first: Record, *, has_words: bool) -> bool:
    """Whether a row's values may be years, doses or sample numbers: a series, or beside words."""
    values = list(filter(secim.cells.is_value, first.cells))
    numbers = _numbers(values)
    steps = {round(later - earlier, 9) for earlier, later in pairwise(numbers)}
    is_rising = min(steps, default=1) > 0
    is_series = is_rising and (len(steps) < 2 or numbers[-1] < 2 * numbers[0])
    if all(map(str.isdecimal, values)):
        return has_words or is_series
    return len(numbers) > 2 and (is_series or (is_rising and has_words))


def _lies_among(cell: str, column: set[str]) -> bool:
    """Whether a value is within the range of a column, widened by that range on each side."""
    values = list(filter(secim.cells.is_value, column))
    numbers, number = _numbers(values), secim.cells.as_float(cell)
    if number is None or not numbers:
        return number is None and len(numbers) < len(values)
    least, most = min(numbers), max(numbers)
    return 2 * least - most <= number <= 2 * most - least


def _numbers(values: list[str]) -> list[float]:
    return [number for number in map(secim.cells.as_float, values) if number is not None]
