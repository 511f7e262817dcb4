"""From delimited text to cells."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import secim
from secim_plugins.readers.parsing.body import Body
from secim_plugins.readers.parsing.cells import note_gaps
from secim_plugins.readers.parsing.grid import Grid
from secim_plugins.readers.parsing.layout import column_names, find_layout
from secim_plugins.readers.parsing.plain import PlainNumbers
from secim_plugins.readers.parsing.records import head_of, records_of, separator_of
from secim_plugins.readers.parsing.trimming import trimmed

if TYPE_CHECKING:
    from secim_plugins.readers.delimited import Csv


def delimited_cells(text: bytes, reader: Csv, *, verbatim: bool) -> Grid:
    """Split UTF-8 text. Unless `verbatim`, columns of plain numbers are converted on the way."""
    _refuse_binary(text)
    first_line = (reader.skip_rows or 0) + 1
    separator = reader.separator or separator_of(
        text, first_line, usually_headed=reader.usually_headed
    )
    head = list(head_of(records_of(text, separator, first_line)))
    layout = find_layout(head, reader, "line")
    secim.require_size(n_columns=layout.width)
    names = column_names(layout, "line")
    body = Body(text, separator, layout)
    plain = PlainNumbers() if verbatim else PlainNumbers.of(layout, reader)
    if plain.types and (cells := body.split_at_once(plain)):
        frame, line_of = cells
        note_gaps(plain.gaps.values())
    else:
        frame, line_of = body.split_at_once(PlainNumbers()) or body.split_by_record()
        frame = plain.applied(frame)
    grid = Grid(
        frame,
        names,
        lambda row: f"line {line_of(row)}",
        decimal=plain.decimal,
        point_is_usual=separator in ", ",
        header_is_guessed=reader.header is None,
    )
    return trimmed(grid)


def _refuse_binary(text: bytes) -> None:
    if text[:200].count(0) > len(text[:200]) // 10 or re.match(rb"PK\x03\x04|PAR1\x15", text):
        raise secim.InputError(
            "this is not plain text. For a workbook or a Parquet file, set `use` or --reader to "
            "excel or parquet; for UTF-16 with no byte-order mark, `encoding` or --encoding to "
            "utf-16-le"
        )
