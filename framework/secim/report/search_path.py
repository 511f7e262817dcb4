"""The path of a search, as a short table."""

from __future__ import annotations

from collections.abc import Sequence

from secim.report.tables import TextTable
from secim.study.result import SelectorResult
from secim.text import counted, format_score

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
    ends = {*places[:_STEPS_AT_EACH_END], *places[-_STEPS_AT_EACH_END:], *choice}
    # A gap takes a line, so it never stands for a single step.
    shown = sorted(ends | {place + 1 for place in ends if place + 2 in ends})
    lines = []
    for place in shown:
        if place and place - 1 not in shown:
            lines.append(["⋮", "", ""])
        step, before = path[place], path[place - 1].columns if place else ()
        added = _change("add" if place else "start with", step.columns, before)
        move = "; ".join(added + _change("drop", before, step.columns)) or "no column added"
        label = f"{place + 1:,}. {move}" + " (chosen)" * (place in choice)
        lines.append([label, f"{len(step.columns):,}", format_score(step.score)])
    header = ["Step", "Columns", "Inner score"]
    return TextTable("Steps (optimistic: do not report)", header, lines, leaky=True)


def _change(verb: str, columns: Sequence[str], others: Sequence[str]) -> list[str]:
    known = set(others)
    names = [name for name in columns if name not in known]
    if len(names) > _NAMES_IN_A_MOVE:
        names = [counted(len(names), "column")]
    return [f"{verb} {', '.join(names)}"] if names else []
