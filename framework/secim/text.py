"""Names and numbers as text that is safe and easy to read."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from statistics import median

from secim.errors import join_names

_NAMES_SHOWN = 8


def printable(text: str) -> str:
    r"""Spell out the characters that a terminal would obey instead of showing.

    >>> printable("yaş\x1b[2J")
    'yaş\\x1b[2J'
    """
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def score_format(scores: Iterable[float | None]) -> Callable[..., str]:
    """One format for the figures of a table, which gives its typical score four digits.

    >>> score_format([0.75794])(0.0119, signed=True), score_format([0.00021])(0.0002134)
    ('+0.0119', '0.0002134')
    >>> score_format([23456.7])(1234.5678), score_format([2e12])(1.2345e11), score_format([])(None)
    ('1,235', '1.234e+11', '')
    """
    typical = median([abs(score) for score in scores if score] or [1])
    exponent = -1 if 0.01 <= typical <= 1 else math.floor(math.log10(typical))

    def formatted(value: float | None, signed: bool = False) -> str:
        if value is None:
            return ""
        is_plain = -7 < exponent < 9 and abs(value) < 1e6 * typical
        return format(value, "+" * signed + (f"z,.{max(3 - exponent, 0)}f" if is_plain else "z.3e"))

    return formatted


def label_of(level: object) -> str:
    """A value as a spec would spell it."""
    if isinstance(level, bool):
        return str(level).lower()
    return str(int(level) if isinstance(level, float) and level.is_integer() else level)


def comparable(label: str) -> float | str:
    """What a label stands for, so that 1, 1.0 and true are one value, as they are in Python."""
    with suppress(ValueError):
        if math.isfinite(value := float({"true": 1, "false": 0}.get(label.lower(), label))):
            return value if abs(value) < 2**53 else label
    return label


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
