"""The rows that a selector or a model may learn from."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from secim.api import splitting
from secim.api.fitting import fit_model
from secim.api.scorer import SubsetScorer
from secim.api.selection import Selection
from secim.arrays import BoolArray, FloatArray, IntArray
from secim.data.encoder import take
from secim.data.kinds import Kind, Task
from secim.data.one_hot import Indicators
from secim.data.positions import positions_of
from secim.errors import SecimError, join_names

if TYPE_CHECKING:
    from secim.api.checkpoint import Checkpoint
    from secim.api.component import Model, Selector
    from secim.api.metric import Metric
    from secim.api.model import Predictor

_ROWS_GLANCED_AT = 16


@dataclass
class _Flag:
    """Shared by training data and all that is derived from it: were the validation rows used?"""

    raised: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainingData:
    """The training rows of one split, read-only. The test rows are nowhere in it."""

    X: FloatArray
    """Shape (rows, columns), in C or Fortran order: imputed, unscaled, one column for each source
    column. A categorical one holds the codes 0, 1, … in order of first appearance."""
    y: NDArray[Any]
    """Class positions (int64), or the target's values (float64)."""
    columns: tuple[str, ...]
    kinds: tuple[Kind, ...]
    levels: IntArray
    """How many codes each categorical column has; 0 for the other columns."""
    n_classes: int
    """How many classes the table has, whether or not each is in these rows; 0 for regression."""
    classes: tuple[str, ...] = ()
    """The user's label for each class position."""
    rows: IntArray
    """Each row's position in the table."""
    model: Model
    """The study's model."""
    metric: Metric
    seed: int = 0
    inner_folds: int = 5
    groups: IntArray | None = None
    times: FloatArray | None = None
    copies: IntArray | None = None
    """Rows with the same number here are copies of each other. None if the table has none."""
    validation: TrainingData | None = None
    """Rows that the split set aside for scoring subsets. A level that only they have is -1."""
    checkpoint: Checkpoint | None = None
    """Where scorers save their work, so that a killed search can resume."""
    _validated: _Flag = field(default_factory=_Flag, repr=False)

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                view = value.view()
                view.flags.writeable = False
                object.__setattr__(self, name, view)

    @property
    def task(self) -> Task:
        """What the target holds."""
        return Task.with_classes(self.n_classes)

    @property
    def categorical(self) -> BoolArray:
        """Which columns hold codes."""
        return self.levels > 0

    @cached_property
    def constant(self) -> BoolArray:
        """Which columns have one value in all these rows."""
        constant = np.asarray((self.X[:_ROWS_GLANCED_AT] == self.X[0]).all(axis=0))
        for position in np.flatnonzero(constant):
            constant[position] = (self.X[:, position] == self.X[0, position]).all()
        return constant

    @property
    def units(self) -> IntArray:
        """Rows with the same number here, counted from 0, must stay on one side of any split."""
        return splitting.units_of(self)

    def rng(self) -> np.random.Generator:
        """A new generator, which gives the same numbers whenever this task runs."""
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
            columns=self.names(subset),
            kinds=tuple(self.kinds[position] for position in subset),
            levels=self.levels[positions],
            validation=self.validation and self.validation.keep(subset),
        )

    def take(self, rows: IntArray) -> TrainingData:
        """The same columns with the rows at these positions, such as a subsample."""
        return replace(
            self,
            X=take(self.X, rows),
            y=self.y[rows],
            rows=self.rows[rows],
            groups=None if self.groups is None else self.groups[rows],
            times=None if self.times is None else self.times[rows],
            copies=None if self.copies is None else self.copies[rows],
            validation=None,
        )

    @cached_property
    def indicators(self) -> Indicators:
        """How `as_numbers` expands the columns, and how to fold scores back onto them."""
        return Indicators.learn(self.X, self.levels)

    def as_numbers(self) -> TrainingData:
        """The same rows with 0/1 indicators in place of each categorical column."""
        return self._expanded(self.indicators) if self.levels.any() else self

    def folds(self) -> list[Fold]:
        """The validation rows as one fold, or inner folds that respect groups, copies and time."""
        if self.validation is None:
            splits = splitting.folds(self, self.inner_folds, 1, self.seed, inner=True)
            return [Fold(self, split.train, split.test) for split in splits]
        self._validated.raised = True
        return [Fold(self, np.arange(len(self.y)), np.arange(len(self.validation.y)))]

    def cross_validation(self) -> CrossValidation:
        """`folds`, or leave-one-out if `inner_folds` asks for it, and how to score on them."""
        if self.validation is not None:
            return CrossValidation(self.folds(), pooled=False)
        splits = splitting.cross_validation(self, self.inner_folds, 1, self.seed, inner=True)
        folds = [Fold(self, split.train, split.test) for split in splits]
        return CrossValidation(folds, splits[0].pooled)

    def fit(self, model: Model | None = None) -> Predictor:
        """Fit a model, by default the study's. Its predictor speaks of these source columns."""
        return fit_model(model or self.model, self)

    def scorer(self, model: Model | None = None, budget: int | None = None) -> SubsetScorer:
        """A scorer of column subsets on `folds`, which tries at most `budget` of them."""
        return SubsetScorer(self, model or self.model, budget)

    def select(self, selector: Selector) -> Selection:
        """Run a selector on these rows, check its answer and record what it learned from."""
        selector.check_width(len(self.columns))
        selection = selector.select(self) if self.columns else Selection(())
        if not isinstance(selection, Selection):
            raise SecimError(
                f"{selector.name} returned {type(selection).__name__}, not a Selection"
            )
        if strangers := sorted(set(selection.columns).difference(self.columns), key=str):
            raise SecimError(
                f"{selector.name} chose unknown columns: {join_names(map(repr, strangers))}"
            )
        if len(set(selection.columns)) < len(selection.columns):
            raise SecimError(f"{selector.name} chose a column twice")
        if not selection.columns and selection.reason is None:
            constant = self.constant.all()
            selection = selection.if_empty(
                "every column is constant" if constant else f"{selector.name} kept none"
            )
        if self.validation is not None and self._validated.raised:
            return replace(selection, rows=np.union1d(self.rows, self.validation.rows))
        return replace(selection, rows=self.rows)

    def _expanded(self, indicators: Indicators) -> TrainingData:
        sources = zip(self.names(indicators.sources.tolist()), indicators.codes, strict=True)
        columns = tuple(name if code < 0 else f"{name}={code}" for name, code in sources)
        return replace(
            self,
            X=indicators.expand(self.X),
            columns=columns,
            kinds=(Kind.NUMERIC,) * len(columns),
            levels=np.zeros(len(columns), dtype=np.int64),
            validation=self.validation and self.validation._expanded(indicators),
        )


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
        """The rows to fit on."""
        return self.data.take(self.train_rows)

    @property
    def validation(self) -> TrainingData:
        """The rows to score on."""
        return (self.data.validation or self.data).take(self.validation_rows)

    @property
    def y_true(self) -> NDArray[Any]:
        """The target of the rows to score on."""
        return (self.data.validation or self.data).y[self.validation_rows]

    def keep(self, subset: Sequence[int]) -> Fold:
        """The same fold with the columns at these positions."""
        return replace(self, data=self.data.keep(subset))


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """Inner folds, and the way from predictions on each to one score."""

    folds: list[Fold]
    pooled: bool
    """Whether all folds' predictions are scored together, as in leave-one-out."""

    @property
    def rows_at_once(self) -> int:
        """The most rows whose predictions are scored together."""
        return max(map(len, self._y_true))

    def scores(self, predictions: Iterable[FloatArray]) -> FloatArray:
        """One score for each set of predictions, in which every row counts equally.

        `predictions` has an array for each fold, of shape (sets, rows, classes or 1).
        """
        if self.pooled:
            predictions = [np.concatenate(list(predictions), axis=1)]
        scores = map(self.folds[0].data.metric.scores, self._y_true, predictions)
        return np.asarray(np.average(list(scores), axis=0, weights=list(map(len, self._y_true))))

    @cached_property
    def _y_true(self) -> list[NDArray[Any]]:
        truths = [fold.y_true for fold in self.folds]
        return [np.concatenate(truths)] if self.pooled else truths
