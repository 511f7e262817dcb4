"""Figures with a row for each selector, and scores along the other axis."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D

from secim.report.figures.canvas import (
    BLUE,
    DASHED,
    DOTTED,
    GREY,
    HONEST,
    OPTIMISTIC,
    ORANGE,
    Panel,
    Style,
    chart,
)
from secim.report.tables import ScoreFormat
from secim.study.result import Interval, Result, SelectorResult

Rows = Sequence[SelectorResult]

_SHUFFLES_DRAWN = 60
_FAR = 1.0
"""Times the range of the scores."""


def metric_label(result: Result) -> str:
    """The metric and its direction, for an axis."""
    return f"{result.metric} ({'higher' if result.greater_is_better else 'lower'} is better)"


def baseline_mark(panel: Panel, result: Result, axis: Literal["x", "y"]) -> tuple[Artist, str]:
    """Draw the baseline after the scores, and turn the axis so that better is right, or up.

    A baseline that is far from all the scores is only named, so that it does not squeeze them.
    """
    axes = panel.axes
    low, high = getattr(axes.dataLim, f"interval{axis}")
    if not result.greater_is_better:
        getattr(axes, f"{axis}axis").set_inverted(True)
    if max(low - result.baseline, result.baseline - high) > _FAR * (high - low) > 0:
        label = f"(baseline: {ScoreFormat(result).score(result.baseline)})"
        return Line2D([], [], linestyle=""), label
    return (axes.axvline if axis == "x" else axes.axhline)(result.baseline, **DOTTED), "baseline"


@chart
def scores(result: Result, rows: Rows) -> Panel:
    """Honest scores with their intervals, against the baseline and all columns."""
    panel = Panel.of_rows("Honest score, with 95% interval", [row.name for row in rows])
    _intervals(panel, result, rows, [(row.test, row.interval) for row in rows])
    entries = [baseline_mark(panel, result, "x")]
    if (on_all_columns := result.results[0].test) is not None:
        entries.append((panel.axes.axvline(on_all_columns, **DASHED), "all columns"))
    panel.legend(entries, columns=2)
    panel.label(metric_label(result))
    return panel


@chart
def gains(result: Result, rows: Rows) -> Panel:
    """Each score less that of all columns, with its paired interval."""
    panel = Panel.of_rows("Gain over all columns, paired", [row.name for row in rows])
    figures = [(row.gain, row.gain_interval) for row in rows]
    _intervals(panel, result, rows, figures, ScoreFormat(result).sign)
    panel.legend([(panel.axes.axvline(0, **DASHED), "as good as all columns")])
    panel.label(f"gain in {result.metric} (positive is better)")
    return panel


@chart
def claims(result: Result, rows: Rows) -> Panel:
    """What each search claimed, beside what it scored."""
    claimed = [(row.test_of_claim, row.claimed) for row in rows]
    return _paired_scores(
        "Claimed against honest score", result, rows, claimed, "claimed (optimistic)"
    )


@chart
def leaks(result: Result, rows: Rows) -> Panel:
    """What selecting on all rows would have shown, beside the honest score."""
    leaky = [(row.test, row.leaky_test) for row in rows]
    return _paired_scores(
        "Leaky against honest score", result, rows, leaky, "leaky (do not report)"
    )


@chart
def permutations(result: Result, rows: Rows) -> Panel:
    """Each honest score, beside the scores on shuffled targets."""
    panel = Panel.of_rows("Real against shuffled targets", [row.name for row in rows])
    chance, places = [], []
    for place, row in enumerate(rows):
        # Evenly spaced ranks keep the shape of many shuffles, and both extremes.
        ranks = np.linspace(0, len(row.shuffled) - 1, min(len(row.shuffled), _SHUFFLES_DRAWN))
        chance += np.sort(row.shuffled)[ranks.round().astype(int)].tolist()
        places += [place] * len(ranks)
    (shuffled,) = panel.axes.plot(chance, places, "|", color=GREY, alpha=0.55, markersize=9)
    real = _honest_marks(panel, [row.test for row in rows])
    panel.axes.xaxis.set_inverted(not result.greater_is_better)
    panel.legend([(real, "real target"), (shuffled, "shuffled targets")])
    panel.label(metric_label(result))
    return panel


def _intervals(
    panel: Panel,
    result: Result,
    rows: Rows,
    figures: list[tuple[float | None, Interval | None]],
    sign: int = 1,
) -> None:
    known = [(place, value, *ends) for place, (value, ends) in enumerate(figures) if ends]
    places, values, lows, highs = (np.array(known, dtype=float) * [1, sign, sign, sign]).T
    panel.axes.hlines(places, lows, highs, color=BLUE, linewidth=1.6, zorder=3)
    panel.axes.plot(values, places, **HONEST)
    for place, row in enumerate(rows):
        if row.name == result.verdict.recommended:
            panel.axes.axhspan(place - 0.45, place + 0.45, color=BLUE, alpha=0.09, linewidth=0)


def _paired_scores(
    title: str,
    result: Result,
    rows: Rows,
    pairs: list[tuple[float | None, float | None]],
    label: str,
) -> Panel:
    """Draw each row's pair of an honest and an optimistic score."""
    panel = Panel.of_rows(title, [row.name for row in rows], legend=2)
    places, (starts, ends) = np.arange(len(rows)), np.array(pairs, dtype=float).T
    panel.axes.hlines(places, starts, ends, color=ORANGE, alpha=0.35, linewidth=2.5)
    # The diamond is the larger, so that it still shows behind an equal honest score.
    larger: Style = {"markersize": 7.5}
    (hollow,) = panel.axes.plot(ends, places, **OPTIMISTIC | larger)
    honest = _honest_marks(panel, starts)
    panel.legend([(honest, "honest"), (hollow, label), baseline_mark(panel, result, "x")], 2)
    panel.label(metric_label(result))
    return panel


def _honest_marks(panel: Panel, tests: Iterable[float | None]) -> Artist:
    values = np.array(list(tests), dtype=float)
    return panel.axes.plot(values, np.arange(len(values)), **HONEST)[0]
