"""What all figures share: one width, one style, and SVG that is the same on every run.

Lengths are in points. A figure is narrow enough for a phone, so a wide page sets two side by side.
Margins are fixed, because a layout engine would draw everything twice.
"""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec

import matplotlib
from markupsafe import Markup
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from secim.report.figures.labels import FONT, FONT_SIZE, on_one_line, on_two_lines, width_of

WIDTH = 300
INK, GREY, FAINT = "#1c2430", "#667080", "#e4e7ec"
BLUE, ORANGE = "#0b6aa8", "#c85200"

Style = dict[str, Any]
# Colour is never the only sign: what is honest is solid, and what is optimistic is a hollow diamond.
HONEST: Style = {"color": BLUE, "marker": "o", "markersize": 5.5, "linestyle": "", "zorder": 4}
OPTIMISTIC: Style = HONEST | {"color": ORANGE, "marker": "D", "markerfacecolor": "white"}
DASHED: Style = {"color": GREY, "linestyle": (0, (4, 2.5)), "linewidth": 1}
DOTTED: Style = {"color": INK, "linestyle": (0, (1, 2)), "linewidth": 1.2}

_TITLE, _AXIS, _LEGEND_LINE, _RIGHT, _GAP = 22, 34, 14, 12, 7
_WIDEST_NAME = 124
_SETTINGS: dict[Any, Any] = {
    "font.sans-serif": FONT,
    "font.size": FONT_SIZE,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "text.color": INK,
    "axes.labelcolor": GREY,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-4, 6),
    "axes.xmargin": 0.06,
    "axes.ymargin": 0.1,
    **{f"axes.spines.{side}": False for side in ("left", "top", "right")},
    **{f"{axis}tick.color": GREY for axis in "xy"},
    **{f"{axis}tick.major.size": 0 for axis in "xy"},
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "lines.markeredgewidth": 1.2,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0,
    "legend.handletextpad": 0.5,
    "legend.handlelength": 1.6,
    "legend.columnspacing": 1.2,
}

Arguments = ParamSpec("Arguments")


@dataclass(frozen=True)
class Chart:
    """A finished figure."""

    title: str
    svg: str
    """A whole file."""

    @property
    def inline(self) -> Markup:
        """The element alone, less the ids that Matplotlib repeats in every figure."""
        element = re.sub(r'<g id="[^"]*"', "<g", self.svg[self.svg.index("<svg") :])
        return Markup(re.sub(r">\n\s*<", "><", element))


class Panel:
    """One pair of axes, with a title above and room for a legend below."""

    def __init__(
        self, title: str, height: float, left: float = 46, *, above: float = 0, legend: int = 1
    ) -> None:
        """`height` is that of the axes, `above` is free space over them, `legend` counts lines."""
        self.title = title
        below = _AXIS + legend * _LEGEND_LINE
        whole = _TITLE + above + height + below
        self._figure = Figure((WIDTH / 72, whole / 72), dpi=72)
        self._figure.text(0, 1 - 11 / whole, on_one_line(title, 0.86 * WIDTH), weight="bold")
        box = (left / WIDTH, below / whole, 1 - (left + _RIGHT) / WIDTH, height / whole)
        self.axes: Axes = self._figure.add_axes(box)
        self.axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        self.axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))

    @classmethod
    def of_rows(cls, title: str, names: Sequence[str], pitch: float = 19, **room: Any) -> Panel:
        """A panel with a named row at y = 0, 1 and so on, from the top down."""
        labels = [on_two_lines(name, _WIDEST_NAME) for name in names]
        if any(lines[1:] for lines in labels):
            pitch = max(pitch, 2.7 * FONT_SIZE)
        left = _GAP + max(width_of(line) for lines in labels for line in lines)
        left = max(left, 40)
        panel = cls(title, pitch * (len(names) + 0.2), left, **room)
        axes = panel.axes
        axes.set(ylim=(len(names) - 0.4, -0.6), yticks=[])
        axes.grid(axis="x")
        # Plain text is several times quicker than ticks. Each line is a text of its own, so that
        # it stays flush right in whatever font the reader has.
        place = {"ha": "right", "va": "center_baseline", "transform": axes.get_yaxis_transform()}
        for row, lines in enumerate(labels):
            for number, line in enumerate(lines):
                offset = (number - (len(lines) - 1) / 2) * 1.15 * FONT_SIZE / pitch
                axes.text(-_GAP / (WIDTH - left - _RIGHT), row + offset, line, None, **place)
        return panel

    def legend(self, entries: Sequence[tuple[Artist, str]], columns: int = 3) -> None:
        """Explain the marks, under the axes."""
        handles = [handle for handle, _ in entries]
        legend = self._figure.legend(handles, [""] * len(handles), loc="lower left", ncols=columns)
        # Given at once, a name that starts with an underscore would be left out.
        for text, (_, label) in zip(legend.get_texts(), entries, strict=True):
            text.set_text(on_one_line(label, WIDTH / min(columns, len(entries), 2) - 26))

    def finished(self) -> Chart:
        """Render the panel."""
        text = io.StringIO()
        unsigned = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        # The salt makes the ids of markers and clips repeatable, and distinct within a page.
        with matplotlib.rc_context({"svg.hashsalt": self.title}):
            FigureCanvasSVG(self._figure).print_svg(text, metadata=unsigned)  # type: ignore[no-untyped-call]
        return Chart(self.title, text.getvalue())


def chart(draw: Callable[Arguments, Panel]) -> Callable[Arguments, Chart]:
    """Make a drawing function return SVG, whatever the user's own Matplotlib settings are."""

    @wraps(draw)
    def render(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Chart:
        with matplotlib.rc_context(_DEFAULTS | _SETTINGS), warnings.catch_warnings():
            # The reader's fonts draw the text; Matplotlib's only measures it.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            return draw(*arguments, **keywords).finished()

    return render


_DEFAULTS = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
