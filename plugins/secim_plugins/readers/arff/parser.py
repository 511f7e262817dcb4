"""From the text of an ARFF or KEEL file to cells."""

import io
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from unicodedata import normalize

import secim

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
ATTRIBUTE = re.compile(
    rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(\{{.*\}}|[a-z]+)\s*({QUOTED}|[^\s%]*)", re.IGNORECASE
)
FIELD = re.compile(rf"\s*((?:[0-9]+\s+)?(?:{QUOTED})|(?!\s*['\"])[^,%]*)\s*(,|%.*|$)")
TOKEN = re.compile(rf"""{QUOTED}|%.*|['"]|[^\s,%'"][^\s,%]*""")
DATE_PART = re.compile(r"'[^']*'|([A-Za-z])\1*|%")
DATE_PARTS = {
    "yy": "%y",
    "y": "%Y",
    "M": "%m",
    "MM": "%m",
    "MMM": "%B",
    "MMMM": "%B",
    "d": "%d",
    "D": "%j",
    "H": "%H",
    "h": "%I",
    "m": "%M",
    "s": "%S",
    "SSS": "%3f",
    "a": "%p",
    "E": "%A",
    "Z": "%#z",
    "X": "%#z",
    "z": "%Z",
}
"""Java's letters for the parts of a date, alone or repeated, and those of strptime."""
ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
MISSING = ("?", "<null>")

Lines = Iterator[tuple[int, str]]


class Attribute(NamedTuple):
    name: str
    is_text: bool
    omitted: str | None
    """What a sparse row means by leaving it out: zero, or the first nominal value."""
    date_format: str | None = None


def arff_cells(text: bytes, *, verbatim: bool) -> secim.cells.Grid:
    """The cells without their quotes. Unless `verbatim`, a bare question mark is null."""
    stripped = enumerate(map(str.strip, io.TextIOWrapper(io.BytesIO(text), encoding="utf-8")), 1)
    lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
    attributes = _attributes(lines)
    names, width = [each.name for each in attributes], len(attributes)
    secim.cells.require_distinct(names, "the header")
    body = list(lines)
    if not body:
        raise secim.InputError("the table has no rows below @data")
    secim.require_size(len(body), width)
    missing = () if verbatim else MISSING
    omitted = [each.omitted for each in attributes]
    rows = (
        _sparse_row(line, number, omitted, missing)
        if line.startswith("{")
        else _dense_row(line, number, width, missing)
        for number, line in body
    )
    return secim.cells.Grid(
        secim.cells.text_frame(rows, width),
        names,
        lambda row: f"line {body[row][0]}",
        decimal=".",
        declared_text=frozenset(str(at) for at, each in enumerate(attributes) if each.is_text),
        date_formats={
            str(at): each.date_format for at, each in enumerate(attributes) if each.date_format
        },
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
                output = secim.cells.short_repr("".join(rest))
                secim.note(f"line {number} declares the output {output}; name it as the target")
            case "@relation" | "@input" | "@inputs" | "@output" | "@outputs":
                pass
            case _:
                raise secim.InputError(
                    f"line {number} should declare an @attribute: {secim.cells.short_repr(line)}"
                )
    raise secim.InputError("the file has no @attribute lines followed by @data")


def _attribute(line: str, number: int) -> Attribute:
    if match := ATTRIBUTE.match(line):
        name, kind = normalize("NFC", _unquoted(match[1])), match[2]
        if kind.startswith("{"):
            levels = _fields(kind[1:-1], number) if "," in kind else _tokens(kind[1:-1])
            return Attribute(name, True, _unquoted(next(filter(None, levels), "")))
        if kind.lower() in ("numeric", "real", "integer"):
            return Attribute(name, False, "0")
        if kind.lower() == "string":
            return Attribute(name, True, None)
        if kind.lower() == "date":
            return Attribute(name, False, None, _strptime_format(_unquoted(match[3])))
    raise secim.InputError(
        f"line {number} should give a name and one of the types numeric, real, integer, string, "
        f"date or {{a, list}}: {secim.cells.short_repr(line)}"
    )


def _strptime_format(java: str) -> str | None:
    """Translate a date format. None if strptime lacks a part, or minutes stand for the month."""

    def translated(match: re.Match[str]) -> str:
        if match[1]:
            return DATE_PARTS.get(match[0]) or DATE_PARTS[match[1]]
        return (match[0].strip("'") or "'").replace("%", "%%")

    try:
        pattern = DATE_PART.sub(translated, java)
    except KeyError:
        return None
    if "%M" in pattern and not re.search("%[HIS]", pattern):  # yyyy-mm-dd is a common slip.
        return None
    return pattern if "%p" in pattern else pattern.replace("%I", "%H")


def _tokens(line: str) -> list[str]:
    """The values as Weka finds them: between any run of commas and blanks, up to a comment."""
    if not re.search("['\"%]", line):
        return line.replace(",", " ").split()
    tokens = [token for token in TOKEN.findall(line) if not token.startswith("%")]
    return [] if "'" in tokens or '"' in tokens else tokens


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
    raise secim.InputError(
        f"line {number} has a quote that is not closed: {secim.cells.short_repr(line[start:])}"
    )


def _unquoted(field: str) -> str:
    if not field.startswith(("'", '"')):
        return field
    return re.sub(r"\\(.)", lambda match: ESCAPES.get(match[1], match[1]), field[1:-1])


def _cell(field: str, missing: Sequence[str]) -> str | None:
    return None if not field or field in missing else _unquoted(field)


def _dense_row(line: str, number: int, width: int, missing: Sequence[str]) -> list[str | None]:
    fields = _tokens(line)
    if len(fields) != width:  # Other programs leave cells empty, and blanks unquoted.
        fields = _fields(line, number)
    if len(fields) != width:
        raise secim.InputError(
            f"line {number} has {len(fields)} values, but there are {width} attributes: "
            f"{secim.cells.short_repr(line)}"
        )
    return [_cell(field, missing) for field in fields]


def _sparse_row(
    line: str, number: int, omitted: list[str | None], missing: Sequence[str]
) -> list[str | None]:
    braced = re.fullmatch(r"\{(.*)\}\s*(?:%.*)?", line)
    row = omitted.copy()
    tokens = _tokens(braced[1]) if braced else []
    if tokens and len(tokens) % 2 == 0 and all(map(str.isdecimal, tokens[::2])):
        fields = list(map(" ".join, zip(tokens[::2], tokens[1::2], strict=True)))
    else:
        fields = _fields(braced[1], number) if braced else [line]
    for field in filter(None, fields):
        entry = re.fullmatch(rf"([0-9]{{1,9}})\s+({QUOTED}|[^{{}}'\"]+)", field)
        if not entry or int(entry[1]) >= len(row):
            raise secim.InputError(
                f"line {number} should hold, in braces, pairs of a position below {len(row)} and "
                f"a value: {secim.cells.short_repr(field)}"
            )
        row[int(entry[1])] = _cell(entry[2], missing)
    return row
