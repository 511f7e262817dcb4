"""Splitting the rows of delimited text: by Polars if they are regular, else record by record."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice

import numpy as np
import polars as pl

import secim
from secim_plugins.readers.parsing.grid import PADDING, keys, shown, text_frame
from secim_plugins.readers.parsing.layout import SKIP, Layout, Record
from secim_plugins.readers.parsing.numbers import is_finite
from secim_plugins.readers.parsing.plain import PlainNumbers
from secim_plugins.readers.parsing.records import HEAD_BYTES, lines_of, records_of
from secim_plugins.readers.parsing.trimming import empty_rows

BLANK_RUNS = (b"  ", b"\t", b"\n ", b" \n", b" \r")
LARGE_BYTES = 10**9
"""A smaller text cannot hold too many cells."""
BATCH_CELLS = 2_000_000
Cells = tuple[pl.DataFrame, Callable[[int], int]]
"""A frame, and the line on which each of its rows starts."""


class Body:
    """The text from the first row of data on."""

    def __init__(self, text: bytes, separator: str, layout: Layout) -> None:
        self.text, self.separator, self.layout = text, separator, layout
        self.first_line = layout.rows[0].line
        self.offset = sum(
            len(line.encode()) for line in islice(lines_of(text), self.first_line - 1)
        )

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
                schema={key: plain.types.get(key, pl.String) for key in keys(width)},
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
        floats = (each for each in frame.get_columns() if plain.types.get(each.name) is pl.Float64)
        return (
            all(map(is_finite, floats))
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
        width, lines = self.layout.width, list[int]()
        records, frames = self._even_records(), []
        while batch := list(islice(records, BATCH_CELLS // width + 1)):
            lines += [line for line, _ in batch]
            secim.require_size(len(lines), width)
            frames.append(text_frame([cells for _, cells in batch], width))
        return pl.concat(frames).select(pl.all().replace("", None)), lines.__getitem__

    def _even_records(self) -> Iterator[Record]:
        model, width = self.layout.header or self.layout.rows[0], self.layout.width
        # Separators at the end of a line, with nothing after them, do not make it ragged.
        needed = max(place for place, cell in enumerate(model.cells, 1) if cell)
        for line, cells in records_of(self.text, self.separator, self.first_line):
            if len(cells) != width:
                surplus = cells[width:] if len(cells) >= needed else cells
                if any(cell.strip(PADDING) for cell in surplus):
                    raise secim.InputError(
                        f"line {line} has {len(cells)} cells, but line {model.line} has {width}: "
                        f"{shown(self.separator.join(cells))}. Mend that line. If the file is "
                        f"sound, give the lines above its table with {SKIP}, or its separator "
                        f"(taken to be {self.separator!r}) with `separator` or --separator"
                    )
                cells = (cells + [""] * width)[:width]
            yield Record(line, cells)


def _count_bytes(text: bytes, offset: int, character: str) -> int:
    """For a common character, this is several times as fast as ``text.count``."""
    codes = np.frombuffer(text, np.uint8, offset=offset)
    blocks = np.array_split(codes, len(codes) // (1 << 18) + 1)
    return sum(int(np.count_nonzero(block == ord(character))) for block in blocks)


def _count_inside(frame: pl.DataFrame, character: str) -> int:
    """How often a character stands inside the cells that are text."""
    columns = [column for column in frame.get_columns() if column.dtype == pl.String]
    if not columns:
        return 0
    return int(pl.concat(columns).str.count_matches(character, literal=True).sum())
