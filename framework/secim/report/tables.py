"""A result as tables of plain text, which every view formats in its own way."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from secim.study.result import Interval, Result, SelectorResult
from secim.text import format_score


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
