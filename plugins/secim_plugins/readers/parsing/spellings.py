"""How files spell gaps, numbers and truth values. The patterns suit both `re` and Polars."""

GAPS = (
    *("?", "N/A", "n/a", "NaN", "nan", "NaT", "NULL", "<NA>", "<null>", r"\N"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
    *("#YOK", "#SAYI/0!", "#DEĞER!", "#BAŞV!", "#SAYI!", "#AD?", "#BOŞ!"),
)
"""Missing in any column."""

DOUBTFUL_GAPS = ("NA", "None", "null")
"""Among words these may be levels, such as North America, so they are kept there, with a note."""

GAPS_AMONG_VALUES = (
    *DOUBTFUL_GAPS,
    *("na", "N.A.", "n.a.", "NAN", "-nan", "none", "NONE", "Null", "missing", "Missing"),
    *(".", "..", "-", "--", "---", "\N{EN DASH}", "\N{EM DASH}"),
)
"""Missing only in a column that otherwise holds numbers, dates or truth values."""

TRUE = ("true", "True", "TRUE", "DOĞRU")
FALSE = ("false", "False", "FALSE", "YANLIŞ")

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

ANY_NUMBER = "|".join(NUMBER.values())
QUANTITY = r"^[-+]?[%$€£₺(] ?[-+]?[0-9][0-9.,]*\)?$|^[-+]?[0-9][0-9.,]* ?(?:[-%$€£₺]|TL)$"
"""A number with a unit or an accountant's sign, which is left as text."""

LEADING_ZERO = "^0[0-9]+$"
