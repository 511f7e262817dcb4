"""What a pipeline needs: a frame like the user's, and weights addressed to its steps."""

from __future__ import annotations

from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import numpy as np

import secim

UNSEEN = "<unseen>"
_MICROSECONDS_A_DAY = 86_400_000_000


def wants_frame(estimator: Any) -> bool:
    """Whether an estimator is a pipeline, or holds one."""
    from sklearn.pipeline import Pipeline

    return any(isinstance(each, Pipeline) for each in estimators_in(estimator))


def require_named_columns(estimator: Any, columns: tuple[str, ...]) -> None:
    """Refuse a ColumnTransformer that names an unknown column, or that counts positions."""
    for transformer in _first_column_transformers(estimator):
        for step, _, given in transformer.transformers:
            if callable(given):
                continue
            if (names := _names(given)) is None:
                raise secim.InputError(
                    f"step {step!r} of the ColumnTransformer takes the columns {given!r}, but a "
                    "selection moves them. Name them; those of a matrix are x0, x1 and so on"
                )
            secim.require_columns(f"step {step!r} of the ColumnTransformer", names, columns)


def drop_absent_columns(estimator: Any, columns: tuple[str, ...]) -> None:
    """Have each ColumnTransformer forget the columns that it names and that were not selected."""

    def left(given: Any) -> Any:
        if (names := _names(given)) is None or set(names) <= set(columns):
            return given
        return [each for each in names if each in columns]

    for each in _first_column_transformers(estimator):
        each.transformers = [(name, step, left(given)) for name, step, given in each.transformers]


def _first_column_transformers(estimator: Any) -> list[Any]:
    """Those that get the table. A later step gets the columns of the step before it."""
    from sklearn.compose import ColumnTransformer
    from sklearn.pipeline import Pipeline

    parts = estimators_in(estimator)
    steps = [step for each in parts if isinstance(each, Pipeline) for _, step in each.steps[1:]]
    later = {
        id(each) for step in steps if hasattr(step, "get_params") for each in estimators_in(step)
    }
    return [each for each in parts if isinstance(each, ColumnTransformer) and id(each) not in later]


def _names(given: Any) -> list[str] | None:
    """The names in a ColumnTransformer's choice of columns; None if it is made in another way."""
    names = list(given) if np.ndim(given) == 1 else [given]
    return names if all(isinstance(each, str) for each in names) else None


def weight_parameters(estimator: Any) -> list[str]:
    """The keywords of `fit` that take the weights. There are none if a supervised step has none."""
    from sklearn.pipeline import Pipeline
    from sklearn.utils.validation import has_fit_parameter

    if not isinstance(estimator, Pipeline):
        return ["sample_weight"] * has_fit_parameter(estimator, "sample_weight")
    by_step = [
        [f"{name}__{key}" for key in weight_parameters(step)] for name, step in estimator.steps
    ]
    unweighted = (
        step for (_, step), keys in zip(estimator.steps, by_step, strict=True) if not keys
    )
    if not by_step[-1] or any(map(_is_supervised, unweighted)):
        return []
    return [key for keys in by_step for key in keys]


def _is_supervised(step: Any) -> bool:
    tags = getattr(step, "__sklearn_tags__", None)
    return hasattr(step, "score_func") or bool(tags and tags().target_tags.required)


def estimators_in(estimator: Any) -> list[Any]:
    """An estimator, and those that it holds at any depth."""
    parts = [estimator, *estimator.get_params(deep=True).values()]
    return [each for each in parts if hasattr(each, "get_params") and not isinstance(each, type)]


@dataclass(frozen=True)
class Framer:
    """Turns encoded rows back into a frame, with the user's names, levels, dates and gaps."""

    names: list[str]
    kinds: list[str]
    labels: dict[str, list[str | None]]
    categories: list[str]
    uses_pandas: bool

    @classmethod
    def of(cls, data: secim.TrainingData) -> Framer:
        info = data.column_info
        labels = {name: list(info.labels[name]) for name in info.names if name in info.labels}
        categories = sorted(info.categories.intersection(labels))
        return cls(
            list(info.names),
            list(map(str, info.kinds)),
            labels,
            categories,
            bool(find_spec("pandas")),
        )

    def transform(self, X: secim.FloatArray) -> Any:
        """A frame of pandas if that was installed at the fit, and otherwise of Polars."""
        columns: dict[str, Any] = {}
        for name, kind, cells in zip(self.names, self.kinds, X.T, strict=True):
            # Boruta's shadows have the names of their columns.
            columns[f"{name} {len(columns)}" if name in columns else name] = self._column(
                name, kind, cells
            )
        if self.uses_pandas:
            import pandas as pd

            return pd.DataFrame(columns)
        import polars as pl

        return pl.DataFrame(columns, nan_to_null=True)

    def _column(self, name: str, kind: str, cells: secim.FloatArray) -> Any:
        if kind == secim.Kind.DATE:
            return np.rint(cells * _MICROSECONDS_A_DAY).astype("timedelta64[us]") + np.datetime64(
                0, "us"
            )
        if kind == secim.Kind.BOOLEAN and np.isin(cells, (0, 1)).all():
            return cells.astype(np.bool_)
        if name not in self.labels:
            return cells
        is_ordinal, levels = kind == secim.Kind.ORDINAL, self.labels[name]
        codes = np.nan_to_num(cells, nan=-1).astype(np.int64)
        texts = np.array([*levels, None if is_ordinal else UNSEEN], dtype=object)[codes]
        if not self.uses_pandas:
            import polars as pl

            return pl.Series(
                texts.tolist(), dtype=pl.Categorical if name in self.categories else pl.String
            )
        import pandas as pd

        if name not in self.categories:
            return pd.Series(texts).fillna(np.nan)
        known = [each for each in levels if each is not None]
        return pd.Categorical(texts, known if is_ordinal else [*known, UNSEEN], ordered=is_ordinal)
