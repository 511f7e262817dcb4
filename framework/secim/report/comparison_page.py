"""The report of a comparison: one page, with a link to that of each study."""

from __future__ import annotations

from pathlib import Path

from secim.report.comparison import LEGEND, failures, seconds_table, sections_of
from secim.report.figures.ranks import critical_differences
from secim.report.rendering import render
from secim.report.tables import TextTable
from secim.study.comparison import Comparison
from secim.study.run_files import REPORT_FILE

_MAX_DRAWN = 30


class ComparisonReport:
    """What the page of a comparison shows."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._comparison = folder, Comparison.load(folder)
        self._sections = list(sections_of(self._comparison))
        self.charts = {
            f"ranks-{number}": critical_differences(each.ranking)
            for number, each in enumerate(self._sections, start=1)
            if each.ranking and len(each.ranking.mean_ranks) <= _MAX_DRAWN
        }

    @property
    def exported(self) -> list[TextTable]:
        """The tables for a thesis."""
        own = (
            table for each in self._sections for table in (each.scores, each.pairs) if table.rows
        )
        failed = TextTable(
            "Failed, and so left out", ["Study"], [[each] for each in failures(self._comparison)]
        )
        return [*own, seconds_table(self._comparison), *[failed] * bool(failed.rows)]

    def html(self) -> str:
        """The page."""
        studies = self._comparison.studies
        return render(
            "comparison.html",
            comparison=self._comparison,
            sections=self._sections,
            charts=self.charts,
            legend=LEGEND,
            seconds=seconds_table(self._comparison),
            failures=list(failures(self._comparison)),
            linked={
                each.folder
                for each in studies
                if (self._folder / each.folder / REPORT_FILE).exists()
            },
        )
