"""The path of a search, as a short table."""

from __future__ import annotations

from collections.abc import Sequence

from secim.report.tables import TextTable
from secim.report.text import counted, figure
from secim.results.result import SelectorResult

_STEPS_AT_EACH_END = 4
_NAMES_IN_A_MOVE = 2


def steps_table(row: SelectorResult) -> TextTable:
    """The first and last steps of a search, and the one that it chose."""
    path, chosen = row.optimistic_path, set(row.columns or ())
    places = range(len(path))
    choice = [
        place
        for place, step in enumerate(path)
        if len(step.columns) == len(chosen) and chosen.issuperset(step.columns)
    ][:1]
    lines = []
    for place in sorted({*places[:_STEPS_AT_EACH_END], *places[-_STEPS_AT_EACH_END:], *choice}):
        step, before = path[place], path[place - 1].columns if place else ()
        move = ", ".join(_change("+", step.columns, before) + _change("−", before, step.columns))
        label = f"{place + 1:,}. {move or 'no change'}" + " (chosen)" * (place in choice)
        lines.append([label, f"{len(step.columns):,}", figure(step.score)])
    title = "Steps" if len(lines) == len(path) else f"{len(lines)} of {len(path):,} steps"
    header = ["Step", "Columns", "Inner score"]
    return TextTable(f"{title} (optimistic: do not report)", header, lines, leaky=True)


def _change(sign: str, columns: Sequence[str], others: Sequence[str]) -> list[str]:
    known = set(others)
    names = [name for name in columns if name not in known]
    if len(names) > _NAMES_IN_A_MOVE:
        names = [counted(len(names), "column")]
    return [f"{sign} {name}" for name in names]
