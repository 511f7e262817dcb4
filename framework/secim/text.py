"""Names and numbers as text that is safe and easy to read."""

from collections.abc import Sequence

from secim.errors import join_names

_NAMES_SHOWN = 8


def printable(text: str) -> str:
    r"""Spell out the characters that a terminal would obey instead of showing.

    >>> printable("yaş\x1b[2J")
    'yaş\\x1b[2J'
    """
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def format_score(value: float | None, signed: bool = False) -> str:
    """A score to four decimals, or in as few digits as a very large or small one needs.

    >>> format_score(0.75794), format_score(0.0119, signed=True), format_score(1234567.8)
    ('0.7579', '+0.0119', '1.235e+06')
    >>> format_score(None)
    ''
    """
    if value is None:
        return ""
    style = ".4g" if abs(value) >= 1e5 or 1e-12 < abs(value) < 5e-5 else "z.4f"
    return format(value, "+" * signed + style)


def label_of(level: object) -> str:
    """A value as a spec would spell it."""
    if isinstance(level, bool):
        return str(level).lower()
    return str(int(level) if isinstance(level, float) and level.is_integer() else level)


def counted(count: int, noun: str) -> str:
    """A count with its noun.

    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def column_names(columns: Sequence[str]) -> str:
    """The first few of some columns, for a sentence.

    >>> column_names(["a"]), column_names(["a", "b"])
    ("column 'a'", "columns 'a', 'b'")
    """
    return (
        f"{'columns' if columns[1:] else 'column'} {join_names(map(repr, columns), _NAMES_SHOWN)}"
    )


def spreadsheet_safe(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    >>> spreadsheet_safe("=1+1"), spreadsheet_safe("age")
    ("'=1+1", 'age')
    """
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
