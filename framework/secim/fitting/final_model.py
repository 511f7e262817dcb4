"""The model that users take away: chosen columns, their encoder and a predictor."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from secim.api.metric import Needs
from secim.api.model import Predictor
from secim.api.versions import library_versions, plugin_versions
from secim.arrays import FloatArray, IntArray
from secim.data.encoder import Encoder
from secim.data.metadata import Target
from secim.data.new_rows import features_for
from secim.data.one_hot import Indicators
from secim.data.table import Features
from secim.fitting.study import Study

_CELLS_PER_BATCH, _MIN_BATCH = 1 << 18, 4096


class HonestScore(BaseModel):
    """What the procedure that made a model scored, on rows that it never saw."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    selector: str
    metric: str
    test: float
    interval: tuple[float, float]
    design: str
    cohort: float | None = None


@dataclass(frozen=True)
class Origin:
    """How a model came to be. It plays no part in its predictions."""

    inputs: tuple[str, ...]
    """The name of each column of a matrix that it is given."""
    has_names: bool
    """Whether those are the user's own names, by which the columns of a frame are found."""
    parameters: dict[str, Any]
    """Those of the scikit-learn estimator that selects among the same columns, and fits."""
    reading: dict[str, Any]
    """The `path` of its table, with the reader and its options; empty for a frame."""
    honest_score: HonestScore | None


@dataclass(frozen=True, eq=False)
class FinalModel:
    """Predicts for raw rows."""

    encoder: Encoder
    indicators: Indicators
    predictor: Predictor
    target: Target
    """Its classes and its transform, with no rows."""
    name: str
    """That of the model which was fitted, after any choice or tuning."""
    gives_probabilities: bool
    versions: dict[str, str]

    @classmethod
    def of(cls, study: Study, columns: Sequence[str], seed: int) -> FinalModel:
        """Fit the study's model on some columns of all its rows."""
        rows = study.rows
        encoder = Encoder.fit(
            study.table.features, rows.positions, columns, rows.weights, for_new_rows=True
        )
        fitted = study.encoded(encoder, seed, rows.positions).fit()
        return cls(
            encoder,
            fitted.indicators,
            fitted.predictor,
            rows.target.take(rows.positions[:0]),
            study.model.name_of(fitted.model),
            fitted.model.gives_probabilities and bool(rows.n_classes),
            library_versions() | plugin_versions([fitted.model]),
        )

    @property
    def labels(self) -> NDArray[Any]:
        """The user's own label for each class."""
        return np.array(self.target.labels)

    def features_of(self, table: Any) -> Features:
        """The chosen columns of a frame, a dict or a matrix."""
        return features_for(self.encoder, table)

    def predict_for(self, features: Features, needs: Needs) -> FloatArray:
        """As `Predictor.predict_for`. A transformed target is not yet restored."""
        n_rows = len(features.values)
        predictions = np.empty((n_rows, len(self.target.classes) or 1))
        step = max(_CELLS_PER_BATCH // max(len(self.indicators.sources), 1), _MIN_BATCH)
        for start in range(0, n_rows, step):
            rows = np.arange(start, min(start + step, n_rows))
            X = self.indicators.expand(*self.encoder.transform(features, rows))
            predictions[start : start + step] = self.predictor.predict_for(X, needs)
        return predictions

    def values(self, features: Features) -> FloatArray:
        """The predictions of a regression, in the target's own units."""
        return self.target.restored(self.predict_for(features, "values")[:, 0])

    def classes(self, features: Features, probabilities: FloatArray | None = None) -> IntArray:
        """Each row's class, by position. Any `probabilities` at hand may spare a second pass."""
        if probabilities is None or self.predictor.has_own_labels:
            return np.asarray(self.predict_for(features, "labels").argmax(axis=1))
        return np.asarray(probabilities.argmax(axis=1))

    def predictions(self, table: Any) -> pl.DataFrame:
        """The column ``prediction``; and if there are any, ``probability_LABEL`` for each class."""
        features = self.features_of(table)
        if not self.target.classes:
            return pl.DataFrame({"prediction": self.values(features)})
        probabilities = (
            self.predict_for(features, "probabilities") if self.gives_probabilities else None
        )
        columns = [
            pl.Series("prediction", self.labels).gather(self.classes(features, probabilities))
        ]
        if probabilities is not None:
            names = [f"probability_{label}" for label in self.target.classes]
            columns += [
                pl.Series(names[each], probabilities[:, each]) for each in self.labels.argsort()
            ]
        return pl.DataFrame(columns)
