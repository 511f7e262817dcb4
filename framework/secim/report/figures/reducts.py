"""Figures of a table's reducts. They draw shares, since a count can be too large for a float."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from secim.report.figures.canvas import BLUE, INK, Panel, Style, chart, round_ticks


@chart
def sizes(shares: Mapping[int, float]) -> Panel:
    """The share of reducts that have each size."""
    panel = Panel("Reducts by size", 150, legend=0)
    axes = panel.axes
    # The edge keeps a size with a tiny share visible.
    axes.bar(list(shares), list(shares.values()), 0.7, color=BLUE, edgecolor=BLUE, linewidth=0.8)
    axes.set_xlim(min(shares) - 1.4, max(shares) + 1.4)
    axes.xaxis.set_major_locator(round_ticks(12, whole=True))
    axes.set_xticks([tick for tick in axes.get_xticks() if min(shares) <= tick <= max(shares)])
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    panel.label("columns in the reduct", "share of reducts")
    return panel


@chart
def columns(shares: Mapping[str, float], core: Collection[str]) -> Panel:
    """The share of reducts that hold each column."""
    in_core = [name in core for name in shares]
    panel = Panel.of_rows("Reducts that hold each column", list(shares), 19.5, legend=any(in_core))
    hatched: Style = {"facecolor": INK, "edgecolor": "white", "hatch": "////", "linewidth": 0}
    bars = panel.axes.barh(range(len(shares)), list(shares.values()), 0.62, color=BLUE)
    for bar, is_core in zip(bars, in_core, strict=True):
        if is_core:
            bar.set(**hatched)
    if any(in_core):
        panel.legend([(Patch(**hatched), "core: in every reduct")])
    panel.axes.xaxis.set_major_formatter(PercentFormatter(1))
    panel.label("share of reducts")
    return panel
