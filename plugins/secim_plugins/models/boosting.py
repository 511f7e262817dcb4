"""Gradient-boosted trees, by LightGBM."""

from __future__ import annotations

import math
import shutil
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field, PositiveInt

import secim
from secim_plugins.models.outputs import from_logits
from secim_plugins.models.weighted import WeightedModel

_OPENMP_INSTALLERS = {
    "brew": "brew install libomp",
    "apt-get": "sudo apt-get install libgomp1",
    "dnf": "sudo dnf install libgomp",
    "apk": "apk add libgomp",
    "winget": "winget install Microsoft.VCRedist.2015+.x64",
}
_NEVER = -50.0
"""The logit of a class that has no rows."""


class Boosting(WeightedModel):
    """Gradient-boosted trees, by LightGBM. It takes missing cells and categories as they are.

    The sizes of the trees and of their leaves follow the number of rows, so it learns from fifty
    rows too. A column's importance is its share of the gain of all splits.

    Ke and others, LightGBM: A Highly Efficient Gradient Boosting Decision Tree, NeurIPS 30, 2017.
    """

    name = "boosting"
    needs_numbers = False
    handles_missing = True
    gives_shap_values = True

    trees: PositiveInt = Field(100, description="How many trees to grow, for each class.")
    rate: float = Field(0.08, gt=0, le=1, description="The learning rate.")
    leaves: int | None = Field(
        None,
        ge=2,
        le=131_072,
        description="The most leaves of a tree; left out, a third of the root of the number of "
        "rows, from 8 to 63.",
    )
    min_leaf: PositiveInt | None = Field(
        None, description="The fewest rows of a leaf; left out, a twentieth, from 3 to 20."
    )
    column_share: float = Field(
        1, gt=0, le=1, description="The share of the columns that a node searches."
    )
    bins: int = Field(63, ge=2, le=65_535, description="Numbers are cut into at most this many.")

    def check(self, task: secim.Task, columns: tuple[str, ...]) -> None:
        super().check(task, columns)
        _lightgbm()

    def code_modules(self) -> list[str]:
        return [*super().code_modules(), "lightgbm"]

    def fit(self, data: secim.TrainingData) -> secim.Predictor:
        lightgbm, parameters = _lightgbm(), self._parameters(data)
        if data.n_classes:
            classes, labels = np.unique(data.y, return_inverse=True)
            slope, offsets = 1.0, np.full(data.n_classes, _NEVER)
            offsets[classes] = 0
            outputs = classes[1:] if len(classes) == 2 else classes
            objective = "multiclass" if len(outputs) > 1 else "binary"
        else:
            # LightGBM holds the target in single precision.
            scaler, (labels,) = secim.Scaler.fit_transform(data.y[:, np.newaxis])
            slope, offsets, outputs = scaler.deviations[0], scaler.means, np.zeros(1, np.int64)
            objective = "regression"
        parameters |= {"objective": objective, "num_class": len(outputs)}
        categorical = np.flatnonzero(data.categorical).tolist()
        if (weights := self.balanced(data).weights) is not None:
            weights = weights / weights.mean()  # LightGBM's least weight of a leaf is fixed.
        rows = lightgbm.Dataset(
            data.X, labels, weight=weights, categorical_feature=categorical, params=parameters
        )
        # `lightgbm.train` would write the model as text and read it back.
        booster = lightgbm.Booster(parameters, rows)
        for _ in range(self.trees):
            booster.update()
        return _BoostedTrees(booster.free_dataset(), outputs, slope, offsets)

    def _parameters(self, data: secim.TrainingData) -> dict[str, Any]:
        n_rows = len(data.y)
        min_leaf = self.min_leaf or min(max(n_rows // 20, 3), 20)
        return {
            "learning_rate": self.rate,
            "num_leaves": self.leaves or min(max(math.isqrt(n_rows) // 3, 8), 63),
            "min_data_in_leaf": min_leaf,
            "min_data_per_group": min_leaf,
            "feature_fraction_bynode": self.column_share,
            "max_bin": self.bins,
            "min_data_in_bin": 1,
            "feature_pre_filter": False,
            "seed": data.seed % 2**31,
            "num_threads": 1,
            "force_col_wise": True,
            "deterministic": True,
            "verbosity": -1,
        }


@dataclass(frozen=True, eq=False)
class _BoostedTrees(secim.Predictor):
    booster: Any
    outputs: secim.IntArray
    """The classes that have trees: those with rows, but of two only the second."""
    slope: float
    offsets: secim.FloatArray
    has_own_labels = False

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"booster": self.booster.model_to_string()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, booster=_lightgbm().Booster(model_str=state["booster"]))

    def predict(self, X: secim.FloatArray) -> secim.FloatArray:
        return self.predict_for(X, "probabilities")

    def predict_for(self, X: secim.FloatArray, needs: str) -> secim.FloatArray:
        scores = np.tile(self.offsets, (len(X), 1))
        raw = self.booster.predict(X, raw_score=True, num_threads=1)
        scores[:, self.outputs] += self.slope * raw.reshape(len(X), -1)
        return from_logits(scores, needs) if len(self.offsets) > 1 else scores

    def importances(self) -> secim.FloatArray:
        gains = self.booster.feature_importance("gain")
        return np.asarray(gains / (gains.sum() or 1))

    def shap_values(self, X: secim.FloatArray) -> secim.FloatArray:
        values = self.booster.predict(X, pred_contrib=True, num_threads=1)
        return np.asarray(self.slope * values.reshape(len(X), len(self.outputs), -1)[:, :, :-1])


def _lightgbm() -> Any:
    cause: Exception
    try:
        import lightgbm
    except ImportError as error:
        cause, command = error, f"{sys.executable} -m pip install lightgbm"
    except OSError as error:  # Its wheels need the system's OpenMP library.
        usual = {"darwin": "brew", "win32": "winget"}.get(sys.platform)
        installer = usual or next(filter(shutil.which, ["dnf", "apk"]), "apt-get")
        cause, command = error, _OPENMP_INSTALLERS[installer]
    else:
        return lightgbm
    raise secim.SecimError(
        f"`boosting` and `auto` need LightGBM, which cannot be loaded: {cause}\n"
        f"To mend that, run: {command}"
    )
