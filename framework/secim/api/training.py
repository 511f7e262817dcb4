"""The rows that a selector or a model may learn from."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from secim.api.component import Model, Selector
from secim.api.filter import Filter
from secim.api.folds import inner_folds
from secim.api.model import FittedModel
from secim.api.scorer import SubsetScorer
from secim.api.selection import Selection
from secim.api.weights import require_weights_used
from secim.arrays import BoolArray, FloatArray, IntArray, ReadOnly, take
from secim.data.constraints import Constraints
from secim.data.kinds import Kind, Task
from secim.data.metadata import Columns, Rows
from secim.data.one_hot import Indicators
from secim.data.positions import positions_of
from secim.errors import SecimError, join_names

if TYPE_CHECKING:
    from secim.api.metric import Metric
    from secim.api.scorer import Checkpoint

_PRECHECK_ROWS = 16


@dataclass
class Usage:
    """Whether a selector has read the validation rows and the study's model, and met a budget."""

    validation_rows: bool = False
    model: bool = False
    out_of_budget: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainingData(ReadOnly):
    """The training rows of one split, read-only. The test rows are nowhere in it."""

    X: FloatArray
    """Shape (rows, columns), in C or Fortran order: imputed, unscaled, one column for each source
    column. A categorical one holds the codes 0, 1, … in order of first appearance."""
    missing: BoolArray | None = None
    """Which cells of `X` were missing before they were filled. It may be None if none was."""
    row_info: Rows
    column_info: Columns
    _model: Model
    metric: Metric
    seed: int = 0
    inner_folds: int = 5
    validation: TrainingData | None = None
    """Rows that the split set aside for scoring subsets. A level that only they have is -1."""
    checkpoint: Checkpoint | None = None
    """Where scorers save their work, so that a killed search can resume."""
    usage: Usage = field(default_factory=Usage, repr=False)

    @property
    def model(self) -> Model:
        """The study's model. A selection that never asks for it holds for any other model too."""
        self.usage.model = True
        return self._model

    @property
    def y(self) -> NDArray[Any]:
        """Class positions (int64), or the target's values (float64)."""
        return self.row_info.y

    @property
    def weights(self) -> FloatArray | None:
        """How much each row counts; None if all count alike."""
        return self.row_info.weights

    @property
    def class_sizes(self) -> NDArray[Any]:
        """The number of rows of each class, or their weight."""
        return np.bincount(self.y, self.weights, self.n_classes)

    @property
    def task(self) -> Task:
        """What the target holds."""
        return self.row_info.target.task

    @property
    def classes(self) -> tuple[str, ...]:
        """The user's label for each class of the table, whether or not it is in these rows."""
        return self.row_info.target.classes

    @property
    def n_classes(self) -> int:
        """How many `classes` there are; 0 for regression."""
        return len(self.classes)

    @property
    def columns(self) -> tuple[str, ...]:
        """The name of each column."""
        return self.column_info.names

    @property
    def kinds(self) -> tuple[Kind, ...]:
        """What each column holds."""
        return self.column_info.kinds

    @property
    def levels(self) -> IntArray:
        """How many codes each categorical column has; 0 for the other columns."""
        return self.column_info.levels

    @property
    def categorical(self) -> BoolArray:
        """Which columns hold codes."""
        return self.levels > 0

    @cached_property
    def constraints(self) -> Constraints:
        """The kept columns, families and costs. `select` holds every selection to them."""
        return self.column_info.constraints or Constraints.none(len(self.columns))

    @cached_property
    def partly_missing(self) -> BoolArray:
        """Which columns of numbers are missing in some of these rows, but not in all."""
        if self.missing is None:
            return np.zeros(len(self.columns), dtype=np.bool_)
        return np.asarray(self.missing.any(axis=0) & ~self.missing.all(axis=0) & ~self.categorical)

    @cached_property
    def constant(self) -> BoolArray:
        """Which columns have one value in all these rows, or are missing in all."""
        constant = np.asarray((self.X[:_PRECHECK_ROWS] == self.X[0]).all(axis=0))
        for position in np.flatnonzero(constant):
            constant[position] = (self.X[:, position] == self.X[0, position]).all()
        return np.asarray(constant & ~self.partly_missing)

    def rng(self) -> np.random.Generator:
        """A new generator, which gives the same numbers whenever this job runs."""
        return np.random.default_rng(self.seed)

    def positions(self, columns: Sequence[str]) -> tuple[int, ...]:
        """The positions of some columns, by name."""
        return positions_of(columns, self.columns)

    def names(self, subset: Sequence[int]) -> tuple[str, ...]:
        """The names of some columns, by position."""
        return tuple(self.columns[position] for position in subset)

    def keep(self, subset: Sequence[int]) -> TrainingData:
        """The same rows with the columns at these positions, in this order."""
        positions = np.array(subset, dtype=np.int64)
        return replace(
            self,
            X=self.X.T[positions].T,
            missing=None if self.missing is None else self.missing[:, positions],
            column_info=self.column_info.take(subset),
            validation=self.validation and self.validation.keep(subset),
        )

    def take(self, rows: IntArray) -> TrainingData:
        """The same columns with the rows at these positions, such as a subsample."""
        return replace(
            self,
            X=take(self.X, rows),
            missing=None if self.missing is None else self.missing[rows],
            row_info=self.row_info.take(rows),
            validation=None,
        )

    def with_weights(self, weights: FloatArray | None) -> TrainingData:
        """The same rows with other weights."""
        return replace(self, row_info=replace(self.row_info, weights=weights))

    def repeated(self) -> TrainingData:
        """Each row as many times as its whole-number weight says. The repeats are copies."""
        if self.weights is None:
            return self
        rows = np.repeat(np.arange(len(self.y)), self.weights.astype(np.int64))
        data = self.take(rows)
        copies = rows if data.row_info.copies is None else data.row_info.copies
        row_info = replace(data.row_info, weights=None, copies=copies)
        return replace(data, row_info=row_info, validation=self.validation)

    def sample(self, n_rows: int) -> TrainingData:
        """About this many random rows, or all if there are no more. A rare class keeps its rows.

        The validation rows are sampled likewise.
        """
        if len(self.y) <= n_rows:
            return self
        sample = self.take(self.row_info.sample(n_rows, self.seed))
        return replace(sample, validation=self.validation and self.validation.sample(n_rows))

    @cached_property
    def indicators(self) -> Indicators:
        """How `as_numbers` expands the columns, and how to fold scores back onto them."""
        return Indicators.fit(self.X, self.levels, self.partly_missing)

    def indicators_for(self, model: Model) -> Indicators:
        """How the columns expand into the form that a model needs."""
        levels, gaps = self.levels * model.needs_numbers, self.partly_missing
        if model.handles_missing:
            # A model that has seen no NaN in a column cannot know what one means there.
            as_nan = gaps if gaps.any() else None
            return Indicators.fit(self.X, levels, np.zeros_like(gaps), as_nan)
        return Indicators.fit(self.X, levels, gaps)

    def as_numbers(self) -> TrainingData:
        """The same rows with 0/1 indicators for each level, and for each column's missing cells."""
        return self.expanded(self.indicators)

    def expanded(self, indicators: Indicators) -> TrainingData:
        """The same rows with these indicators."""
        if indicators.changes_nothing:
            return self
        return replace(
            self,
            X=indicators.expand(self.X, self.missing),
            missing=None,
            column_info=indicators.expand_columns(self.column_info),
            validation=self.validation and self.validation.expanded(indicators),
        )

    def folds(self) -> list[Fold]:
        """The validation rows as one fold, or inner folds that respect groups, copies and time."""
        if self.validation is None:
            return self._inner_folds(pooling=False).folds
        self.usage.validation_rows = True
        return [Fold(self, np.arange(len(self.y)), np.arange(len(self.validation.y)))]

    def cross_validation(self) -> CrossValidation:
        """`folds`, or leave-one-out if `inner_folds` asks for it, and how to score on them."""
        if self.validation is not None:
            return CrossValidation(self.folds(), pooled=False)
        return self._inner_folds(pooling=True)

    def fit(self, model: Model | None = None) -> FittedModel:
        """Fit a model, by default the study's, on these columns in the form that it needs."""
        return FittedModel.of(model or self.model, self)

    def scorer(
        self, model: Model | None = None, budget: int | None = None, max_cost: float | None = None
    ) -> SubsetScorer:
        """A scorer of column subsets on `folds`, which tries at most `budget` of them."""
        return SubsetScorer(self, model or self.model, budget, max_cost)

    def select(self, selector: Selector) -> Selection:
        """Run a selector on these rows, check its answer and hold that to the constraints."""
        selector.check_width(len(self.constraints.heads), len(self.constraints.kept_heads))
        require_weights_used(selector, self.weights, len(self.columns))
        given = self.repeated() if selector.takes_weights == "counts" else self
        given = given.with_missing_marked() if isinstance(selector, Filter) else given
        selection = selector.select(given) if self.columns else Selection(())
        if not isinstance(selection, Selection):
            raise SecimError(
                f"{selector.name} returned {type(selection).__name__}, not a Selection"
            )
        if unknown := sorted(set(selection.columns).difference(self.columns), key=str):
            raise SecimError(
                f"{selector.name} chose unknown columns: {join_names(map(repr, unknown))}"
            )
        if len(set(selection.columns)) < len(selection.columns):
            raise SecimError(f"{selector.name} chose a column twice")
        if self.column_info.constraints or selector.max_cost is not None:
            selection = selection.constrained(self, selector)
        if not selection.columns and selection.reason is None:
            constant = self.constant.all()
            selection = selection.if_empty(
                "every column is constant" if constant else f"{selector.name} kept none"
            )
        rows = self.row_info.positions
        if self.validation is not None and self.usage.validation_rows:
            rows = np.union1d(rows, self.validation.row_info.positions)
        return replace(selection, rows=rows)

    def with_missing_marked(self) -> TrainingData:
        """For a filter: each column with missing cells is followed by an indicator of them.

        `Filter.cut` maps each indicator back to its source, which is one of the present columns.
        """
        if self.missing is None and self.column_info.sources is self.columns:
            return self
        # An indicator is of its column's family, so that the two count as one.
        columns = replace(self.column_info, sources=self.columns, constraints=self.constraints)
        data = replace(self, column_info=columns)
        no_levels = np.zeros_like(self.levels)
        return data.expanded(Indicators.fit(self.X, no_levels, self.partly_missing))

    def _inner_folds(self, *, pooling: bool) -> CrossValidation:
        splits = inner_folds(
            self.row_info, self.metric, self.inner_folds, self.seed, pooling=pooling
        )
        folds = [Fold(self, split.train, split.test) for split in splits]
        return CrossValidation(folds, splits[0].pooled)


@dataclass(frozen=True, eq=False)
class Fold:
    """Rows to fit on and rows to score on, within the training data.

    It holds positions only: `train` and `validation` copy the rows each time they are read.
    """

    data: TrainingData
    train_rows: IntArray
    validation_rows: IntArray

    @property
    def train(self) -> TrainingData:
        """The rows to fit on. The user's own folds are spent, so any within these are new."""
        train = self.data.take(self.train_rows)
        if train.row_info.given_parts is None:
            return train
        return replace(train, row_info=replace(train.row_info, given_parts=None))

    @property
    def validation(self) -> TrainingData:
        """The rows to score on."""
        return (self.data.validation or self.data).take(self.validation_rows)

    @property
    def y_true(self) -> NDArray[Any]:
        """The target of the rows to score on."""
        return (self.data.validation or self.data).y[self.validation_rows]

    @property
    def scored_rows(self) -> Rows:
        """All that is known of the rows to score on, for `Metric.scores_on`."""
        return (self.data.validation or self.data).row_info.take(self.validation_rows)

    def keep(self, subset: Sequence[int]) -> Fold:
        """The same fold with the columns at these positions."""
        return replace(self, data=self.data.keep(subset))

    def predict(self, model: Model | None = None) -> FloatArray:
        """Fit a model, by default the study's, and predict the rows to score on."""
        return self.train.fit(model).predict_rows(self.validation)


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """Inner folds, and the way from predictions on each to one score."""

    folds: list[Fold]
    pooled: bool
    """Whether all folds' predictions are scored together, as in leave-one-out."""

    @property
    def rows_at_once(self) -> int:
        """The most rows whose predictions are scored together."""
        return max(map(len, self._scored_rows))

    def scores(self, predictions: Iterable[FloatArray]) -> FloatArray:
        """One score for each set of predictions, in which every row counts by its weight.

        `predictions` has an array for each fold, of shape (sets, rows, classes or 1).
        """
        if self.pooled:
            predictions = [np.concatenate(list(predictions), axis=1)]
        scores = map(self.folds[0].data.metric.scores_on, self._scored_rows, predictions)
        sizes = [rows.total_weight for rows in self._scored_rows]
        return np.asarray(np.average(list(scores), axis=0, weights=sizes))

    @cached_property
    def _scored_rows(self) -> list[Rows]:
        if not self.pooled:
            return [fold.scored_rows for fold in self.folds]
        rows = np.concatenate([fold.validation_rows for fold in self.folds])
        return [self.folds[0].data.row_info.take(rows)]
