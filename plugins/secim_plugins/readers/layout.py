"""Finding where a table starts, and whether it has a header."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, pairwise
from typing import NamedTuple
from unicodedata import normalize

import secim
from secim_plugins.readers.base import HeaderSniffingReader

COMMENT_PREFIXES = ("#", "%", "!", "^", "//")
"""What starts a comment. GEO's files of gene expression use ! and ^."""
HEAD_ROWS, MIN_HEAD_ROWS, HEAD_CELLS = 100, 8, 100_000
SAMPLE_COLUMNS = 200
MIN_ROWS_COMPARED = 3
SKIP_OPTION = "the `skip_rows` key or the --skip-rows option"


class Record(NamedTuple):
    """A row of a file: the number of its first line, from 1, and its cells."""

    line: int
    cells: list[str]

    def stripped(self) -> list[str]:
        """Its cells without padding."""
        return [cell.strip(secim.cells.PADDING) for cell in self.cells]


@dataclass(frozen=True)
class Layout:
    """The header, if there is one, and the first rows below it."""

    header: Record | None
    rows: list[Record]

    @property
    def first(self) -> Record:
        return self.header or self.rows[0]

    @property
    def width(self) -> int:
        return len(self.first.cells)

    def is_comment(self, record: Record) -> bool:
        """Whether a record starts like a comment, and the table's first row does not."""
        own, first = record.cells[0], self.rows[0].cells[0]
        return own.startswith(COMMENT_PREFIXES) and not first.startswith(COMMENT_PREFIXES)


def is_filled(record: Record) -> bool:
    """Whether any cell holds more than padding."""
    return any(cell.strip(secim.cells.PADDING) for cell in record.cells)


def head_of(records: Iterator[Record]) -> Iterator[Record]:
    """The first records that are not empty: enough to judge the layout by, and quick to scan."""
    n_rows = n_cells = 0
    for record in records:
        if is_filled(record):
            yield record
            n_rows, n_cells = n_rows + 1, n_cells + len(record.cells)
            if n_rows == HEAD_ROWS or (n_cells > HEAD_CELLS and n_rows >= MIN_HEAD_ROWS):
                return


def find_layout(
    head: Sequence[Record], reader: HeaderSniffingReader, unit: str, title: Record | None = None
) -> Layout:
    """Tell title, header and data apart in the first records that are not empty.

    `title` is the first of any lines above them that were skipped already.
    """
    records = [Record(record.line, record.stripped()) for record in head]
    if not records:
        raise secim.InputError("the table has no rows")
    if reader.skip_rows is None:
        records = records[_count_titles(records) :]
        if title := title or (head[0] if head[0].line < records[0].line else None):
            words = next((cell.strip() for cell in title.cells if cell.strip()), "")
            secim.note(
                f"the table starts in {unit} {records[0].line}; what is above it "
                f"({secim.cells.short_repr(words)}) is skipped. To change that, use {SKIP_OPTION}"
            )
    first, *below = records
    _refuse_orange(below)
    has_header, names = reader.header, _aligned(first, below)
    if has_header is None:
        has_header = _is_header(names, below, reader.expects_header)
    # A row of data would have a cell for each column.
    if has_header is None and names is not first:
        has_header = True
    if has_header is None:
        cells = secim.cells.short_repr(", ".join(first.cells[:20]))
        raise secim.InputError(
            f"{unit} {first.line} ({cells}) could be names or data. "
            "Say which with `header = true` or `header = false`, or with --header or --no-header. "
            f"If it is a title, skip it with {SKIP_OPTION}"
        )
    if reader.header is None and not has_header:
        secim.note(
            f"{unit} {first.line} is read as data, and the columns are named x0 to "
            f"x{len(first.cells) - 1}. If it holds their names, set `header = true` or --header"
        )
    if has_header and not below:
        raise secim.InputError(f"the table has no rows below the header in {unit} {first.line}")
    return Layout(names, below) if has_header else Layout(None, records)


def column_names(layout: Layout, unit: str) -> list[str]:
    """The header's names, with "" for a column that it leaves unnamed."""
    if layout.header is None:
        return [""] * layout.width
    names = [normalize("NFC", " ".join(cell.splitlines())) for cell in layout.header.cells]
    secim.cells.require_distinct(
        with_default_names(names),
        f"{unit} {layout.header.line}",
        ", or set `header = false` or --no-header if this row is data",
    )
    return names


def with_default_names(names: Sequence[str]) -> list[str]:
    """Name each unnamed column by its position, with a suffix if the header has that name.

    >>> with_default_names(["", "x0", ""])
    ['x0_1', 'x0', 'x2']
    """
    taken = set(names)

    def unused(name: str) -> str:
        suffixed = (f"{name}_{number}" for number in count(1))
        return next(each for each in suffixed if each not in taken) if name in taken else name

    return [name or unused(f"x{position}") for position, name in enumerate(names)]


def _aligned(first: Record, below: list[Record]) -> Record:
    """A first row as a header, with one name for each cell of the rows below."""
    rows = [
        cells for _, cells in below if len(cells) > 1 and not cells[0].startswith(COMMENT_PREFIXES)
    ]
    widths = Counter(map(len, rows)).most_common(1)
    width = widths[0][0] if widths else len(first.cells)
    if first.cells[0] in COMMENT_PREFIXES and len(first.cells) == width + 1:  # As NumPy writes it.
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


def _count_filled(record: Record) -> int:
    return len(record.cells) - record.cells.count("")


def _count_titles(records: list[Record]) -> int:
    width = Counter(len(record.cells) for record in reversed(records)).most_common(1)[0][0]
    fullest = min(width, max(map(_count_filled, records)))

    def is_preamble(record: Record, below: list[Record]) -> bool:
        if not record.cells[0].startswith((*COMMENT_PREFIXES, "sep=")):
            is_apart = bool(below) and below[0].line > record.line + 1
            is_title = is_apart and width > 2 and not secim.cells.is_value(record.cells[0])
            return _count_filled(record) == 1 and (len(record.cells) != width or is_title)
        if not below or below[0].cells[0].startswith(COMMENT_PREFIXES):
            return len(record.cells) != width
        # A comment line is the header if it has a name for each column, and the next line has not.
        following, *rest = below
        is_named = (
            not any(map(secim.cells.is_value, following.cells))
            and _evidence(following, rest).labels
        )
        fits = len(record.cells) == width or (
            record.cells[0] in COMMENT_PREFIXES
            and len(record.cells) == width + 1 > 2
            and any(map(secim.cells.is_value, following.cells))
        )
        return bool(is_named) or not fits

    places = range(len(records))
    start = next((at for at in places if not is_preamble(records[at], records[at + 1 :])), 0)
    for place in range(start, len(records)):
        record, below = records[place], records[place + 1 :]
        if below and _count_filled(record) * 2 > fullest and not _stands_above_names(record, below):
            # Sparser rows are titles only above a row of names, and otherwise incomplete data.
            is_data = secim.cells.is_value(record.cells[0]) or _repeated_cells(record)
            return start if is_data else place
    return start


def _stands_above_names(record: Record, below: list[Record]) -> bool:
    """Whether the next row is all words, and is a better header than this one."""
    following, *rest = below
    if any(map(secim.cells.is_value, following.cells)):
        return False
    is_apart = following.line > record.line + 1
    if is_apart and len(record.cells) < len(following.cells):
        return True
    is_worse = is_apart or _count_filled(record) < _count_filled(following)
    return is_worse and _evidence(following, rest).labels > 0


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


def _evidence(first: Record, below: list[Record]) -> Evidence:
    evidence, width = Evidence(), len(first.cells)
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
        elif (present := column - secim.cells.MISSING) and all(map(secim.cells.is_value, present)):
            evidence.labels += 1
        else:
            evidence.novel.add(cell)
    return evidence


def _is_header(first: Record, below: list[Record], expects_header: bool) -> bool | None:
    """Whether the first row names the columns; None if it could be either."""
    seen, repeated = _evidence(first, below), _repeated_cells(first)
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


def _repeated_cells(record: Record) -> set[str]:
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
