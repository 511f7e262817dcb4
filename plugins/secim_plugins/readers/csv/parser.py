"""From delimited text to cells."""

import re
from collections.abc import Collection
from itertools import islice

import secim
from secim_plugins.readers.csv import Csv
from secim_plugins.readers.csv.fast_path import NumericColumns
from secim_plugins.readers.csv.records import lines_of, records_of, records_upwards, separator_of
from secim_plugins.readers.csv.rows import Body
from secim_plugins.readers.layout import (
    COMMENT_PREFIXES,
    Layout,
    Record,
    column_names,
    find_layout,
    head_of,
    with_default_names,
)
from secim_plugins.readers.trimming import footer_of, note_footer, trimmed

COMMENTS = re.compile(
    rb"(?:[\r\n]*+((?:%b)[^\r\n]*+))++" % "|".join(map(re.escape, COMMENT_PREFIXES)).encode()
)
QUOTED = re.compile(rb'"[^"]*"')
SAMPLE_BYTES = 1 << 16
"""How much of the first rows is searched for quotes, and of the last rows for a footer."""
LIBSVM_ROW = (
    rb"[-+]?[0-9.]+(?: qid:[0-9]+)?(?: (?![0-9]{1,2}:[0-5][0-9]\s)[0-9]+:[-+.0-9eE]+){2,} ?\r?\n"
)


def csv_cells(
    text: bytes, reader: Csv, *, verbatim: bool, categorical: Collection[str]
) -> secim.cells.Grid:
    """Split UTF-8 text. Unless `verbatim`, columns of plain numbers are converted on the way."""
    _refuse_other_formats(text)
    first_line = _last_comment_line(text) if reader.skip_rows is None else reader.skip_rows + 1
    separator = reader.separator or separator_of(
        text, first_line, expects_header=reader.expects_header
    )
    head = list(head_of(records_of(text, separator, first_line)))
    title = Record(1, [next(filter(str.strip, lines_of(text)), "")]) if first_line > 1 else None
    layout = find_layout(head, reader, "line", title)
    secim.require_size(n_columns=layout.width)
    names = column_names(layout, "line")
    offset = len("".join(islice(lines_of(text), layout.rows[0].line - 1)).encode())
    text = _without_footer(text, offset, separator, layout)
    na_is_missing = reader.na_values is None and _quotes_text(text, offset, separator)
    if na_is_missing and not verbatim and b'"NA"' in text:
        text, na_is_missing = _with_bare_na_marked(text, offset, separator), False
    body = Body(text, offset, separator, layout)
    codes = {str(at) for at, name in enumerate(with_default_names(names)) if name in categorical}
    numeric = NumericColumns() if verbatim else NumericColumns.of(layout, reader, codes)
    cells = body.split_at_once(numeric) if numeric.types else None
    frame, line_of = cells or body.split_at_once(NumericColumns()) or body.split_by_record()
    grid = secim.cells.Grid(
        frame if cells else numeric.convert(frame),
        names,
        lambda row: f"line {line_of(row)}",
        decimal=numeric.decimal,
        point_is_usual=separator in ", ",
        header_is_guessed=reader.header is None,
        quotes_text=na_is_missing,
    )
    if cells:
        secim.cells.note_missing(grid, numeric.missing.values())
    return trimmed(grid)


def _last_comment_line(text: bytes) -> int:
    """The last comment line at the top, which may be the header. Without any, 1."""
    comments = COMMENTS.match(text)
    if not comments or not text[comments.end() : comments.end() + 1000].strip():
        return 1
    return len(text[: comments.start(1) + 1].splitlines())


def _without_footer(text: bytes, offset: int, separator: str, layout: Layout) -> bytes:
    start = max(offset, text.rfind(b"\n", 0, -SAMPLE_BYTES) + 1)
    lines = text[start:].splitlines(keepends=True)
    if not (footer := footer_of(records_upwards(lines, separator), layout)):
        return text
    text = text[: -sum(map(len, lines[footer.line :]))]
    n_lines = text.count(b"\n") or text.count(b"\r")
    note_footer(footer, f"line {n_lines + 1}")
    return text


def _quotes_text(text: bytes, offset: int, separator: str) -> bool:
    """Whether the first rows, which start at `offset`, quote all their text, as R does."""
    start = text[offset : offset + SAMPLE_BYTES]
    if b'"' not in start:
        return False
    needs_quotes = re.compile(rb"[%b\r\n]" % re.escape(separator.encode())).search
    if separator != " " and all(map(needs_quotes, QUOTED.findall(start))):
        return False
    outside = QUOTED.sub(b"", start).partition(b'"')[0].decode(errors="ignore")
    *cells, _ = re.split(rf"[{re.escape(separator)}\r\n]", outside)
    bare = set(cells).difference(secim.cells.MISSING, secim.cells.BOOLEANS)
    return all(map(secim.cells.is_value, bare))


def _with_bare_na_marked(text: bytes, offset: int, separator: str) -> bytes:
    """The text with a question mark for each bare NA, since splitting loses the quotes."""
    starts = (each + b"NA" for each in (separator.encode(), b"\n", b"\r"))
    if all(text.find(start, max(offset - 1, 0)) < 0 for start in starts):
        return text
    edge = rb"[^%b\r\n]" % re.escape(separator.encode())
    cell = re.compile(rb'("[^"]*")|(?<!%b)NA(?!%b)' % (edge, edge))
    return text[:offset] + cell.sub(lambda match: match[1] or b"?", text[offset:])


def _refuse_other_formats(text: bytes) -> None:
    if text[:200].count(0) > len(text[:200]) // 10 or re.match(rb"PK\x03\x04|PAR1\x15", text):
        raise secim.InputError(
            "this is not plain text. For a workbook or a Parquet file, set `use` or --reader to "
            "excel or parquet; for UTF-16 with no byte-order mark, `encoding` or --encoding to "
            "utf-16-le"
        )
    if re.match(LIBSVM_ROW, text):
        raise secim.InputError(
            "this is a LIBSVM file, whose cells are pairs such as 3:0.5. Read it with "
            '`use = "libsvm"` or --reader libsvm'
        )
