"""Splitting the rows of delimited text: by Polars if they are regular, else record by record."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice

import numpy as np
import polars as pl

import secim
from secim_plugins.readers.parsing.layout import SKIP, Layout, Record
from secim_plugins.readers.parsing.plain import PlainNumbers
from secim_plugins.readers.parsing.records import HEAD_BYTES, is_filled, records_of
from secim_plugins.readers.parsing.remarks import is_comment
from secim_plugins.readers.parsing.trimming import empty_rows

BLANK_RUNS = (b"  ", b"\t", b"\n ", b" \n", b" \r")
LARGE_BYTES = 10**9
"""A smaller text cannot hold too many cells."""
BATCH_CELLS = 2_000_000
MIN_SHORT_ROWS = 3
Cells = tuple[pl.DataFrame, Callable[[int], int]]
"""A frame, and the line on which each of its rows starts."""


class Body:
    """The text from the first row of data on, which starts at the byte `offset`."""

    def __init__(self, text: bytes, offset: int, separator: str, layout: Layout) -> None:
        self.text, self.offset, self.separator, self.layout = text, offset, separator, layout
        self.first_line = layout.rows[0].line

    def split_at_once(self, plain: PlainNumbers) -> Cells | None:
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
                schema={key: plain.types.get(key, pl.String) for key in secim.cells.keys(width)},
                null_values=plain.gaps or None,
                decimal_comma=plain.decimal == ",",
            )
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
            return None
        if not (self._is_complete(frame) and self._holds(plain, frame)):
            return None
        return frame, lambda row: self.first_line + row + _count_inside(frame.head(row), "\n")

    @cached_property
    def _suits_polars(self) -> bool:
        """It knows neither runs of blanks nor old Mac line ends, and misreads unpaired quotes."""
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

    def _holds(self, plain: PlainNumbers, frame: pl.DataFrame) -> bool:
        """Whether Polars took nothing for a number or a gap that needs a closer look."""
        floats = secim.cells.columns_of(frame, pl.Float64) if plain.decimal else []
        return (
            all(map(secim.cells.is_finite, floats))
            # With a decimal comma it reads 1.234 as a fraction all the same.
            and not (plain.decimal == "," and self._count_outside(frame, "."))
            # A row of question marks is no empty row.
            and not (plain.gaps and len(empty_rows(frame)) > self._count_final_blanks())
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
        width, lines, short = self.layout.width, list[int](), list[Record]()
        records, frames = self._even_records(short), []
        while batch := list(islice(records, BATCH_CELLS // width + 1)):
            lines += [line for line, _ in batch]
            secim.require_size(len(lines), width)
            frames.append(secim.cells.text_frame([cells for _, cells in batch], width))
        frame = pl.concat(frames).select(pl.all().replace("", None))
        if short:
            self._check_short_rows(short, frame, lines)
        return frame, lines.__getitem__

    def _even_records(self, short: list[Record]) -> Iterator[Record]:
        """The records but for comments, at the table's width. Those filled up go in `short` too."""
        width, comments = self.layout.width, []
        # Separators at the end of a line, with nothing after them, do not make it ragged.
        needed = max(place for place, cell in enumerate(self._model.cells, 1) if cell)
        for record in records_of(self.text, self.separator, self.first_line):
            line, cells = record
            if len(cells) != width and is_filled(record):
                if is_comment(record, self.layout):
                    comments.append(line)
                    continue
                if is_filled(Record(line, cells[width:])):
                    raise self._ragged(record)
                if len(cells) < needed:
                    short.append(record)
            yield record if len(cells) == width else Record(line, (cells + [""] * width)[:width])
        if comments:
            secim.note(f"comments are skipped: {len(comments):,}, the first in line {comments[0]}")

    def _check_short_rows(self, short: list[Record], frame: pl.DataFrame, lines: list[int]) -> None:
        """Refuse short rows, unless the file shows that they only leave out empty last cells.

        It does so if full rows have gaps in those columns, or if several lack just one cell.
        """
        is_full = ~pl.Series(lines).is_in([record.line for record in short])
        full = frame.filter(is_full & frame.to_series(0).is_not_null())
        has_gaps = [column.has_nulls() for column in full.get_columns()]
        is_habit = sum(len(cells) == frame.width - 1 for _, cells in short) >= MIN_SHORT_ROWS
        for record in short:
            lacking = has_gaps[len(record.cells) :]
            is_cut = record.line == lines[-1] and not self.text.endswith((b"\n", b"\r"))
            if (
                self.separator == " "  # Between blanks, an empty cell leaves no trace.
                or full.is_empty()
                or not (all(lacking) or (is_habit and len(lacking) == 1))
                or (len(short) == 1 and is_cut and full.to_series(-1).count())
                or (len(record.cells) == 1 < len(lacking))
            ):
                raise self._ragged(record)
        secim.note(
            f"the cells that short rows lack at their end are read as missing: {len(short):,} "
            f"of the rows, the first in line {short[0].line}"
        )

    @property
    def _model(self) -> Record:
        return self.layout.header or self.layout.rows[0]

    def _ragged(self, record: Record) -> secim.InputError:
        cells = secim.cells.shown(self.separator.join(record.cells))
        return secim.InputError(
            f"line {record.line} has {len(record.cells)} cells, but line {self._model.line} has "
            f"{self.layout.width}: {cells}. Mend that line. If "
            f"the file is sound, give the lines above its table with {SKIP}, or its separator "
            f"(taken to be {self.separator!r}) with `separator` or --separator"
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
