"""Finding where a table starts, and whether it has a header."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from unicodedata import normalize

import secim
from secim_plugins.readers.base import HeaderSniffingReader
from secim_plugins.readers.header import Evidence, Record, is_header, repeated_cells

COMMENT_PREFIXES = ("#", "%", "!", "^", "//")
"""What starts a comment. GEO's files of gene expression use ! and ^."""
HEAD_ROWS, MIN_HEAD_ROWS, HEAD_CELLS = 100, 8, 100_000
SKIP_OPTION = "the `skip_rows` key or the --skip-rows option"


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
        return record.cells[0].startswith(COMMENT_PREFIXES) and not self.rows[0].cells[
            0
        ].startswith(COMMENT_PREFIXES)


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
    records = [
        Record(line, [cell.strip(secim.cells.PADDING) for cell in cells]) for line, cells in head
    ]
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
        has_header = is_header(names, below, reader.expects_header)
    if (
        has_header is None and names is not first
    ):  # A row of data would have a cell for each column.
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
            and Evidence.of(following, rest).labels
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
            is_data = secim.cells.is_value(record.cells[0]) or repeated_cells(record)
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
    return is_worse and Evidence.of(following, rest).labels > 0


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
