"""From the text of an ARFF or KEEL file to cells."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import polars as pl

import secim
from secim_plugins.readers.parsing.grid import Grid, require_distinct, shown, text_frame
from secim_plugins.readers.parsing.records import lines_of

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(\{{.*\}}|[a-z]+)", re.IGNORECASE)
FIELD = re.compile(rf"\s*((?:[0-9]+\s+)?(?:{QUOTED})|(?!\s*['\"])[^,%]*)\s*(,|%.*|$)")
ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
GAPS = ("?", "<null>")
BATCH_CELLS = 2_000_000

Lines = Iterator[tuple[int, str]]


class Attribute(NamedTuple):
    name: str
    is_text: bool
    omitted: str | None
    """What a sparse row means by leaving it out: zero, or the first nominal value."""


def arff_cells(text: bytes, *, verbatim: bool) -> Grid:
    """The cells without their quotes. Unless `verbatim`, a bare question mark is null."""
    stripped = enumerate(map(str.strip, lines_of(text)), 1)
    lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
    attributes = _attributes(lines)
    names, width = [each.name for each in attributes], len(attributes)
    require_distinct(names, "the header")
    body = list(lines)
    if not body:
        raise secim.InputError("the table has no rows below @data")
    secim.require_size(len(body), width)
    gaps = () if verbatim else GAPS
    omitted = [each.omitted for each in attributes]
    rows = (
        _sparse_row(line, number, omitted, gaps)
        if line.startswith("{")
        else _dense_row(line, number, width, gaps)
        for number, line in body
    )
    batches = iter(lambda: list(islice(rows, BATCH_CELLS // width + 1)), [])
    return Grid(
        pl.concat(text_frame(batch, width) for batch in batches),
        names,
        lambda row: f"line {body[row][0]}",
        decimal=".",
        declared_text=frozenset(str(at) for at, each in enumerate(attributes) if each.is_text),
    )


def _attributes(lines: Lines) -> list[Attribute]:
    """Read the header, up to and including ``@data``."""
    attributes: list[Attribute] = []
    for number, line in lines:
        keyword, *rest = line.split(maxsplit=1)
        match keyword.lower():
            case "@attribute":
                attributes.append(_attribute(line, number))
            case "@data" if attributes:
                return attributes
            case "@output" | "@outputs" if attributes and rest != [attributes[-1].name]:
                output = shown("".join(rest))
                secim.note(f"line {number} declares the output {output}; name it as the target")
            case "@relation" | "@input" | "@inputs" | "@output" | "@outputs":
                pass
            case _:
                raise secim.InputError(f"line {number} should declare an @attribute: {shown(line)}")
    raise secim.InputError("the file has no @attribute lines followed by @data")


def _attribute(line: str, number: int) -> Attribute:
    if match := ATTRIBUTE.match(line):
        name, kind = _unquoted(match[1]), match[2]
        if kind.startswith("{"):
            return Attribute(name, True, _unquoted(_fields(kind[1:-1], number)[0]))
        if kind.lower() in ("numeric", "real", "integer"):
            return Attribute(name, False, "0")
        if kind.lower() in ("string", "date"):
            return Attribute(name, kind.lower() == "string", None)
    raise secim.InputError(
        f"line {number} should give a name and one of the types numeric, real, integer, string, "
        f"date or {{a, list}}: {shown(line)}"
    )


def _fields(line: str, number: int) -> list[str]:
    """What stands between commas, quotes included, up to a comment."""
    if not re.search("['\"%]", line):
        return list(map(str.strip, line.split(",")))
    fields, start = [], 0
    while match := FIELD.match(line, start):
        fields.append(match[1].strip())
        if match[2] != ",":
            return fields
        start = match.end()
    raise secim.InputError(f"line {number} has a quote that is not closed: {shown(line[start:])}")


def _unquoted(field: str) -> str:
    if not field.startswith(("'", '"')):
        return field
    return re.sub(r"\\(.)", lambda match: ESCAPES.get(match[1], match[1]), field[1:-1])


def _cell(field: str, gaps: Sequence[str]) -> str | None:
    return None if not field or field in gaps else _unquoted(field)


def _dense_row(line: str, number: int, width: int, gaps: Sequence[str]) -> list[str | None]:
    fields = _fields(line, number)
    if len(fields) != width:
        raise secim.InputError(
            f"line {number} has {len(fields)} values, but there are {width} attributes: "
            f"{shown(line)}"
        )
    return [_cell(field, gaps) for field in fields]


def _sparse_row(
    line: str, number: int, omitted: list[str | None], gaps: Sequence[str]
) -> list[str | None]:
    braced = re.fullmatch(r"\{(.*)\}\s*(?:%.*)?", line)
    row = omitted.copy()
    for field in filter(None, _fields(braced[1], number) if braced else [line]):
        entry = re.fullmatch(rf"([0-9]{{1,9}})\s+({QUOTED}|[^{{}}'\"]+)", field)
        if not entry or int(entry[1]) >= len(row):
            raise secim.InputError(
                f"line {number} should hold, in braces, pairs of a position below {len(row)} and "
                f"a value: {shown(field)}"
            )
        row[int(entry[1])] = _cell(entry[2], gaps)
    return row
