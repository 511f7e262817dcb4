"""Figures of what was selected: how many columns, which ones, and by what path."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby, islice
from math import ceil

import numpy as np
from matplotlib.artist import Artist

from secim.report.figures.canvas import (
    BLUE,
    DASHED,
    FAINT,
    GREY,
    INK,
    OPTIMISTIC,
    Panel,
    Style,
    chart,
    round_ticks,
)
from secim.report.figures.labels import on_one_line, width_of
from secim.report.figures.scores import Rows, baseline_mark, metric_label
from secim.report.row_limits import mean_cost, ranked, size_of
from secim.study.result import Result, SelectorResult

Measure = Callable[[SelectorResult], float]
Points = tuple[list[float], list[float]]

# No orange and no diamond: those mean optimistic.
_MARKS = [
    (BLUE, "o"),
    ("#00845f", "s"),
    ("#b0508c", "^"),
    ("#3fa2dc", "v"),
    (INK, "P"),
    ("#6a51a3", "X"),
    ("#00845f", "<"),
    (BLUE, "*"),
]
_LINEAR_UP_TO = 60
_MARKED_STEPS = 40
_FULL_DOT = 95


@chart
def sizes(result: Result, *, by_cost: bool = False) -> Panel:
    """Every selector's honest score against its size, or its cost. A grid shares one mark."""
    everything, measure = result.results[0], mean_cost if by_cost else size_of
    placed = partial(_points, measure=measure)
    by_selector: dict[str, list[SelectorResult]] = defaultdict(list)
    points = {row.name for row in result.curve}
    for row in ranked(result):
        if row is not everything and row.name not in points:
            by_selector[row.selector].append(row)
    named, others = [*by_selector.items()][: len(_MARKS)], [*by_selector][len(_MARKS) :]
    title = f"Honest score by {'cost' if by_cost else 'number of columns'}"
    n_entries = len(named) + bool(others) + bool(points) + 2
    panel = Panel(title, 150, legend=ceil(n_entries / 2))
    axes = panel.axes
    is_wide = max(map(measure, result.results)) > (20 if points else _LINEAR_UP_TO)
    if is_wide:
        # Unlike a plain log scale, this one has a place for an empty selection.
        axes.set_xscale("symlog", linthresh=1, linscale=0.3)
        axes.minorticks_off()
        axes.xaxis.set_major_formatter("{x:,.0f}")
    else:
        axes.xaxis.set_major_locator(round_ticks(6, whole=not by_cost))

    entries: list[tuple[Artist, str]] = []
    taken: Counter[tuple[float, float]] = Counter()
    # Marks in one place grow from the front to the back, so that each shows behind the last.
    for (name, rows), (colour, marker) in zip(named, _MARKS, strict=False):
        places = set(zip(*placed(rows), strict=True))
        depth = max(taken[place] for place in places)
        taken.update(places)
        entries.append((_grid_points(panel, placed(rows), colour, marker, depth), name))
    if points:
        entries.append((_curves(panel, result, measure), "other sizes"))
    if others:
        rest = [row for name in others for row in by_selector[name]]
        dots = axes.plot(*placed(rest), ".", color=GREY, alpha=0.6, zorder=1.8)
        entries.append((dots[0], f"{len(others):,} more"))
    if everything.test is not None:
        axes.plot(*placed([everything]), "|", color=GREY, markersize=10)
        entries.append((axes.axhline(everything.test, **DASHED), "all columns"))
    entries.append(baseline_mark(panel, result, "y"))
    if result.verdict.recommended is not None:
        halo = placed([result[result.verdict.recommended]])
        axes.plot(*halo, "o", color=BLUE, alpha=0.15, markersize=16, markeredgewidth=0)
    panel.legend(entries, columns=2)
    panel.label(
        ("cost" if by_cost else "columns kept") + " (log scale)" * is_wide, metric_label(result)
    )
    return panel


@chart
def frequencies(rows: Rows, columns: Sequence[str]) -> Panel:
    """A dot for each selector and column, whose area is the share of splits that chose it."""
    names = [on_one_line(row.name, 110) for row in rows]
    above = max(map(width_of, names)) + 6
    title = "Share of splits that picked each column"
    panel = Panel.of_rows(title, columns, 14, above=above, below=8)
    axes = panel.axes
    shares = np.array([[row.frequency.get(name, 0.0) for row in rows] for name in columns])
    down, across = shares.nonzero()
    axes.hlines(range(len(columns)), -0.5, len(rows) - 0.5, color=FAINT, linewidth=0.6)
    axes.scatter(across, down, _FULL_DOT * shares[down, across], BLUE, linewidths=0, zorder=3)
    axes.set_xlim(-0.5, max(len(rows), 6) - 0.5)
    axes.set_axis_off()
    upright: Style = {"rotation": 90, "rotation_mode": "anchor", "va": "center_baseline"}
    for place, name in enumerate(names):
        axes.annotate(name, (place, -0.6), (0, 3), textcoords="offset points", **upright)
    key = [1.0] if np.isin(shares, [0, 1]).all() else [0.2, 0.6, 1.0]
    dots = [axes.scatter([], [], _FULL_DOT * share, BLUE, linewidths=0) for share in key]
    panel.legend([(dot, f"{share:.0%}") for dot, share in zip(dots, key, strict=True)])
    return panel


@chart
def path(result: Result, row: SelectorResult) -> Panel:
    """The inner score at each step of a search, beside the honest score of the whole procedure."""
    panel = Panel(f"Path of {row.name}", 130)
    axes = panel.axes
    inner = [step.score for step in row.optimistic_path]
    line: Style = {"linestyle": "-", "linewidth": 1, "markersize": 4}
    every = ceil(len(inner) / _MARKED_STEPS)
    (steps,) = axes.plot(range(1, len(inner) + 1), inner, markevery=every, **OPTIMISTIC | line)
    honest = axes.axhline(row.test_of_claim or 0.0, color=BLUE, linewidth=1.6)
    axes.yaxis.set_inverted(not result.greater_is_better)
    panel.legend([(steps, "inner score (optimistic)"), (honest, "honest score")])
    axes.xaxis.set_major_locator(round_ticks(7, whole=True))
    panel.label("step", metric_label(result))
    return panel


def _curves(panel: Panel, result: Result, measure: Measure) -> Artist:
    """A line through the sizes of each ranking, in a band of their 95% intervals."""
    by_row = groupby(result.curve, lambda point: point.name.rpartition("@")[0])
    for _, points in islice(by_row, len(_MARKS)):
        rows = sorted(points, key=measure)
        counts, tests = _points(rows, measure)
        lows, highs = np.array([row.interval for row in rows]).T
        panel.axes.fill_between(counts, lows, highs, color=BLUE, alpha=0.1, linewidth=0)
        (line,) = panel.axes.plot(counts, tests, ".-", color=BLUE, linewidth=0.9, markersize=3.5)
    return line


def _grid_points(panel: Panel, points: Points, colour: str, marker: str, depth: int) -> Artist:
    counts, tests = points
    # A line says that size is what varies, which is so only if no size comes twice.
    line = "-" if len(set(counts)) == len(counts) > 1 else ""
    size = (6.5 if len(counts) < 20 else 3.5) + 3.5 * depth
    style: Style = {"marker": marker, "markersize": size, "linewidth": 1, "zorder": 3 - depth / 10}
    style |= {"markeredgewidth": 0.5, "markeredgecolor": "white"}
    return panel.axes.plot(counts, tests, linestyle=line, color=colour, **style)[0]


def _points(rows: Rows, measure: Measure) -> Points:
    rows = sorted(rows, key=measure)
    return list(map(measure, rows)), [row.test or 0.0 for row in rows]
