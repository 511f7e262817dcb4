"""A result as tables of plain text, which every view formats in its own way."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from statistics import fmean
from typing import Any

from secim.report.row_limits import mean_cost
from secim.study.records import columns_of_row
from secim.study.result import Interval, Result, SelectorResult
from secim.text import counted, score_format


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

    def without(self, heading: str) -> TextTable:
        """The same table, less a column that it may have."""
        kept = [each != heading for each in self.header]
        header, *rows = (list(compress(cells, kept)) for cells in (self.header, *self.rows))
        return TextTable(self.title, header, rows, self.leaky)


Cells = dict[str, Callable[[SelectorResult], str]]

_INTERVAL, _GAIN_INTERVAL = "95% interval", "Gain interval"
_STEPS_AT_EACH_END = 4
_NAMES_IN_A_MOVE = 2


class ScoreFormat:
    """Formats the scores of one result alike, and its changes so that positive means better."""

    def __init__(self, result: Result) -> None:
        self.score = score_format(row.test for row in result.results)
        self.sign = 1 if result.greater_is_better else -1

    def change(self, value: float | None) -> str:
        return self.score(None if value is None else self.sign * value, signed=True)

    def interval(self, ends: Interval | None) -> str:
        return " to ".join(map(self.score, ends or ()))

    def changes(self, ends: Interval | None) -> str:
        return " to ".join(map(self.change, (ends or ())[:: self.sign]))


def size_text(row: SelectorResult) -> str:
    """The mean number of columns that the splits chose, with its range if they differ."""
    if not (sizes := row.sizes):
        return "failed"
    spread = f" ({min(sizes):,}–{max(sizes):,})" * (min(sizes) < max(sizes))
    return f"{fmean(sizes):,.0f}{spread}"


def tables_of(result: Result) -> dict[str, TextTable]:
    """The honest ``scores``; then any of ``cohort``, ``curve``, ``claims`` and ``leaks``."""
    formats = ScoreFormat(result)
    score, change = formats.score, formats.change
    tested: Cells = {
        "Test": lambda row: score(row.test),
        _INTERVAL: lambda row: formats.interval(row.interval),
        "Gain": lambda row: change(row.gain),
        _GAIN_INTERVAL: lambda row: formats.changes(row.gain_interval),
    }
    cost = score_format(row.cost for row in result.results)
    priced: Cells = {"Cost": lambda row: "" if row.cost is None else cost(mean_cost(row))}
    honest: Cells = {
        "Columns": size_text,
        **priced,
        "Train": lambda row: score(row.train),
        **tested,
        **{name: _other_test(result, name) for name in result.other_metrics},
        "Stability": lambda row: "" if row.stability is None else f"{row.stability:z.2f}",
        "p-value": lambda row: "" if row.p_value is None else f"{row.p_value:.4f}",
    }
    cohort: Cells = {
        "Cross-validated": lambda row: score(row.test),
        "Cohort": lambda row: score(row.cohort),
        _INTERVAL: lambda row: formats.interval(row.cohort_interval),
    }
    claims: Cells = {
        "Claimed": lambda row: score(row.claimed),
        "Honest test": lambda row: score(row.test_of_claim),
        "Inflation": lambda row: change(row.inflation),
    }
    leaks: Cells = {
        "Leaky train": lambda row: score(row.leaky_train),
        "Leaky test": lambda row: score(row.leaky_test),
        "Honest test": lambda row: score(row.test),
        "Leak": lambda row: change(row.leak),
    }
    lower = "" if result.greater_is_better else ": lower is better, and a positive gain is better"
    scores = _table(f"Honest scores ({result.metric}{lower})", honest, result.results)
    baseline = {"Selector": "baseline", "Test": score(result.baseline)}
    scores.rows.insert(0, [baseline.get(heading, "") for heading in scores.header])
    title = f"Outside cohort ({counted(result.cohort_rows or 0, 'row')}; no part in the verdict)"
    outside = _table(title, cohort, (row for row in result.results if row.cohort is not None))
    if outside.rows:
        outside.rows.insert(
            0, ["baseline", *map(score, (result.baseline, result.cohort_baseline)), ""]
        )
    claiming = [row for row in result.results if row.claimed is not None]
    leaking = [row for row in result.results if row.leak is not None]
    warning = "(optimistic: do not report)"
    tables = {
        "scores": scores,
        "cohort": outside,
        "curve": _table(
            "Other sizes: the first columns of the ranking", priced | tested, result.curve
        ),
        "claims": _table(f"What the searches claimed {warning}", claims, claiming, True),
        "leaks": _table("Leak check (selected on all rows: do not report)", leaks, leaking, True),
    }
    return {key: table for key, table in tables.items() if table.rows}


def _other_test(result: Result, metric: str) -> Callable[[SelectorResult], str]:
    score = score_format(row.other_tests.get(metric) for row in result.results)
    return lambda row: score(row.other_tests.get(metric))


def columns_table(result: Result, row: SelectorResult, most: int) -> TextTable:
    """Up to `most` of the columns that a row keeps, best first, with all that is known of each."""
    records = columns_of_row(result, row)[: min(len(row.columns or ()), most)]
    score = score_format(record["score"] for record in records)
    cells: dict[str, Callable[[dict[str, Any]], str]] = {
        "Column": lambda record: record["column"],
        "Score": lambda record: score(record["score"]),
        "Splits": lambda record: f"{record['count']} of {len(row.splits)}" * bool(row.splits[1:]),
        "p": lambda record: _probability(record["p_value"]),
        "q": lambda record: _probability(record["q_value"]),
        "Near copies": lambda record: record["near_copies"] or "",
    }
    columns = {heading: list(map(cell, records)) for heading, cell in cells.items()}
    filled = {heading: column for heading, column in columns.items() if any(column)}
    return TextTable(row.name, list(filled), list(map(list, zip(*filled.values(), strict=True))))


def _probability(value: float | None) -> str:
    return "" if value is None else "< 1e-300" if value < 1e-300 else f"{value:.2g}"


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


def steps_table(result: Result, row: SelectorResult) -> TextTable:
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
    lines, score = [], ScoreFormat(result).score
    for place in shown:
        if place and place - 1 not in shown:
            lines.append(["⋮", "", ""])
        step, before = path[place], path[place - 1].columns if place else ()
        added = _change("add" if place else "start with", step.columns, before)
        move = "; ".join(added + _change("drop", before, step.columns)) or "no column added"
        label = f"{place + 1:,}. {move}" + " (chosen)" * (place in choice)
        lines.append([label, f"{len(step.columns):,}", score(step.score)])
    header = ["Step", "Columns", "Inner score"]
    return TextTable("Steps (optimistic: do not report)", header, lines, leaky=True)


def _change(verb: str, columns: Sequence[str], others: Sequence[str]) -> list[str]:
    known = set(others)
    names = [name for name in columns if name not in known]
    if len(names) > _NAMES_IN_A_MOVE:
        names = [counted(len(names), "column")]
    return [f"{verb} {', '.join(names)}"] if names else []
