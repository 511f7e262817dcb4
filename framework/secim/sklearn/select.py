"""Any secim selector as a scikit-learn transformer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self, get_args

import numpy as np
import polars as pl
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from secim.api.component import AUTO
from secim.arrays import BoolArray, IntArray
from secim.data.encoder import Encoder
from secim.data.frames import is_arrow, named_columns
from secim.data.kinds import Kind, TaskName, Transform
from secim.data.new_rows import features_for
from secim.data.positions import positions_of
from secim.errors import InputError, unknown_name_message
from secim.sklearn.base import SelectingEstimator

Output = Literal["categories", "numbers", "unchanged"]


class Select(SelectorMixin, SelectingEstimator):  # type: ignore[misc]
    """Keep the columns that a secim selector chooses. It takes text, dates and missing cells.

    Args:
        selector: A selector's name, a dict with ``use`` and its options, or the component. By
            default it is `auto`, which finds the number of columns by itself.
        model: The model that the selector judges columns by: in the same ways, or as an estimator
            or a pipeline.
        metric: The score that a wrapper seeks: a name, a scorer, or a function of the true and the
            predicted values. By default it is accuracy, or R² for regression.
        task: "classification" or "regression"; by default it follows from `y`.
        positive: The class that a metric such as F1 scores. By default it is 1, as in
            scikit-learn; if no class is, the last in sorted order.
        group: The name of a column of `X` whose rows stay together in inner folds. It is never
            selected. `fit` also takes the groups as an array.
        time: The same for a column that puts the rows in order.
        ignore: Names or patterns of columns that are never selected.
        keep: Names or patterns of the columns that every selection holds.
        families: By a name of your choice, columns that are kept or dropped whole.
        costs: The cost of a column or of a family. The others cost 1.
        target_transform: "log" or "log1p", to learn from the logarithm of a numeric target.
        inner_folds: How many folds a wrapper scores on.
        cv: Folds of your own instead: a splitter, or a list of training and test positions.
        output: What `transform` does with types. "categories" turns the text of a pandas frame
            into categories, or numbers if it spells those, as LightGBM needs. "numbers" turns any
            levels into codes, and dates into days. "unchanged" does neither.
        seed: Fixes the inner folds and every random choice.
        **options: The selector's options. They are parameters too, so a grid search can set them.

    Attributes:
        selection_: The `Selection`, with its columns best first.
        support_: Which columns are kept. `transform` leaves them in the table's order.

    >>> X = np.array([[0, 5, 1], [1, 5, 0], [0, 5, 8], [1, 5, 9]])
    >>> Select("f-test", k=1).fit(X, [0, 0, 1, 1]).get_feature_names_out().tolist()
    ['x2']
    """

    def __init__(
        self,
        selector: Any = AUTO,
        *,
        model: Any = None,
        metric: Any = None,
        task: TaskName | None = None,
        positive: object = None,
        group: str | None = None,
        time: str | None = None,
        ignore: Sequence[str] = (),
        keep: Sequence[str] = (),
        families: Mapping[str, Sequence[str]] | None = None,
        costs: Mapping[str, float] | None = None,
        target_transform: Transform | None = None,
        inner_folds: int = 5,
        cv: Any = None,
        output: Output = "categories",
        seed: int = 0,
        **options: Any,
    ) -> None:
        super().__init__(
            selector,
            model=model,
            metric=metric,
            positive=positive,
            group=group,
            time=time,
            ignore=ignore,
            keep=keep,
            families=families,
            costs=costs,
            target_transform=target_transform,
            inner_folds=inner_folds,
            cv=cv,
            seed=seed,
            **options,
        )
        self.task = task
        self.output = output

    def fit(
        self, X: Any, y: Any, groups: Any = None, times: Any = None, sample_weight: Any = None
    ) -> Self:
        """Select on these rows. All the arguments match by position."""
        if self.output not in get_args(Output):
            raise InputError(
                f"output: {unknown_name_message('value', str(self.output), get_args(Output))}"
            )
        study = self._select(X, y, self.task, groups=groups, times=times, weights=sample_weight)
        names = self._inputs
        kept = sorted(positions_of(self.selection_.columns, names))
        self.support_ = np.zeros(len(names), dtype=np.bool_)
        self.support_[kept] = True
        chosen = [names[position] for position in kept]
        self._encoder = Encoder.fit(study.table.features, study.rows.positions, chosen)
        self._levels, self._typed = {}, []
        for place, position in enumerate(kept) if hasattr(X, "iloc") else ():
            cells = X.iloc[:, position]
            if cells.dtype.kind not in "OU" or cells.dtype.name == "category":
                continue
            if self._encoder.kinds[place] is Kind.CATEGORICAL:
                self._levels[place] = cells.astype("category").cat.categories
            else:
                self._typed.append(place)
        return self

    def transform(self, X: Any) -> Any:
        """The kept columns. A frame stays a frame with its names, and a sparse matrix sparse."""
        check_is_fitted(self)
        slim = self._kept(X, np.flatnonzero(self.support_))
        if self.output == "numbers":
            return self._as_numbers(slim)
        if self.output == "categories" and (self._levels or self._typed) and hasattr(slim, "iloc"):
            slim = slim.copy(deep=False)
            if self._typed:
                slim.isetitem(self._typed, self._as_numbers(slim).iloc[:, self._typed])
            for place, levels in self._levels.items():
                # The training levels keep their codes, and new ones follow them.
                cells = slim.iloc[:, place].astype("category")
                both = levels.append(cells.cat.categories.difference(levels, sort=False))
                slim.isetitem(place, cells.cat.set_categories(both))
        return slim

    def _kept(self, X: Any, kept: IntArray) -> Any:
        if is_arrow(X):
            self._validated(X, reset=False)
            return X.select(kept.tolist())
        if isinstance(X, pl.LazyFrame):
            self._validated(X.head(0), reset=False)
            return X.select(pl.nth(kept.tolist()))
        X = self._validated(X, reset=False)
        return X.iloc[:, kept] if hasattr(X, "iloc") else X[:, kept]

    def _as_numbers(self, slim: Any) -> Any:
        """A missing number is NaN, and a level that the training rows lack is -1."""
        encoder = self._encoder
        if not encoder.names or hasattr(slim, "toarray"):
            return slim
        cells = dict(zip(encoder.names, named_columns(slim).values(), strict=True))
        features = features_for(encoder, cells)
        X, missing = encoder.transform(features, np.arange(len(features.values)))
        if missing is not None:
            X = np.where(missing & (encoder.columns.levels == 0), np.nan, X)
        if hasattr(slim, "iloc"):
            return type(slim)(X, index=slim.index, columns=slim.columns)
        return X if isinstance(slim, np.ndarray) else pl.DataFrame(X, encoder.names, orient="row")

    def _get_support_mask(self) -> BoolArray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
