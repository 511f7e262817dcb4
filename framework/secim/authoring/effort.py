"""A split, a model and a handful of selectors that will finish soon on a table of this size."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from secim.authoring.survey import Survey

_MOST_KEPT = 10
_SHORTLIST = 30
"""On a wider table, a search runs only on this many columns that a filter has kept."""

# Limits on the size of a fit: rows × columns as numbers × outputs.
_MOST_FOR_REPEATS = 100_000
_MOST_FOR_LOGISTIC_SEARCH = 50_000
_MOST_FOR_FOLDS = 2_000_000
_MOST_FOR_LOGISTIC = 20_000_000


class SpecTable(NamedTuple):
    """A table of a spec, and a comment on it."""

    heading: str
    options: dict[str, Any]
    comment: str


def quick_study(survey: Survey) -> Iterator[SpecTable]:
    """The tables of a spec that say what to do with the data."""
    table = survey.table
    size = table.features.bytes_as_numbers // 8 * max(len(table.classes) - 1, 1)
    yield _split(size, len(table))
    model = "ridge" if not table.classes else "logistic" if size <= _MOST_FOR_LOGISTIC else "lda"
    yield SpecTable(
        "model", {"use": model}, "scores each selection; tree and forest see interactions"
    )
    yield from _selectors(survey, size, model)


def _split(size: int, n_rows: int) -> SpecTable:
    if size > _MOST_FOR_FOLDS and n_rows >= 10_000:
        return SpecTable(
            "split", {"use": "holdout", "test": 0.25}, "one split is enough for so many rows"
        )
    repeats = 3 if size <= _MOST_FOR_REPEATS else 1
    options = {"use": "kfold", "folds": 5, "repeats": repeats}
    return SpecTable("split", options, "each selector selects anew in every fold")


def _selectors(survey: Survey, size: int, model: str) -> Iterator[SpecTable]:
    n_columns = survey.n_candidates
    k = min(_MOST_KEPT, max(1, n_columns // 2))
    sizes = {"grid.k": [k // 2, k]} if k > 1 else {"k": k}
    yield SpecTable(
        "selectors.f-test", {"use": "f-test", **sizes}, "each column by itself; a row for each k"
    )
    yield SpecTable(
        "selectors.mrmr", {"use": "mrmr", "k": k}, "avoids columns that repeat each other"
    )
    forest = {"use": "forest", "trees": 30, "max_depth": 8}
    yield SpecTable(
        "selectors.forest",
        {"use": "importance", "model": forest, "k": k},
        "what a random forest relies on",
    )
    search: dict[str, Any] = {"use": "forward", "max_columns": k}
    if model == "logistic" and size * min(1, _SHORTLIST / n_columns) > _MOST_FOR_LOGISTIC_SEARCH:
        search["model"] = "lda"
    if n_columns > 2 * _SHORTLIST:
        steps = [{"use": "mrmr", "k": _SHORTLIST}, search]
        yield SpecTable(
            "selectors.forward",
            {"use": "chain", "steps": steps},
            "a filter, then a search among what it keeps",
        )
    else:
        yield SpecTable(
            "selectors.forward", search, "adds the column that helps most, while one does"
        )
