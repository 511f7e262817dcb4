"""Fitting users' names into a figure. The tables beside it always give them whole."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from rich.cells import cell_len

from secim.text import printable

FONT = "DejaVu Sans"
"""It comes with Matplotlib, and is wide: what fits in it fits in the reader's font too."""
FONT_SIZE = 9

_MAX_CHARACTERS = 80


def width_of(text: str) -> float:
    """In points."""
    return sum(map(_advance, text))


def on_one_line(name: str, width: float) -> str:
    """A name, less its middle if it is too long: names that are alike mostly differ at an end."""
    name = _terse(name, width)
    if _head(name, width) == name:
        return name
    return _head(name, width / 2) + _tail(name, width / 2)


def row_labels(names: Sequence[str], width: float) -> list[list[str]]:
    """The lines of each name. Names that would shorten alike show the part in which they differ."""
    labels = [_on_two_lines(name, width) for name in names]
    alike = defaultdict(list)
    for place, lines in enumerate(labels):
        alike[tuple(lines)].append(place)
    for places in (each for each in alike.values() if each[1:]):
        letters = zip(*(names[place] for place in places), strict=False)
        start = max(len(list(takewhile(lambda each: len(set(each)) == 1, letters))) - 4, 0)
        for place in places:
            name = printable(names[place][start:])
            labels[place] = [_head(labels[place][0], width), _head(f"…{name}", width - 9) + "…"]
    if len({tuple(lines) for lines in labels}) < len(labels):
        return [_on_two_lines(f"{at}. {name}", width) for at, name in enumerate(names, start=1)]
    return labels


def _on_two_lines(name: str, width: float) -> list[str]:
    """A name as one line or two. It breaks only between words, and otherwise loses its middle."""
    name = _terse(name, 1.8 * width)
    head = _head(name, width)
    if head == name:
        return [name]
    breaks = [word.end() for word in re.finditer(r"[ _,.:/\[-]|[a-z](?=[A-Z])", head)]
    if not breaks:
        return [on_one_line(name, width)]
    rest = name[breaks[-1] :]
    return [name[: breaks[-1]], rest if _head(rest, width) == rest else _tail(rest, width)]


def _terse(name: str, width: float) -> str:
    """The points of a grid differ in their values, so its keys are the first thing to go."""
    name = printable(name)
    return name if _head(name, width) == name else re.sub(r"(?<=[\[,])[\w.-]+=", "", name)


def _head(text: str, width: float) -> str:
    lengths = range(1, min(len(text), _MAX_CHARACTERS) + 1)
    return text[: bisect(lengths, width, key=lambda length: width_of(text[:length]))]


def _tail(text: str, width: float) -> str:
    return "…" + _head(text[::-1], width - width_of("…"))[::-1]


@lru_cache(maxsize=4096)
def _advance(character: str) -> float:
    if cell_len(character) == 2:
        return 1.1 * FONT_SIZE
    font = FontProperties(family=[FONT], size=FONT_SIZE)
    # Between two bars, since a glyph alone is measured by its ink.
    framed, frame = (
        text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
        for text in (f"|{character}|", "||")
    )
    return framed - frame
