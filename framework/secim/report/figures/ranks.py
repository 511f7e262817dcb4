"""The critical-difference diagram (Demšar, 2006)."""

from __future__ import annotations

from matplotlib.lines import Line2D

from secim.report.figures.canvas import DOTTED, HONEST, INK, Panel, Style, chart, round_ticks
from secim.study.ranks import Ranking

_BAR: Style = {"color": INK, "linewidth": 3.5, "solid_capstyle": "round"}


@chart
def critical_differences(ranking: Ranking) -> Panel:
    """Each selector's mean rank. Below, a bar joins those that are not shown to differ."""
    order, ranks, cliques = ranking.order, ranking.mean_ranks, ranking.cliques
    title = f"Mean ranks: {ranking.metric} of {ranking.model}"
    panel = Panel.of_rows(title, [*order, *[" "] * len(cliques)], 16)
    axes = panel.axes
    axes.plot([ranks[name] for name in order], range(len(order)), **HONEST)
    for row, name in enumerate(order):
        lowest = max((place for place, each in enumerate(cliques) if name in each), default=None)
        if lowest is not None:
            axes.plot([ranks[name]] * 2, [row, len(order) + lowest], **DOTTED)
    for row, clique in enumerate(cliques, start=len(order)):
        axes.plot([ranks[clique[0]], ranks[clique[-1]]], [row, row], **_BAR)
    axes.set_xlim(0.8, len(order) + 0.2)
    axes.xaxis.set_major_locator(round_ticks(10, whole=True))
    panel.label("mean rank; 1 is the best")
    panel.legend([(Line2D([], [], **_BAR), "not shown to differ")])
    return panel
