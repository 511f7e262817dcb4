"""A comparison as tables of plain text, which every view formats in its own way."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from secim.report.tables import TextTable
from secim.study.comparison import Comparison, score_records
from secim.study.ranks import Ranking
from secim.study.records import Records
from secim.study.spec.schema import ALL
from secim.text import counted, score_format

LEGEND = (
    "A cell has the test score ± its standard deviation over the splits, and in brackets the mean "
    "number of columns. W/T/L counts wins, ties and losses. Pairs are tested by Wilcoxon's signed "
    "ranks, with Holm's correction, at 5%."
)


@dataclass(frozen=True)
class Section:
    """All that is shown of one model under one metric."""

    scores: TextTable
    ranking: Ranking | None
    is_guiding: bool
    """Whether this is the first metric of a study."""

    @property
    def conclusion(self) -> str:
        """What the tests say, and how many tables had no part in them."""
        if self.ranking is None:
            return "No table has a score for every selector, so they are not ranked."
        left_out = len(self.scores.rows) - _FOOTER_ROWS - len(self.ranking.tables)
        caveat = f" Left out, for lack of a score: {counted(left_out, 'table')}." * bool(left_out)
        return self.ranking.conclusion + caveat

    @property
    def pairs(self) -> TextTable:
        """The test of each pair of selectors."""
        rows = [
            [
                f"{each.first} against {each.second}",
                f"{each.wins}/{each.ties}/{each.losses}",
                f"{each.p_value:.4f}",
                f"{each.adjusted:.4f}",
            ]
            for each in (self.ranking.pairs if self.ranking else ())
        ]
        header = ["Pair", "Wins/ties/losses", "p", "Holm's p"]
        return TextTable(f"Pairs, {self.scores.title}", header, rows)


_FOOTER_ROWS = 2


def sections_of(comparison: Comparison) -> Iterator[Section]:
    """One for each model and metric."""
    rankings = {(each.model, each.metric): each for each in comparison.rankings}
    guiding = {each.result.metric for each in comparison.studies if each.result}
    groups = defaultdict(list)
    for record in score_records(comparison.studies):
        groups[record["model"], record["metric"]].append(record)
    for (model, metric), records in groups.items():
        lower = "" if records[0]["greater_is_better"] else " (lower is better)"
        table = _by_table(f"{metric}{lower} of {model}", records, _score_cell)
        if ranking := rankings.get((model, metric)):
            table.rows.extend(_footer(ranking, table.header[1:]))
        yield Section(table, ranking, metric in guiding)


def seconds_table(comparison: Comparison) -> TextTable:
    """How long one selection takes, on average over the splits and the models."""

    def cell(own: Records, row: Records) -> str:
        seconds = [each["seconds"] for each in own if each["seconds"] is not None]
        return f"{fmean(seconds):,.3f}" if seconds else "failed"

    records = [each for each in score_records(comparison.studies) if each["name"] != ALL]
    return _by_table("Seconds for one selection", records, cell)


def failures(comparison: Comparison) -> Iterator[str]:
    """A line for each study that could not be run, and for each selector that failed."""
    for study in comparison.failed:
        if study.result is None:
            yield str(study.error)
        for row in study.result.failed if study.result else ():
            yield f"table {study.dataset!r}, model {study.model!r}: {row.name}: {row.error}"


def _by_table(title: str, records: Records, cell: Callable[[Records, Records], str]) -> TextTable:
    """Tables down and selectors across. `cell` gets its own records, and those of its row."""
    names = list(dict.fromkeys(each["name"] for each in records))
    by_table = defaultdict(list)
    for record in records:
        by_table[record["dataset"]].append(record)
    rows = [
        [dataset, *(cell([each for each in row if each["name"] == name], row) for name in names)]
        for dataset, row in by_table.items()
    ]
    return TextTable(title, ["Table", *names], rows)


def _score_cell(own: Records, row: Records) -> str:
    record: dict[str, Any] = own[0]
    if record["test"] is None:
        return "failed" if record["error"] else ""
    scores = [each["test"] for each in row if each["test"] is not None]
    is_share = all(abs(each) <= 1 for each in scores) and max(map(abs, scores)) >= 0.1
    score = "{:z.3f}".format if is_share else score_format(scores)
    spread = "" if record["sd"] is None else f"±{score(record['sd'])}"
    return f"{score(record['test'])}{spread} ({record['mean_columns']:,.0f})"


def _footer(ranking: Ranking, names: list[str]) -> list[list[str]]:
    ranks = {name: f"{rank:.2f}" for name, rank in ranking.mean_ranks.items()}
    against = {
        each.second: f"{each.losses}/{each.ties}/{each.wins}"
        for each in ranking.pairs
        if each.first == ALL
    }
    return [
        ["Mean rank", *(ranks.get(name, "") for name in names)],
        ["W/T/L to all", *(against.get(name, "") for name in names)],
    ]
