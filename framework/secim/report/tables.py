"""A result as tables of plain text, which every view formats in its own way."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from secim.study.result import Interval, Result, SelectorResult
from secim.text import counted, format_score

_STEPS_AT_EACH_END = 4
_NAMES_IN_A_MOVE = 2


@dataclass(frozen=True)
class TextTable:
    """Cells that are not yet escaped. The first column holds names, the others figures."""

    title: str
    header: list[str]
    rows: list[list[str]]
    leaky: bool = False
    """Whether it holds figures that must never be taken for honest ones."""
    intervals: frozenset[int] = frozenset()
    """The columns that hold the interval of the figure before them."""


Cells = dict[str, Callable[[SelectorResult], str]]

_INTERVAL, _GAIN_INTERVAL = "95% interval", "Gain interval"
_HONEST: Cells = {
    "Columns": lambda row: "failed" if row.columns is None else f"{len(row.columns):,}",
    "Train": lambda row: format_score(row.train),
    "Test": lambda row: format_score(row.test),
    _INTERVAL: lambda row: _range(row.interval),
    "Gain": lambda row: format_score(row.gain, signed=True),
    _GAIN_INTERVAL: lambda row: _range(row.gain_interval, signed=True),
    "Stability": lambda row: "" if row.stability is None else f"{row.stability:z.2f}",
    "p-value": lambda row: format_score(row.p_value),
}
_CLAIMS: Cells = {
    "Claimed": lambda row: format_score(row.claimed),
    "Honest test": lambda row: format_score(row.test_of_claim),
    "Inflation": lambda row: format_score(row.inflation, signed=True),
}
_LEAKS: Cells = {
    "Leaky train": lambda row: format_score(row.leaky_train),
    "Leaky test": lambda row: format_score(row.leaky_test),
    "Honest test": lambda row: format_score(row.test),
    "Leak": lambda row: format_score(row.leak, signed=True),
}


def tables_of(result: Result) -> dict[str, TextTable]:
    """The honest ``scores``; then, if there are any, the ``claims`` and the ``leaks``."""
    direction = "" if result.greater_is_better else ", lower is better"
    honest = _table(f"Honest scores ({result.metric}{direction})", _HONEST, result.results)
    baseline = {"Selector": "baseline", "Test": format_score(result.baseline)}
    honest.rows.insert(0, [baseline.get(heading, "") for heading in honest.header])
    claiming = [row for row in result.results if row.claimed is not None]
    leaking = [row for row in result.results if row.leak is not None]
    warning = "(optimistic: do not report)"
    tables = {
        "scores": honest,
        "claims": _table(f"What the searches claimed {warning}", _CLAIMS, claiming, True),
        "leaks": _table("Leak check (selected on all rows: do not report)", _LEAKS, leaking, True),
    }
    return {key: table for key, table in tables.items() if table.rows}


def _table(
    title: str, cells: Cells, results: Iterable[SelectorResult], leaky: bool = False
) -> TextTable:
    results = list(results)
    columns = {heading: [cell(row) for row in results] for heading, cell in cells.items()}
    filled = {
        heading: column for heading, column in columns.items() if any(column) or heading == "Test"
    }
    rows = zip([row.name for row in results], *filled.values(), strict=True)
    header = ["Selector", *filled]
    intervals = frozenset(map(header.index, filled.keys() & {_INTERVAL, _GAIN_INTERVAL}))
    return TextTable(title, header, list(map(list, rows)), leaky, intervals)


def _range(interval: Interval | None, signed: bool = False) -> str:
    return " to ".join(format_score(end, signed) for end in interval or ())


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
