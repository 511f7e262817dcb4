"""Finding where a table starts, and whether it has a header."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import normalize

import secim
from secim_plugins.readers.parsing.grid import PADDING, require_distinct, shown
from secim_plugins.readers.parsing.spellings import ANY_NUMBER, GAPS, GAPS_AMONG_VALUES

if TYPE_CHECKING:
    from secim_plugins.readers.spelled import LaidOutReader

HEAD_ROWS = 100
JUDGED_COLUMNS = 200
NO_VALUE = {"", *GAPS, *GAPS_AMONG_VALUES}
SKIP = "the `skip_rows` key or the --skip-rows option"

is_value = re.compile(f"{ANY_NUMBER}|^[0-9]{{1,4}}([-/.][0-9]{{1,4}}){{2}}(?:$|[ T][0-9])").match
"""Whether a cell is a number or a date, which names seldom are."""


class Record(NamedTuple):
    """A row of a file: the number of its first line, from 1, and its cells."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    """The header, if there is one, and the first rows below it."""

    header: Record | None
    rows: list[Record]

    @property
    def width(self) -> int:
        return len((self.header or self.rows[0]).cells)


def find_layout(head: Sequence[Record], reader: LaidOutReader, unit: str) -> Layout:
    """Tell title, header and data apart in the first records that are not empty."""
    records = [Record(line, [cell.strip(PADDING) for cell in cells]) for line, cells in head]
    if not records:
        raise secim.InputError("the table has no rows")
    if reader.skip_rows is None and (n_titles := _count_titles(records)):
        title, records = records[0], records[n_titles:]
        secim.note(
            f"the table starts in {unit} {records[0].line}; what is above it "
            f"({shown(next(filter(None, title.cells)))}) is skipped. To change that, use {SKIP}"
        )
    first, *below = records
    _refuse_orange(below)
    headed = reader.header
    if headed is None:
        headed = _is_header(first, below, reader.usually_headed, unit)
        if not headed:
            secim.note(
                f"{unit} {first.line} is read as data, and the columns are named x0 to "
                f"x{len(first.cells) - 1}. If it holds their names, set `header = true` or --header"
            )
    if headed and not below:
        raise secim.InputError(f"the table has no rows below the header in {unit} {first.line}")
    return Layout(first, below) if headed else Layout(None, records)


def column_names(layout: Layout, unit: str) -> list[str]:
    """The header's names, with "" for a column that it leaves unnamed."""
    if layout.header is None:
        return [""] * layout.width
    names = [normalize("NFC", " ".join(cell.splitlines())) for cell in layout.header.cells]
    require_distinct(
        [name or f"x{position}" for position, name in enumerate(names)],
        f"{unit} {layout.header.line}",
        ", or set `header = false` or --no-header if this row is data",
    )
    return names


def _filled(record: Record) -> int:
    return len(record.cells) - record.cells.count("")


def _count_titles(records: list[Record]) -> int:
    width = Counter(len(record.cells) for record in reversed(records)).most_common(1)[0][0]
    fullest = min(width, max(map(_filled, records)))

    def is_remark(record: Record) -> bool:
        marked = record.cells[0].startswith(("#", "%", "sep="))
        return len(record.cells) != width and (marked or _filled(record) == 1)

    start = next(place for place, record in enumerate(records) if not is_remark(record))
    for place in range(start, len(records)):
        record, below = records[place], records[place + 1 :]
        if below and _filled(record) * 2 > fullest and not _stands_above_names(record, below):
            # Sparser rows are titles only above a row of names. Otherwise they are data with gaps.
            return start if is_value(record.cells[0]) or _repeats_itself(record) else place
    return start


def _stands_above_names(record: Record, below: list[Record]) -> bool:
    """Whether the next row is all words, and is a better header than this one."""
    following, *rest = below
    if any(map(is_value, following.cells)):
        return False
    is_apart = following.line > record.line + 1
    if is_apart and len(record.cells) < len(following.cells):
        return True
    is_lesser = is_apart or _filled(record) < _filled(following)
    return is_lesser and _Evidence.of(following, rest).labels > 0


def _repeats_itself(record: Record) -> bool:
    words = [cell for cell in record.cells if cell]
    return len(set(words)) < len(words)


@dataclass
class _Evidence:
    """How many cells of a first row speak for, or against, its being a header."""

    labels: int = 0
    """Words above a column of values."""
    values: int = 0
    """Numbers and dates."""
    recurring: int = 0
    """Words that come again in their column."""
    novel: int = 0
    """Other words."""

    @classmethod
    def of(cls, first: Record, below: list[Record]) -> _Evidence:
        evidence, width = cls(), len(first.cells)
        rows = [cells for _, cells in below if len(cells) >= width and cells != first.cells]
        for position in {*range(width)[:JUDGED_COLUMNS], *range(width)[-JUDGED_COLUMNS:]}:
            cell, column = first.cells[position], {cells[position] for cells in rows}
            if is_value(cell):
                evidence.values += 1
            elif cell and cell in column:
                evidence.recurring += 1
            elif cell not in NO_VALUE:
                is_label = bool(present := column - NO_VALUE) and all(map(is_value, present))
                evidence.labels += is_label
                evidence.novel += not is_label
        return evidence


def _is_header(first: Record, below: list[Record], usually_headed: bool, unit: str) -> bool:
    seen = _Evidence.of(first, below)
    repeats = _repeats_itself(first)
    if seen.labels and not (repeats and seen.values):
        return True
    if usually_headed and not seen.values and not seen.recurring:
        return True
    if not usually_headed or repeats or (seen.recurring and not seen.novel):
        return False
    raise secim.InputError(
        f"{unit} {first.line} ({shown(', '.join(first.cells[:20]))}) could be names or data. Say "
        "which with `header = true` or `header = false`, or with --header or --no-header. If it "
        f"is a title, skip it with {SKIP}"
    )


def _refuse_orange(below: list[Record]) -> None:
    types = {"c", "d", "s", "t", "continuous", "discrete", "string", "time"}
    flags = {"class", "meta", "ignore", "weight"}
    if len(below) < 2 or types.isdisjoint(below[0].cells):
        return
    marks = set(below[1].cells)
    if (marks & flags and marks <= {"", "c", "m", "i", "w", *flags}) or (
        not {"continuous", "discrete"}.isdisjoint(below[0].cells)
        and set(below[0].cells) <= types
        and types.isdisjoint(marks)
    ):
        raise secim.InputError(
            "this is an Orange file, whose lines 2 and 3 hold types and roles, and secim does not "
            "read those. Delete the two lines, then name the target and ignore the meta columns"
        )
