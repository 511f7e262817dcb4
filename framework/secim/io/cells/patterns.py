"""How files write missing cells, numbers and booleans. The patterns suit `re` and Polars."""

import re

PADDING = " \t\r\n\0\N{NO-BREAK SPACE}\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}"

MISSING_ANYWHERE = (
    *("?", "N/A", "n/a", "NaN", "nan", "NaT", "NULL", "<NA>", "<null>", r"\N"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
    *("#YOK", "#SAYI/0!", "#DEĞER!", "#BAŞV!", "#SAYI!", "#AD?", "#BOŞ!"),
)

MISSING_OR_LEVEL = ("NA", "None", "null")
"""Among words these may be levels, such as North America, so they are kept there, with a note."""

MISSING_AMONG_VALUES = (
    *MISSING_OR_LEVEL,
    *("na", "N.A.", "n.a.", "NAN", "-nan", "none", "NONE", "Null", "missing", "Missing"),
    *(".", "..", "...", "\N{HORIZONTAL ELLIPSIS}", ":"),
    *("-", "--", "---", "\N{EN DASH}", "\N{EM DASH}"),
)
"""Missing only in a column that otherwise holds numbers, dates or booleans."""

MISSING = frozenset({"", *MISSING_ANYWHERE, *MISSING_AMONG_VALUES})

TRUE = ("true", "True", "TRUE", "DOĞRU")
FALSE = ("false", "False", "FALSE", "YANLIŞ")
BOOLEANS = (*TRUE, *FALSE)

MINUS = "\N{MINUS SIGN}"
BLANK_GROUPING = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
OTHER_MARK = {".": ",", ",": "."}
INFINITY = f"[-+{MINUS}]?(?:[iI]nf|INF|[iI]nfinity)"


def _number(mark: str) -> str:
    grouped = f"[1-9][0-9]{{0,2}}(?:[{OTHER_MARK[mark]}{BLANK_GROUPING}][0-9]{{3}})+"
    digits = f"(?:(?:[0-9]+|{grouped})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
    return f"(?:[-+{MINUS}]?{digits}(?:[eE][-+]?[0-9]+)?|{INFINITY})"


NUMBER = {mark: f"^{_number(mark)}$" for mark in OTHER_MARK}
"""A number with this decimal mark, its thousands grouped or not."""

UNIT = r"[A-Z]{0,2}\$|[%€£₺¥₹₽₩]|TL|TRY|USD|EUR|GBP"
SPACED_UNIT = rf"\s?(?:{UNIT})\s?"
POINT_UNITS = ("$", "US$", "£", "USD", "GBP")
"""Currencies whose amounts have a decimal point, unless another cell shows a comma."""

_ANY_NUMBER = "|".join(map(_number, OTHER_MARK))
_SIGN = f"[-+{MINUS}]?"
_AMOUNT = (
    rf"{_SIGN}(?:{UNIT})\s?(?:{_ANY_NUMBER}|\((?:{_ANY_NUMBER})\))|(?:{_ANY_NUMBER})\s?(?:{UNIT})"
)
QUANTITY = rf"^(?:{_AMOUNT}|\((?:{_AMOUNT})\))$"
"""An amount of money or a percentage. Brackets are an accountant's minus sign."""

CLOCK = (
    r"^(?:(?P<days>[0-9]{1,5}) days?,? )?(?P<hour>[0-9]{1,3}):(?P<minute>[0-5][0-9])"
    r"(?::(?P<seconds>[0-5][0-9](?:\.[0-9]+)?))?\s?(?P<half>[AaPp][Mm])?$"
)
LEADING_ZERO = "^0[0-9]+$"

_DATE = "^[0-9]{1,4}([-/.][0-9]{1,4}){2}(?:$|[ T][0-9])"
is_value = re.compile("|".join([*NUMBER.values(), QUANTITY, CLOCK, _DATE])).match
"""Whether a cell is a number, an amount, a time or a date, which names seldom are."""


def as_float(cell: str) -> float | None:
    """A number or an amount, taking a comma for a decimal mark. None for any other cell."""
    try:
        return float(re.sub(SPACED_UNIT, "", cell).replace(",", "."))
    except ValueError:
        return None
