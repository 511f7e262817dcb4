"""The report of a run: one HTML page that needs nothing else."""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from pathlib import Path

from secim.report import row_limits as focus
from secim.report.comparison_page import ComparisonReport
from secim.report.exports import as_latex, as_markdown
from secim.report.figures import scores, selections
from secim.report.figures.canvas import Chart
from secim.report.provenance import Provenance, recorded_inputs
from secim.report.rendering import render
from secim.report.tables import ScoreFormat, TextTable, columns_table, steps_table, tables_of
from secim.study.result import Result, holds_comparison
from secim.study.run_files import FIGURES, LATEX_FILE, MARKDOWN_FILE, REPORT_FILE, RunFiles

_MAX_ROWS = 20
_MAX_SELECTIONS = 12
_MAX_COLUMNS = 30
_MAX_PATHS = 6
_MAX_DETAILED = 100


class Report:
    """What the page of a result shows. Its figures are bounded, however large the result is."""

    def __init__(self, result: Result, provenance: Provenance | None = None) -> None:
        """Without a `provenance`, it is good for its figures alone."""
        self.result, self.provenance = result, provenance
        everything = result.results[0]
        self.scored = focus.leading(result, _MAX_ROWS)
        self.claiming = focus.leading(result, _MAX_ROWS, lambda row: row.claimed is not None)
        self.leaking = focus.leading(result, _MAX_ROWS, lambda row: row.leak is not None)
        self.shuffled = focus.leading(result, _MAX_ROWS, lambda row: row.shuffled)
        self.searches = focus.leading(result, _MAX_PATHS, lambda row: row.optimistic_path)
        self.selections = focus.leading(result, _MAX_SELECTIONS, lambda row: row is not everything)
        self.frontier = focus.frontier(result, _MAX_SELECTIONS)
        self.columns, self.n_picked = focus.commonest_columns(self.selections.rows, _MAX_COLUMNS)
        self.charts = self._draw()
        """By the stem of the file that each is saved in."""

    @classmethod
    def load(cls, folder: Path) -> Report:
        """Build the report of a run from its folder alone."""
        return cls(Result.load(folder), Provenance.load(folder))

    @property
    def exported(self) -> list[TextTable]:
        """The tables for a thesis."""
        return [tables_of(self.result)["scores"]]

    def html(self) -> str:
        """The page. The same folder always gives the same text."""
        result, tables = self.result, tables_of(self.result)
        details = [columns_table(result, row, _MAX_DETAILED) for row in self.selections.rows]
        detailed = {cells[0] for table in details for cells in table.rows}
        chosen = dict.fromkeys(name for row in result.results[1:] for name in row.columns or ())
        return render(
            "run.html",
            **vars(self),
            tables=tables,
            formats=ScoreFormat(result),
            remarks=_remarks(result),
            excerpt=partial(_excerpt, tables["scores"]),
            steps_table=partial(steps_table, result),
            details=details,
            other_columns=[name for name in chosen if name not in detailed],
        )

    def _draw(self) -> dict[str, Chart]:
        result, charts = self.result, {}
        if self.scored:
            charts["scores"] = scores.scores(result, self.scored.rows)
        if any(row.gain is not None for row in self.scored.rows):
            charts["gains"] = scores.gains(result, self.scored.rows)
        if self.claiming:
            charts["claims"] = scores.claims(result, self.claiming.rows)
        if self.selections:
            charts["sizes"] = selections.sizes(result)
            if result.results[0].cost is not None:
                charts["costs"] = selections.sizes(result, by_cost=True)
        if self.columns:
            charts["frequencies"] = selections.frequencies(self.selections.rows, self.columns)
        for number, row in enumerate(self.searches.rows, start=1):
            charts[f"path-{number}"] = selections.path(result, row)
        if self.leaking:
            charts["leaks"] = scores.leaks(result, self.leaking.rows)
        if self.shuffled:
            charts["permutations"] = scores.permutations(result, self.shuffled.rows)
        return charts


def write_report(
    folder: Path, *, svg: bool = False, markdown: bool = False, latex: bool = False
) -> list[Path]:
    """Write ``report.html`` and the chosen exports in a run folder, and return their paths."""
    report = ComparisonReport(folder) if holds_comparison(folder) else Report.load(folder)
    texts = {REPORT_FILE: report.html()}
    if svg:
        texts |= {f"{FIGURES}/{name}.svg": chart.svg for name, chart in report.charts.items()}
    if markdown:
        texts[MARKDOWN_FILE] = "\n".join(map(as_markdown, report.exported))
    if latex:
        texts[LATEX_FILE] = "\n".join(map(as_latex, report.exported))
    RunFiles(folder, recorded_inputs(folder)).write(texts)
    return [folder / name for name in texts]


def _remarks(result: Result) -> dict[str, dict[str, list[str]]]:
    """Under each heading, each message once, with the rows that gave it."""
    errors, notes = defaultdict(list), defaultdict(list)
    for row in result.results:
        if row.error is not None:
            errors[row.error].append(row.name)
        for message in row.notes:
            notes[message].append(row.name)
    return {"Selectors that failed": errors, "Notes from the selectors": notes}


def _excerpt(table: TextTable, shown: focus.Shown, title: str, *headings: str) -> TextTable:
    by_name = {cells[0]: dict(zip(table.header, cells, strict=True)) for cells in table.rows}
    header = [table.header[0], *headings]
    return TextTable(
        title, header, [[by_name[name][key] for key in header] for name in shown.names]
    )
