"""Splitting text with the `csv` module, which is slower than Polars but knows every line."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

import secim
from secim_plugins.readers.parsing.grid import PADDING
from secim_plugins.readers.parsing.layout import HEAD_ROWS, Record, is_value

SEPARATORS = "\t;|, "
"""Where several fit, the first wins: commas and spaces also stand inside numbers and names."""
HEAD_CELLS = 100_000
FEWEST_HEAD_ROWS = 8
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


def head_of(records: Iterator[Record]) -> Iterator[Record]:
    """The first records that are not empty: enough to judge the layout by, and quick to scan."""
    n_rows = n_cells = 0
    for record in records:
        if any(cell.strip(PADDING) for cell in record.cells):
            yield record
            n_rows, n_cells = n_rows + 1, n_cells + len(record.cells)
            if n_rows == HEAD_ROWS or (n_cells > HEAD_CELLS and n_rows >= FEWEST_HEAD_ROWS):
                return


def separator_of(text: bytes, first_line: int, *, usually_headed: bool) -> str:
    """The separator that Excel's ``sep=`` line names, or that splits most lines alike."""
    if declared := re.match(rb"sep=([\t;|,])\s", text):
        return declared[1].decode()
    start = text[:HEAD_BYTES]
    present = [each for each in SEPARATORS if each.encode() in start]
    if present in ([], [" "]):
        present.insert(0, ",")
    if len(present) == 1:
        return present[0]
    return max(present, key=lambda each: _fit(text, each, first_line, usually_headed))


def _fit(text: bytes, separator: str, first_line: int, usually_headed: bool) -> float:
    """The share of the first records that have the most common number of cells, above one."""
    head: list[Record] = []
    with suppress(secim.InputError):  # The lines up to a fault still tell.
        head.extend(head_of(records_of(text, separator, first_line)))
    widths = Counter(len(cells) for _, cells in head if len(cells) > 1)
    if not widths:
        return 0
    share = max(widths.values()) / len(head)
    if separator != " ":
        return share
    # Sentences and padded cells hold spaces too.
    last = head[-1].cells
    padded = any(cell.endswith((",", ";", "|")) for cell in last)
    return (
        0 if padded or share < 0.8 or (usually_headed and not any(map(is_value, last))) else share
    )
