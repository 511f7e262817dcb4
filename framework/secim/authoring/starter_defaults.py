"""A split, a model and a handful of selectors that will finish soon on a table of this size."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from secim.authoring.survey import Survey

_MAX_KEPT = 10
_SHORTLIST = 30
"""On a table twice as wide, the search runs on this many columns, which a filter picks."""
_FEW_ROWS, _MANY_ROWS = 300, 10_000

# Limits on the size of a fit, which is rows × columns as numbers × outputs.
_MAX_FOR_LOGISTIC_SEARCH = 100_000
_MAX_FOR_REPEATS = 300_000
_MAX_FOR_FOLDS = 2_000_000
_MAX_FOR_LOGISTIC = 20_000_000
_MAX_CELLS_FOR_FOREST = 5_000_000


class SpecTable(NamedTuple):
    """A table of a spec, and a comment on it."""

    heading: str
    comment: str
    options: dict[str, Any]


def quick_study(survey: Survey) -> Iterator[SpecTable]:
    """The tables of a spec that say what to do with the data."""
    table = survey.table
    size = table.features.bytes_as_numbers // 8 * max(len(table.classes) - 1, 1)
    model = "ridge" if not table.classes else "logistic" if size <= _MAX_FOR_LOGISTIC else "lda"
    k = min(_MAX_KEPT, max(1, survey.n_candidates // 2))
    sizes = {"grid.k": [k // 2, k]} if k > 1 else {"k": k}
    yield _split(size, len(table))
    yield SpecTable("model", "scores each selection; forest sees interactions too", {"use": model})
    yield _selector("f-test", "each column by itself; grid gives a row for each k", **sizes)
    yield _selector("mrmr", "avoids columns that repeat each other", k=k)
    if table.features.values.size <= _MAX_CELLS_FOR_FOREST:
        forest = {"use": "forest", "trees": 30, "max_depth": 8}
        yield _selector("importance", "what a random forest relies on", model=forest, k=k)
    yield _search(survey.n_candidates, k, size if model == "logistic" else 0)


def _split(size: int, n_rows: int) -> SpecTable:
    if size > _MAX_FOR_FOLDS and n_rows >= _MANY_ROWS:
        return SpecTable(
            "split", "one is enough for so many rows", {"use": "holdout", "test": 0.25}
        )
    repeats = 3 if size <= _MAX_FOR_REPEATS or n_rows <= _FEW_ROWS else 1
    options = {"use": "kfold", "folds": 5, "repeats": repeats}
    return SpecTable("split", "each selector selects anew in every fold", options)


def _search(n_columns: int, k: int, logistic_size: int) -> SpecTable:
    is_wide = n_columns > 2 * _SHORTLIST
    options: dict[str, Any] = {"max_columns": k}
    if logistic_size * (_SHORTLIST / n_columns if is_wide else 1) > _MAX_FOR_LOGISTIC_SEARCH:
        options["model"] = "lda"
    if not is_wide:
        return _selector("forward", "adds the column that helps most, while one does", **options)
    steps = [{"use": "mrmr", "k": _SHORTLIST}, {"use": "forward", **options}]
    return _selector("chain", "a filter, then a search among what it keeps", steps=steps)


def _selector(use: str, comment: str, **options: Any) -> SpecTable:
    return SpecTable(f"selectors.{use}", comment, {"use": use, **options})
