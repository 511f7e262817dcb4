"""The result of a spec with several tables or models. Its fields are the keys of the JSON."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from os import PathLike
from statistics import fmean, stdev
from typing import Any, Literal

import numpy as np

from secim.errors import InputError, unknown_name_message
from secim.study.outcome import Record
from secim.study.ranks import Ranking
from secim.study.records import Records, frame_of
from secim.study.result import FORMAT, Result, loaded
from secim.study.spec.schema import ALL


class StudyResult(Record):
    """The study of one table with one model, or why it could not be run."""

    dataset: str
    model: str
    folder: str
    """Its own run folder, within that of all the studies."""
    result: Result | None = None
    error: str | None = None


class Comparison(Record):
    """Selectors over several tables and models. ``comparison["zoo", "knn"]`` is one `Result`."""

    format: int = FORMAT
    title: str | None
    studies: tuple[StudyResult, ...]
    rankings: tuple[Ranking, ...]
    """One for each model and metric."""

    @classmethod
    def of(cls, title: str | None, studies: Sequence[StudyResult]) -> Comparison:
        """Rank the selectors over the tables."""
        return cls(title=title, studies=tuple(studies), rankings=tuple(_rankings(studies)))

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> Comparison:
        """Open the comparison in a run folder."""
        return loaded(cls, folder)

    def __getitem__(self, key: str | tuple[str, str]) -> Result:
        """By a table and a model; or by a table alone, for the first model."""
        studies = list(self.studies)
        for field, name in zip(
            ("dataset", "model"), [key] if isinstance(key, str) else key, strict=False
        ):
            known = dict.fromkeys(getattr(each, field) for each in studies)
            if name not in known:
                raise InputError(unknown_name_message(field, name, known))
            studies = [each for each in studies if getattr(each, field) == name]
        if studies[0].result is None:
            raise InputError(f"this study failed: {studies[0].error}")
        return studies[0].result

    @property
    def failed(self) -> list[StudyResult]:
        """The studies that could not be run, or in which a selector failed."""
        return [each for each in self.studies if each.result is None or each.result.failed]

    def to_json(self) -> str:
        """The whole comparison, on one line."""
        return json.dumps(self.model_dump(mode="json"), allow_nan=False)

    def to_frame(
        self,
        library: Literal["polars", "pandas"] = "polars",
        *,
        table: Literal["scores", "ranks", "pairs"] = "scores",
    ) -> Any:
        """One of the run folder's tables, unrounded."""
        return frame_of(self, TABLES, table, library)

    def __str__(self) -> str:
        from secim.report.terminal import as_text

        return as_text(self)

    __repr__ = __str__


def score_records(studies: Sequence[StudyResult]) -> Records:
    """One record for each table, model, metric and selector."""
    return [record for study in studies if study.result for record in _records(study, study.result)]


def _records(study: StudyResult, result: Result) -> Iterator[dict[str, Any]]:
    # A point of the curve is a row only on the tables where it was recommended.
    points = {point.name for point in result.curve}
    for metric, is_greater in (
        {result.metric: result.greater_is_better} | result.other_metrics
    ).items():
        for row in (row for row in result.results if row.name not in points):
            by_split = [each for each in row.metrics.get(metric, ()) if each is not None]
            yield {
                "dataset": study.dataset,
                "model": study.model,
                "metric": metric,
                "greater_is_better": is_greater,
                "name": row.name,
                "mean_columns": fmean(row.sizes) if row.splits else None,
                "test": row.test if metric == result.metric else row.other_tests.get(metric),
                "sd": stdev(by_split) if by_split[1:] else None,
                "seconds": row.seconds / len(row.splits) if row.splits else None,
                "error": row.error,
            }


def _rankings(studies: Sequence[StudyResult]) -> Iterator[Ranking]:
    merits: dict[tuple[str, str], dict[str, dict[str, float]]] = defaultdict(
        lambda: defaultdict(dict)
    )
    for each in score_records(studies):
        if each["name"] == ALL:  # It comes before the selectors of its study.
            everything = each
        # To keep every column is to tie with all, even if their order changes the model's fit.
        test = (everything if each["mean_columns"] == everything["mean_columns"] else each)["test"]
        if test is not None:
            merit = test if each["greater_is_better"] else -test
            merits[each["model"], each["metric"]][each["dataset"]][each["name"]] = merit
    for (model, metric), by_table in merits.items():
        names = list(dict.fromkeys(name for own in by_table.values() for name in own))
        if tables := [table for table, own in by_table.items() if len(own) == len(names)]:
            matrix = np.array([[by_table[table][name] for name in names] for table in tables])
            yield Ranking.of(model, metric, tables, names, matrix)


def _rank_records(comparison: Comparison) -> Records:
    return [
        {"model": each.model, "metric": each.metric, "name": name, "mean_rank": rank}
        | {"n_tables": len(each.tables), "friedman": each.friedman}
        for each in comparison.rankings
        for name, rank in each.mean_ranks.items()
    ]


def _pair_records(comparison: Comparison) -> Records:
    return [
        {"model": each.model, "metric": each.metric, **pair.model_dump()}
        for each in comparison.rankings
        for pair in each.pairs
    ]


TABLES = {
    "scores": lambda comparison: score_records(comparison.studies),
    "ranks": _rank_records,
    "pairs": _pair_records,
}
