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
from matplotlib.ticker import EngFormatter, MaxNLocator, ScalarFormatter

from secim.report.figures.labels import FONT, FONT_SIZE, on_one_line, row_labels, width_of

WIDTH = 300
INK, GREY, FAINT = "#1c2430", "#667080", "#e4e7ec"
BLUE, ORANGE = "#0b6aa8", "#c85200"

Style = dict[str, Any]
# Colour is never the only sign: honest marks are solid, and optimistic ones are hollow diamonds.
HONEST: Style = {"color": BLUE, "marker": "o", "markersize": 5.5, "linestyle": "", "zorder": 4}
OPTIMISTIC: Style = HONEST | {"color": ORANGE, "marker": "D", "markerfacecolor": "white"}
DASHED: Style = {"color": GREY, "linestyle": (0, (4, 2.5)), "linewidth": 1}
DOTTED: Style = {"color": INK, "linestyle": (0, (1, 2)), "linewidth": 1.2}

_TITLE, _AXIS, _LEGEND_LINE, _RIGHT, _GAP = 22, 32, 13.5, 12, 7
_WIDEST_NAME = 124
_SETTINGS: dict[Any, Any] = {
    **{key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"},
    "font.sans-serif": FONT,
    "font.size": FONT_SIZE,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "text.color": INK,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.titley": 1,
    "axes.formatter.useoffset": False,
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
    "legend.borderaxespad": 0.15,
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
        self,
        title: str,
        height: float,
        left: float = 36,
        *,
        above: float = 16,
        below: float = _AXIS,
        legend: int = 1,
    ) -> None:
        """`height` is that of the axes, the margins are around them, and `legend` counts lines."""
        self.title = title
        below += legend * _LEGEND_LINE
        self._height = whole = _TITLE + above + height + below
        self._figure = Figure((WIDTH / 72, whole / 72), dpi=72)
        self._heading(on_one_line(title, 0.86 * WIDTH), 11, weight="bold")
        box = (left / WIDTH, below / whole, 1 - (left + _RIGHT) / WIDTH, height / whole)
        self.axes: Axes = self._figure.add_axes(box)
        self.axes.xaxis.set_major_locator(round_ticks(5 if left < WIDTH / 3 else 4))
        self.axes.yaxis.set_major_locator(round_ticks(5))
        # Left to place its own (empty) label, each axis would lay out its ticks a second time.
        for axis in (self.axes.xaxis, self.axes.yaxis):
            axis.set_label_coords(0, 0)

    @classmethod
    def of_rows(cls, title: str, names: Sequence[str], pitch: float = 19, **room: Any) -> Panel:
        """A panel with a named row at y = 0, 1 and so on, from the top down."""
        labels = row_labels(names, _WIDEST_NAME)
        if any(lines[1:] for lines in labels):
            pitch = max(pitch, 2.7 * FONT_SIZE)
        left = _GAP + max(20, *(width_of(line) for lines in labels for line in lines))
        panel = cls(title, pitch * (len(names) + 0.2), left, **{"above": 0} | room)
        axes = panel.axes
        axes.set_ylim(len(names) - 0.4, -0.6)
        axes.yaxis.set_visible(False)
        axes.grid(axis="x")
        # Plain text is several times quicker than ticks. Each line is a text of its own, so that
        # it stays flush right in whatever font the reader has.
        place: Style = {"ha": "right", "va": "center_baseline"}
        place["transform"] = axes.get_yaxis_transform()
        for row, lines in enumerate(labels):
            for number, line in enumerate(lines):
                offset = (number - (len(lines) - 1) / 2) * 1.15 * FONT_SIZE / pitch
                axes.text(-_GAP / (WIDTH - left - _RIGHT), row + offset, line, **place)
        return panel

    def label(self, across: str, up: str | None = None) -> None:
        """Name the axes. Both labels are level, and have the figure's whole width."""
        box = self.axes.get_position()
        across = on_one_line(across, box.x1 * WIDTH)
        self._figure.text(box.x1, box.y0 - 24 / self._height, across, ha="right", color=GREY)
        if up is not None:
            self._heading(up, 27, color=GREY)
            self.axes.grid(axis="y")

    def legend(self, entries: Sequence[tuple[Artist, str]], columns: int = 3) -> None:
        """Explain the marks, under the axes."""
        handles = [handle for handle, _ in entries]
        legend = self._figure.legend(handles, [""] * len(handles), loc="lower left", ncols=columns)
        # Given at once, a name that starts with an underscore would be left out.
        for text, (_, label) in zip(legend.get_texts(), entries, strict=True):
            text.set_text(on_one_line(label, WIDTH / 2 - 26))

    def _rendered(self) -> Chart:
        for axis in (self.axes.xaxis, self.axes.yaxis):
            reach = max(map(abs, axis.get_view_interval()))
            if isinstance(axis.get_major_formatter(), ScalarFormatter) and not 1e-3 < reach < 1e4:
                axis.set_major_formatter(EngFormatter(sep=""))
        text = io.StringIO()
        unsigned = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        # The salt makes the ids of markers and clips repeatable, and distinct within a page.
        matplotlib.rcParams["svg.hashsalt"] = self.title
        canvas: Any = FigureCanvasSVG(self._figure)
        canvas.print_svg(text, metadata=unsigned)
        return Chart(self.title, text.getvalue())

    def _heading(self, text: str, depth: float, **style: Any) -> None:
        self._figure.text(0, 1 - depth / self._height, text, **style)


def round_ticks(most: int, whole: bool = False) -> MaxNLocator:
    """About `most` ticks, at round numbers or at `whole` ones."""
    return MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1 if whole else 3)


def chart(draw: Callable[Arguments, Panel]) -> Callable[Arguments, Chart]:
    """Make a drawing function return SVG, whatever the user's own Matplotlib settings are."""

    @wraps(draw)
    def render(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Chart:
        with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
            # The reader's fonts draw the text; Matplotlib's only measures it.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            return draw(*arguments, **keywords)._rendered()

    return render
