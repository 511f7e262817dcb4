"""A result as flat records, unrounded, for frames and CSV files."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from statistics import fmean
from typing import Any

from secim.errors import InputError, unknown_name_message
from secim.study.result import Result, SelectorResult

Records = list[dict[str, Any]]


def score_records(result: Result) -> Records:
    """One record for ``all`` and for each selector."""
    return [
        {
            "name": row.name,
            "n_columns": None if row.columns is None else len(row.columns),
            "train": row.train,
            "test": row.test,
            **_ends("test", row.interval),
            "gain": row.gain,
            **_ends("gain", row.gain_interval),
            "claimed": row.claimed,
            "inflation": row.inflation,
            "leaky_test": row.leaky_test,
            "leak": row.leak,
            "stability": row.stability,
            "p_value": row.p_value,
            "seconds": row.seconds,
            "error": row.error,
            "mean_columns": fmean(row.sizes) if row.splits else None,
            "min_columns": min(row.sizes, default=None),
            "max_columns": max(row.sizes, default=None),
            "cost": row.cost,
            "cohort": row.cohort,
            **_ends("cohort", row.cohort_interval),
            **{f"test_{name}": row.other_tests.get(name) for name in result.other_metrics},
        }
        for row in result.results
    ]


def column_records(result: Result) -> Records:
    """One record for each column that a selector ever chose, with its rank if it is kept."""
    return [record for row in result.results[1:] for record in columns_of_row(result, row)]


def columns_of_row(result: Result, row: SelectorResult) -> Records:
    """The records of one selector's columns, those that it keeps first."""
    ranks = {column: rank for rank, column in enumerate(row.columns or (), start=1)}
    scores = dict(zip(ranks, row.scores or (), strict=False))
    return [
        {
            "name": row.name,
            "column": column,
            "rank": ranks.get(column),
            "frequency": row.frequency.get(column, 0.0),
            "count": row.counts.get(column, 0),
            "score": scores.get(column),
            "p_value": row.p_values.get(column),
            "q_value": row.q_values.get(column),
            "near_copies": "; ".join(result.near_copies.get(column, ())) or None,
        }
        for column in ranks | row.frequency
    ]


def curve_records(result: Result) -> Records:
    """One record for each size at which a ranking was scored."""
    return [
        {
            "name": row.name,
            "n_columns": len(row.columns or ()),
            "test": row.test,
            **_ends("test", row.interval),
            "gain": row.gain,
            **_ends("gain", row.gain_interval),
            "columns": "; ".join(row.columns or ()),
            "cost": row.cost,
        }
        for row in result.curve
    ]


def split_records(result: Result) -> Records:
    """One record for each row of the result on each split."""
    return [
        {"name": row.name, "split": index, "n_columns": len(split.columns)}
        | split.model_dump(exclude={"columns"})
        for row in result.results
        for index, split in enumerate(row.splits)
    ]


def frame_of(
    result: Any, tables: Mapping[str, Callable[[Any], Records]], table: str, library: str
) -> Any:
    """One of a result's `tables`, as a frame of "polars" or of "pandas"."""
    if table not in tables:
        raise InputError(unknown_name_message("table", table, tables))
    if library == "pandas":
        import pandas

        return pandas.DataFrame(tables[table](result))
    if library != "polars":
        raise InputError(unknown_name_message("library", library, ["polars", "pandas"]))
    import polars

    return polars.DataFrame(tables[table](result), infer_schema_length=None)


def _ends(name: str, interval: tuple[float, float] | None) -> dict[str, float | None]:
    low, high = interval or (None, None)
    return {f"{name}_low": low, f"{name}_high": high}


TABLES = {
    "scores": score_records,
    "columns": column_records,
    "splits": split_records,
    "curve": curve_records,
}
