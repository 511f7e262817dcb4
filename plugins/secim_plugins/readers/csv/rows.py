"""Splitting the rows of delimited text: by Polars if they are regular, else record by record."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
import polars as pl

import secim
from secim_plugins.readers.csv.fast_path import NumericColumns
from secim_plugins.readers.csv.records import HEAD_BYTES, records_of
from secim_plugins.readers.layout import SKIP_OPTION, Layout, Record, is_filled
from secim_plugins.readers.trimming import empty_rows

BLANK_RUNS = (b"  ", b"\t", b"\n ", b" \n", b" \r")
LARGE_BYTES = 10**9
"""A smaller text cannot hold too many cells."""
MIN_SHORT_ROWS = 3
Cells = tuple[pl.DataFrame, Callable[[int], int]]
"""A frame, and the line on which each of its rows starts."""


class Body:
    """The text from the first row of data on, which starts at the byte `offset`."""

    def __init__(self, text: bytes, offset: int, separator: str, layout: Layout) -> None:
        self.text, self.offset, self.separator, self.layout = text, offset, separator, layout
        self.first_line = layout.rows[0].line

    def split_at_once(self, numeric: NumericColumns) -> Cells | None:
        """Split with Polars, or give None if any row is irregular or any number is not plain."""
        text, width = self.text, self.layout.width
        if not self._suits_polars:
            return None
        if len(text) > LARGE_BYTES:
            secim.require_size(_count_bytes(text, self.offset, "\n"), width)
        try:
            frame = pl.read_csv(
                text,
                has_header=False,
                separator=self.separator,
                skip_lines=text.count(b"\n", 0, self.offset),
                schema=dict.fromkeys(map(str, range(width)), pl.String) | numeric.types,
                null_values=numeric.missing or None,
                decimal_comma=numeric.decimal == ",",
            )
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
            return None
        if not (self._is_complete(frame) and self._agrees(numeric, frame)):
            return None
        return frame, lambda row: self.first_line + row + _count_inside(frame.head(row), "\n")

    @cached_property
    def _suits_polars(self) -> bool:
        """Polars cannot read runs of blanks, old Mac line ends or unpaired quotes."""
        text, separator = self.text, self.separator
        return not (
            (b"\r" in text and re.search(rb"\r[^\n]", text))
            or (b'"' in text and _count_bytes(text, self.offset, '"') % 2)
            or f'{separator} "'.encode() in text[:HEAD_BYTES]
            or (separator == " " and any(run in text for run in BLANK_RUNS))
            or (separator == " " and (text.startswith(b" ") or text.endswith(b" ")))
        )

    def _is_complete(self, frame: pl.DataFrame) -> bool:
        """Polars fills a short row up with nulls. Then separators are missing from the text."""
        n_rows = frame.height - self._count_final_blanks()
        if not frame.to_series(-1).head(n_rows).has_nulls():
            return True
        return self._count_outside(frame, self.separator) == n_rows * (frame.width - 1)

    def _agrees(self, numeric: NumericColumns, frame: pl.DataFrame) -> bool:
        """Whether type inference would give the numbers and missing cells that Polars gave."""
        floats = secim.cells.columns_of(frame, pl.Float64) if numeric.decimal else []
        return (
            all(map(secim.cells.is_finite, floats))
            # With a decimal comma it reads 1.234 as a fraction all the same.
            and not (numeric.decimal == "," and self._count_outside(frame, "."))
            # A row of question marks is no empty row.
            and not (numeric.missing and len(empty_rows(frame)) > self._count_final_blanks())
        )

    def _count_outside(self, frame: pl.DataFrame, character: str) -> int:
        """How often a character stands in the rows, but in none of the cells that are text."""
        if self.text.find(character.encode(), self.offset) < 0:
            return 0
        total = _count_bytes(self.text, self.offset, character)
        unquoted = character == self.separator and b'"' not in self.text
        return total if unquoted else total - _count_inside(frame, character)

    def _count_final_blanks(self) -> int:
        end = self.text[-1000:]
        return max(0, end[len(end.rstrip(b"\r\n")) :].count(b"\n") - 1)

    def split_by_record(self) -> Cells:
        """Split any text that `csv` can, and refuse a ragged row by its line."""
        lines, short = list[int](), list[Record]()
        frame = secim.cells.text_frame(self._padded_rows(lines, short), self.layout.width)
        frame = frame.select(pl.all().replace("", None))
        if short:
            self._check_short_rows(short, frame, lines)
        return frame, lines.__getitem__

    def _padded_rows(self, lines: list[int], short: list[Record]) -> Iterator[list[str]]:
        """The rows at the table's width. Their lines go in `lines`, and short ones in `short`."""
        width, comments = self.layout.width, []
        # Separators at the end of a line, with nothing after them, do not make it ragged.
        needed = max(place for place, cell in enumerate(self.layout.first.cells, 1) if cell)
        for record in records_of(self.text, self.separator, self.first_line):
            line, cells = record
            if len(cells) != width and is_filled(record):
                if self.layout.is_comment(record):
                    comments.append(line)
                    continue
                if is_filled(Record(line, cells[width:])):
                    raise self._ragged(record)
                if len(cells) < needed:
                    short.append(record)
            lines.append(line)
            yield cells if len(cells) == width else (cells + [""] * width)[:width]
        if comments:
            secim.note(f"comments are skipped: {len(comments):,}, the first in line {comments[0]}")

    def _check_short_rows(self, short: list[Record], frame: pl.DataFrame, lines: list[int]) -> None:
        """Refuse short rows, unless the file shows that they only leave out empty last cells.

        It does so if full rows are empty in those columns too, or if several lack just one cell.
        """
        is_full = ~pl.Series(lines).is_in([record.line for record in short])
        full = frame.filter(is_full & frame.to_series(0).is_not_null())
        has_missing = [column.has_nulls() for column in full.get_columns()]
        is_common = sum(len(cells) == frame.width - 1 for _, cells in short) >= MIN_SHORT_ROWS
        for record in short:
            lacking = has_missing[len(record.cells) :]
            is_truncated = record.line == lines[-1] and not self.text.endswith((b"\n", b"\r"))
            if (
                self.separator == " "  # Between blanks, an empty cell leaves no trace.
                or full.is_empty()
                or not (all(lacking) or (is_common and len(lacking) == 1))
                or (len(short) == 1 and is_truncated and full.to_series(-1).count())
                or (len(record.cells) == 1 < len(lacking))
            ):
                raise self._ragged(record)
        secim.note(
            f"the cells that short rows lack at their end are read as missing: {len(short):,} "
            f"of the rows, the first in line {short[0].line}"
        )

    def _ragged(self, record: Record) -> secim.InputError:
        cells = secim.cells.short_repr(self.separator.join(record.cells))
        return secim.InputError(
            f"line {record.line} has {len(record.cells)} cells, but line {self.layout.first.line} "
            f"has {self.layout.width}: {cells}. Mend that line. If the file is sound, give the "
            f"lines above its table with {SKIP_OPTION}, or its separator (taken to be "
            f"{self.separator!r}) with `separator` or --separator"
        )


def _count_bytes(text: bytes, offset: int, character: str) -> int:
    """For a common character, this is several times as fast as ``text.count``."""
    codes = np.frombuffer(text, np.uint8, offset=offset)
    blocks = np.array_split(codes, len(codes) // (1 << 18) + 1)
    return sum(int(np.count_nonzero(block == ord(character))) for block in blocks)


def _count_inside(frame: pl.DataFrame, character: str) -> int:
    """How often a character stands inside the cells that are text."""
    columns = secim.cells.columns_of(frame, pl.String)
    if not columns:
        return 0
    return int(pl.concat(columns).str.count_matches(character, literal=True).sum())
