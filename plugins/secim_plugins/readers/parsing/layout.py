"""Finding where a table starts, and whether it has a header."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import normalize

import secim
from secim_plugins.readers.parsing.header import Evidence, is_header, repeated_cells
from secim_plugins.readers.parsing.remarks import MARKS

if TYPE_CHECKING:
    from secim_plugins.readers.spelled import LaidOutReader

HEAD_ROWS = 100
SKIP = "the `skip_rows` key or the --skip-rows option"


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


def find_layout(
    head: Sequence[Record], reader: LaidOutReader, unit: str, title: Record | None = None
) -> Layout:
    """Tell title, header and data apart in the first records that are not empty.

    `title` is the first of any lines above them that were skipped already.
    """
    records = [
        Record(line, [cell.strip(secim.spellings.PADDING) for cell in cells])
        for line, cells in head
    ]
    if not records:
        raise secim.InputError("the table has no rows")
    if reader.skip_rows is None:
        records = records[_count_titles(records) :]
        if title := title or (head[0] if head[0].line < records[0].line else None):
            words = next((cell.strip() for cell in title.cells if cell.strip()), "")
            secim.note(
                f"the table starts in {unit} {records[0].line}; what is above it "
                f"({secim.cells.shown(words)}) is skipped. To change that, use {SKIP}"
            )
    first, *below = records
    _refuse_orange(below)
    headed, names = reader.header, _aligned(first, below)
    if headed is None:
        headed = is_header(names, below, reader.usually_headed)
    if headed is None and names is not first:  # A row of data would have a cell for each column.
        headed = True
    if headed is None:
        cells = secim.cells.shown(", ".join(first.cells[:20]))
        raise secim.InputError(
            f"{unit} {first.line} ({cells}) could be names or data. "
            "Say which with `header = true` or `header = false`, or with --header or --no-header. "
            f"If it is a title, skip it with {SKIP}"
        )
    if reader.header is None and not headed:
        secim.note(
            f"{unit} {first.line} is read as data, and the columns are named x0 to "
            f"x{len(first.cells) - 1}. If it holds their names, set `header = true` or --header"
        )
    if headed and not below:
        raise secim.InputError(f"the table has no rows below the header in {unit} {first.line}")
    return Layout(names, below) if headed else Layout(None, records)


def column_names(layout: Layout, unit: str) -> list[str]:
    """The header's names, with "" for a column that it leaves unnamed."""
    if layout.header is None:
        return [""] * layout.width
    names = [normalize("NFC", " ".join(cell.splitlines())) for cell in layout.header.cells]
    secim.cells.require_distinct(
        [name or f"x{position}" for position, name in enumerate(names)],
        f"{unit} {layout.header.line}",
        ", or set `header = false` or --no-header if this row is data",
    )
    return names


def _aligned(first: Record, below: list[Record]) -> Record:
    """A first row as a header, with one name for each cell of the rows below."""
    rows = [cells for _, cells in below if len(cells) > 1 and not cells[0].startswith(MARKS)]
    widths = Counter(map(len, rows)).most_common(1)
    width = widths[0][0] if widths else len(first.cells)
    if first.cells[0] in MARKS and len(first.cells) == width + 1:  # As NumPy writes it.
        return Record(first.line, first.cells[1:])
    # R writes no heading above row names. It is not so if the rows only end in a separator.
    rows = [cells for cells in rows if len(cells) == width]
    has_row_names = (
        len(first.cells) == width - 1
        and len(rows) > 1
        and len({cells[0] for cells in rows}) == len(rows)
        and any(cells[-1] for cells in rows)
    )
    return Record(first.line, ["", *first.cells]) if has_row_names else first


def _filled(record: Record) -> int:
    return len(record.cells) - record.cells.count("")


def _count_titles(records: list[Record]) -> int:
    width = Counter(len(record.cells) for record in reversed(records)).most_common(1)[0][0]
    fullest = min(width, max(map(_filled, records)))

    def is_remark(record: Record, below: list[Record]) -> bool:
        if not record.cells[0].startswith((*MARKS, "sep=")):
            is_apart = bool(below) and below[0].line > record.line + 1
            is_title = is_apart and width > 2 and not secim.spellings.is_value(record.cells[0])
            return _filled(record) == 1 and (len(record.cells) != width or is_title)
        if not below or below[0].cells[0].startswith(MARKS):
            return len(record.cells) != width
        # A marked line is the header if it has a name for each column, and the next line has not.
        following, *rest = below
        is_named = (
            not any(map(secim.spellings.is_value, following.cells))
            and Evidence.of(following, rest).labels
        )
        fits = len(record.cells) == width or (
            record.cells[0] in MARKS
            and len(record.cells) == width + 1 > 2
            and any(map(secim.spellings.is_value, following.cells))
        )
        return bool(is_named) or not fits

    places = range(len(records))
    start = next((at for at in places if not is_remark(records[at], records[at + 1 :])), 0)
    for place in range(start, len(records)):
        record, below = records[place], records[place + 1 :]
        if below and _filled(record) * 2 > fullest and not _stands_above_names(record, below):
            # Sparser rows are titles only above a row of names. Otherwise they are data with gaps.
            return (
                start
                if secim.spellings.is_value(record.cells[0]) or repeated_cells(record)
                else place
            )
    return start


def _stands_above_names(record: Record, below: list[Record]) -> bool:
    """Whether the next row is all words, and is a better header than this one."""
    following, *rest = below
    if any(map(secim.spellings.is_value, following.cells)):
        return False
    is_apart = following.line > record.line + 1
    if is_apart and len(record.cells) < len(following.cells):
        return True
    is_lesser = is_apart or _filled(record) < _filled(following)
    return is_lesser and Evidence.of(following, rest).labels > 0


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
