"""A selection and the model that is fitted on it, as one scikit-learn estimator."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from secim.api.component import Selector
from secim.api.metric import Metric
from secim.api.registry import Registry, installed
from secim.arrays import FloatArray
from secim.data.frames import dense, is_frame, named_columns
from secim.data.kinds import Task, TaskName
from secim.data.positions import positions_of
from secim.data.table import Features
from secim.errors import InputError, SecimError
from secim.fitting.final_model import FinalModel, Origin
from secim.fitting.model_file import load_model, save_model
from secim.sklearn.base import SelectingEstimator


class _Estimator(SelectingEstimator):
    _task: ClassVar[TaskName]

    def fit(
        self, X: Any, y: Any, groups: Any = None, times: Any = None, sample_weight: Any = None
    ) -> Self:
        """Select on these rows, and fit the model on the chosen columns."""
        study = self._select(X, y, self._task, groups=groups, times=times, weights=sample_weight)
        origin = Origin(self._inputs, hasattr(self, "feature_names_in_"), {}, {}, None)
        return self._holding(FinalModel.of(study, self.selection_.columns, self.seed), origin)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted model to one file, which `secim.load` and ``secim predict`` open."""
        check_is_fitted(self)
        cv = int(self.cv) if isinstance(self.cv, Integral) else None
        parameters = self.get_params(deep=False) | {"cv": cv}
        save_model(self._final, replace(self._origin, parameters=parameters), Path(path))

    def _holding(self, final: FinalModel, origin: Origin) -> Self:
        self._final, self._origin, self._inputs = final, origin, origin.inputs
        self.columns_, self.model_name_ = final.encoder.names, final.name
        self.honest_score_, self.versions_ = origin.honest_score, final.versions
        self.n_features_in_ = len(origin.inputs)
        if origin.has_names:
            self.feature_names_in_ = np.array(origin.inputs, dtype=object)
        if final.target.classes:
            self.classes_ = np.sort(final.labels)
        return self

    def _makes_folds(self, selector: Selector | None) -> bool:
        return True  # The model may be tuned or chosen.

    def _features(self, X: Any) -> Features:
        """A frame's columns are found by name, and a matrix's by position."""
        check_is_fitted(self)
        if not (self._origin.has_names and (is_frame(X) or isinstance(X, dict))):
            X, inputs = self._validated(X, reset=False), self._origin.inputs
            positions = list(positions_of(self.columns_ or inputs[:1], inputs))
            cells = named_columns(
                X.iloc[:, positions] if hasattr(X, "iloc") else dense(X[:, positions])
            )
            X = dict(zip((inputs[each] for each in positions), cells.values(), strict=True))
        return self._final.features_of(X)


class Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Select columns, and predict classes from them. It has the parameters of `secim.Select`.

    `secim.load` and `Result.fit` give one that is fitted. Of a frame it needs only `columns_`, in
    any order. With ``selector=None`` it keeps every column.

    Attributes:
        classes_: Your own labels, sorted.
        columns_: The chosen columns, best first.
        model_name_: The model that was fitted, with the options that tuning chose.
        honest_score_: The run's `metric`, `test` score and `interval`; None after `fit`.
        versions_: Those of the packages that it was fitted with.

    >>> model = Classifier("f-test", k=1).fit([[0, 1], [1, 0], [0, 8], [1, 9]], list("aabb"))
    >>> model.columns_, model.predict([[0, 7]]).tolist()
    (('x1',), ['b'])
    """

    _task = "classification"

    def fit(
        self, X: Any, y: Any, groups: Any = None, times: Any = None, sample_weight: Any = None
    ) -> Self:
        """Select on these rows, and fit the model on the chosen columns."""
        if getattr(getattr(y, "dtype", None), "kind", None) == "f":
            check_classification_targets(np.nan_to_num(np.ravel(y)))
        try:
            return super().fit(X, y, groups, times, sample_weight)
        except InputError as error:
            if Task.MULTICLASS.described not in str(error):
                raise
            raise InputError(f"Only binary classification is supported. {error}") from None

    def predict(self, X: Any) -> NDArray[Any]:
        """The label of each row."""
        features = self._features(X)
        return np.asarray(self._final.labels[self._final.classes(features)])

    def _gives_probabilities(self) -> bool:
        if hasattr(self, "_final"):
            return self._final.gives_probabilities
        with suppress(SecimError):
            return (model := self._model()) is None or model.gives_probabilities
        return True

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> FloatArray:
        """The probability of each of `classes_`, for each row."""
        features = self._features(X)
        return self._final.predict_for(features, "probabilities")[:, self._final.labels.argsort()]

    @available_if(lambda self: not self._gives_probabilities())  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> FloatArray:
        """For a model with no probabilities: each class's score, or of two the second's lead."""
        features = self._features(X)
        order = self._final.labels.argsort()
        if len(order) != 2:
            return self._final.predict_for(features, "labels")[:, order]
        return np.diff(self._final.predict_for(features, "ranks")[:, order])[:, 0]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        with suppress(SecimError):
            parts = self._selector(None), self._model(), self.metric and Metric.named(self.metric)
            tags.classifier_tags.multi_class = all(
                Task.MULTICLASS in each.tasks for each in parts if each
            )
        return tags


class Regressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """Select columns, and predict a number from them. It is otherwise like `secim.Classifier`."""

    _task = "regression"

    def predict(self, X: Any) -> FloatArray:
        """The value of each row, in the target's own units."""
        features = self._features(X)
        return self._final.values(features)


def as_estimator(final: FinalModel, origin: Origin) -> Classifier | Regressor:
    """A fitted estimator that predicts with a final model."""
    estimator = Classifier if final.target.classes else Regressor
    return estimator(**origin.parameters)._holding(final, origin)


def load(
    path: str | PathLike[str], *, plugins: Iterable[str | Path] = (), trusted: Iterable[str] = ()
) -> Classifier | Regressor:
    """Open a saved model. No code in the file is run.

    Args:
        path: What ``secim fit``, or the method `save`, has written.
        plugins: The Python file of its model, if that is not installed.
        trusted: Dotted names of your own classes and functions that its estimator may use.
    """
    registry = Registry(plugins) if plugins else installed()
    return as_estimator(*load_model(Path(path), registry, list(trusted)))
