"""Splitting text with the `csv` module, which is slower than Polars but gives line numbers."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

import secim
from secim_plugins.readers.layout import COMMENT_PREFIXES, Record, head_of, is_filled

SEPARATORS = "\t;|, "
"""Where several fit, the first wins: commas and spaces also stand inside numbers and names."""
HEAD_BYTES = 1 << 20


def lines_of(text: bytes) -> Iterator[str]:
    """The lines with their ends, which may be those of any system."""
    return io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", newline="")


def records_of(text: bytes, separator: str, first_line: int = 1) -> Iterator[Record]:
    """Every record from a line on. A space as the separator stands for any run of blanks."""
    spaced = separator == " " or f'{separator} "'.encode() in text[:HEAD_BYTES]
    consumed: list[str] = []

    def lines() -> Iterator[str]:
        for number, line in enumerate(lines_of(text), 1):
            if number >= first_line:
                consumed.append(line.replace("\t", " ").strip() if separator == " " else line)
                yield consumed[-1]
        consumed.append("")

    line = first_line
    try:
        for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=spaced):
            if len(consumed) > 1:
                # A stray quote would swallow the rows below it, so such a record must be exact.
                next(
                    csv.reader(consumed, delimiter=separator, skipinitialspace=spaced, strict=True)
                )
            yield Record(line, cells)
            line += len(consumed)
            consumed.clear()
    except csv.Error as error:
        raise secim.InputError(
            f"line {line} opens a quote that is not closed, or has too long a cell ({error})"
        ) from None


def records_upwards(lines: list[bytes], separator: str) -> Iterator[Record]:
    """The records that are not empty, last first. Their lines are numbered from 0."""
    end, n_quotes = len(lines), 0
    for start in reversed(range(len(lines))):
        n_quotes += lines[start].count(b'"')
        if n_quotes % 2:  # This line starts inside a cell.
            continue
        whole, end = b"".join(lines[start:end]).decode(errors="ignore").encode(), start
        try:
            records = list(records_of(whole, separator))
        except secim.InputError:
            return
        filled = filter(is_filled, reversed(records))
        yield from (Record(start + line - 1, cells) for line, cells in filled)


def separator_of(text: bytes, first_line: int, *, expects_header: bool) -> str:
    """The separator that Excel's ``sep=`` line names, or that splits most lines alike."""
    if declared := re.match(rb"sep=([\t;|,])\s", text):
        return declared[1].decode()
    start = text[:HEAD_BYTES]
    present = [each for each in SEPARATORS if each.encode() in start]
    if present in ([], [" "]):
        present.insert(0, ",")
    if len(present) == 1:
        return present[0]
    heads = {each: _head(text, each, first_line) for each in present}
    needs_values = expects_header and b'" "' not in start
    fits = {each: _fit(head, each, needs_values) for each, head in heads.items()}
    best = max(present, key=fits.__getitem__)
    # Aligned columns of numbers may end in a tab and a name.
    if best == "\t" and fits.get(" ") == fits[best] and _holds_several_numbers(heads[best]):
        return " "
    return best


def _head(text: bytes, separator: str, first_line: int) -> list[Record]:
    head: list[Record] = []
    with suppress(secim.InputError):  # The lines before an error still count.
        head.extend(head_of(records_of(text, separator, first_line)))
    return [each for each in head if not each.cells[0].startswith(COMMENT_PREFIXES)] or head


def _holds_several_numbers(head: list[Record]) -> bool:
    cells = [cell.strip() for cell in head[len(head) // 2].cells] if head else []
    parts = (
        set(cell.split()) - secim.cells.MISSING for cell in cells if not secim.cells.is_value(cell)
    )
    return any(len(each) > 1 and all(map(secim.cells.is_value, each)) for each in parts)


def _fit(head: list[Record], separator: str, needs_values: bool) -> float:
    """The share of the first records that have the most common number of cells, above one."""
    widths = Counter(len(cells) for _, cells in head if len(cells) > 1)
    if not widths:
        return 0
    width, count = widths.most_common(1)[0]
    if separator != " ":
        return count / len(head)
    # Sentences and padded cells hold spaces too.
    row = [cells for _, cells in head if len(cells) == width][count // 2]
    if any(cell.endswith((",", ";", "|")) for cell in row):
        return 0
    has_row_names = len(head[0].cells) == width - 1 > 1
    share = count / len(head)
    is_even = (count + has_row_names) / len(head) >= 0.8
    return share if is_even and (not needs_values or any(map(secim.cells.is_value, row))) else 0
