"""A result as flat records, unrounded, for frames and CSV files."""

from __future__ import annotations

from typing import Any

from secim.study.result import Result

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
        }
        for row in result.results
    ]


def column_records(result: Result) -> Records:
    """One record for each column that a selector ever chose, with its rank if it is kept."""
    records = []
    for row in result.results[1:]:
        ranks = {column: rank for rank, column in enumerate(row.columns or (), start=1)}
        records += [
            {
                "name": row.name,
                "column": column,
                "rank": ranks.get(column),
                "frequency": row.frequency.get(column, 0.0),
            }
            for column in ranks | row.frequency
        ]
    return records


def split_records(result: Result) -> Records:
    """One record for each row of the result on each split."""
    return [
        {"name": row.name, "split": index, "n_columns": len(split.columns)}
        | split.model_dump(exclude={"columns"})
        for row in result.results
        for index, split in enumerate(row.splits)
    ]


def _ends(name: str, interval: tuple[float, float] | None) -> dict[str, float | None]:
    low, high = interval or (None, None)
    return {f"{name}_low": low, f"{name}_high": high}
