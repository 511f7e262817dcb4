"""From delimited text to cells."""

from __future__ import annotations

import re
from collections.abc import Collection
from itertools import islice
from typing import TYPE_CHECKING

import secim
from secim_plugins.readers.parsing.body import Body
from secim_plugins.readers.parsing.layout import Layout, Record, column_names, find_layout
from secim_plugins.readers.parsing.plain import PlainNumbers
from secim_plugins.readers.parsing.quoting import quotes_text, with_bare_na_marked
from secim_plugins.readers.parsing.records import (
    head_of,
    lines_of,
    records_of,
    records_upwards,
    separator_of,
)
from secim_plugins.readers.parsing.remarks import foot_of, last_comment_line, note_foot
from secim_plugins.readers.parsing.trimming import trimmed

if TYPE_CHECKING:
    from secim_plugins.readers.delimited import Csv


TAIL_BYTES = 1 << 16
LIBSVM_ROW = (
    rb"[-+]?[0-9.]+(?: qid:[0-9]+)?(?: (?![0-9]{1,2}:[0-5][0-9]\s)[0-9]+:[-+.0-9eE]+){2,} ?\r?\n"
)


def delimited_cells(
    text: bytes, reader: Csv, *, verbatim: bool, categorical: Collection[str]
) -> secim.cells.Grid:
    """Split UTF-8 text. Unless `verbatim`, columns of plain numbers are converted on the way."""
    _refuse_other_formats(text)
    first_line = last_comment_line(text) if reader.skip_rows is None else reader.skip_rows + 1
    separator = reader.separator or separator_of(
        text, first_line, usually_headed=reader.usually_headed
    )
    head = list(head_of(records_of(text, separator, first_line)))
    title = Record(1, [next(filter(str.strip, lines_of(text)), "")]) if first_line > 1 else None
    layout = find_layout(head, reader, "line", title)
    secim.require_size(n_columns=layout.width)
    names = column_names(layout, "line")
    offset = len("".join(islice(lines_of(text), layout.rows[0].line - 1)).encode())
    text = _without_foot(text, offset, separator, layout)
    na_is_missing = reader.na_values is None and quotes_text(text, offset, separator)
    if na_is_missing and not verbatim and b'"NA"' in text:
        text, na_is_missing = with_bare_na_marked(text, offset, separator), False
    body = Body(text, offset, separator, layout)
    codes = {str(at) for at, name in enumerate(names) if (name or f"x{at}") in categorical}
    plain = PlainNumbers() if verbatim else PlainNumbers.of(layout, reader, codes)
    cells = body.split_at_once(plain) if plain.types else None
    frame, line_of = cells or body.split_at_once(PlainNumbers()) or body.split_by_record()
    grid = secim.cells.Grid(
        frame if cells else plain.applied(frame),
        names,
        lambda row: f"line {line_of(row)}",
        decimal=plain.decimal,
        point_is_usual=separator in ", ",
        header_is_guessed=reader.header is None,
        quotes_text=na_is_missing,
    )
    if cells:
        secim.cells.note_gaps(grid, plain.gaps.values())
    return trimmed(grid)


def _without_foot(text: bytes, offset: int, separator: str, layout: Layout) -> bytes:
    start = max(offset, text.rfind(b"\n", 0, -TAIL_BYTES) + 1)
    lines = text[start:].splitlines(keepends=True)
    if not (foot := foot_of(records_upwards(lines, separator), layout)):
        return text
    text = text[: -sum(map(len, lines[foot.line :]))]
    n_lines = text.count(b"\n") or text.count(b"\r")
    note_foot(foot, f"line {n_lines + 1}")
    return text


def _refuse_other_formats(text: bytes) -> None:
    if text[:200].count(0) > len(text[:200]) // 10 or re.match(rb"PK\x03\x04|PAR1\x15", text):
        raise secim.InputError(
            "this is not plain text. For a workbook or a Parquet file, set `use` or --reader to "
            "excel or parquet; for UTF-16 with no byte-order mark, `encoding` or --encoding to "
            "utf-16-le"
        )
    if re.match(LIBSVM_ROW, text):
        raise secim.InputError(
            "this is a LIBSVM file, whose cells are pairs such as 3:0.5, and secim does not read "
            "those. Load it with scikit-learn's load_svmlight_file, and save it as a table"
        )
