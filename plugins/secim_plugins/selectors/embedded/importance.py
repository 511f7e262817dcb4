"""How much a model relies on each column: by its own account, by permutation or by SHAP."""

from __future__ import annotations

from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt

import secim

_ROUNDING = 1e-12
_MAX_BY_DEFAULT = 20
_SHAP_ROWS = 2000


class ImportanceSelector(secim.Selector):
    """A selector that ranks columns by their importance to a model."""

    takes_weights = True

    model: secim.Model | None = Field(None, description="The model to ask; left out, the study's.")
    by: Literal["model", "permutation", "shap"] = Field(
        "model",
        description="`permutation` takes the score lost on held-out inner folds when a column is "
        "shuffled. `shap` takes the mean size of its tree SHAP values, and needs `boosting`, which "
        "is then the default. `model` takes the model's own importances, or permutes if it has "
        "none.",
    )
    repeats: PositiveInt = Field(5, description="Shuffles of each column in each inner fold.")

    def check(self, task: secim.Task, columns: tuple[str, ...]) -> None:
        super().check(task, columns)
        if self.by == "shap":
            (model := self.model or secim.Model.named("boosting")).check(task, columns)
            if not model.gives_shap_values:
                raise secim.InputError(f"by: {model.name!r} gives no SHAP values. Use boosting")

    def asked(self, data: secim.TrainingData) -> secim.Model:
        """The model whose importances count."""
        return self.model or (secim.Model.named("boosting") if self.by == "shap" else data.model)

    def importances(
        self, data: secim.TrainingData, model: secim.Model, fitted: secim.FittedModel | None = None
    ) -> secim.FloatArray:
        """One for each column. By permutation, a column that misleads has a negative one.

        `fitted` is the model fitted on `data`, if the caller has it already.
        """
        if self.by == "model" and (own := (fitted or data.fit(model)).importances()) is not None:
            return own
        if self.by == "shap":
            rows = data.sample(_SHAP_ROWS)
            values = (fitted or data.fit(model)).shap_values(rows.X, rows.missing)
            return np.asarray(np.average(np.abs(values).sum(axis=1), 0, rows.weights))
        data.metric.check(data.task, model)
        rng, folds = data.rng(), data.folds()
        losses = [self._losses(model, fold, rng) for fold in folds]
        sizes = [fold.scored_rows.total_weight for fold in folds]
        return np.asarray(np.average(losses, axis=0, weights=sizes))

    def _losses(
        self, model: secim.Model, fold: secim.Fold, rng: np.random.Generator
    ) -> secim.FloatArray:
        fitted, metric, held_out = fold.train.fit(model), fold.data.metric, fold.validation
        n_rows = len(held_out.y)
        # All columns get the same shuffles, so that luck favours none of them.
        shuffles = np.concatenate([rng.permutation(n_rows) for _ in range(self.repeats)])
        in_order = np.tile(np.arange(n_rows), self.repeats)
        X = held_out.X[in_order]
        missing = None if held_out.missing is None else held_out.missing[in_order]

        def reorder(position: int, rows: secim.IntArray) -> None:
            X[:, position] = held_out.X[rows, position]
            if missing is not None and held_out.missing is not None:
                missing[:, position] = held_out.missing[rows, position]

        def scores() -> secim.FloatArray:
            predictions = fitted.predict_for(X, metric.needs, missing)
            by_repeat = predictions.reshape(self.repeats, n_rows, -1)
            return metric.sign * metric.scores_on(held_out.row_info, by_repeat)

        intact, losses = scores(), np.zeros(X.shape[1])
        for position in np.flatnonzero(~fold.data.constant).tolist():
            reorder(position, shuffles)
            losses[position] = (intact - scores()).mean()
            reorder(position, in_order)
        return losses


class Importance(ImportanceSelector):
    """Keep the columns on which a model relies most.

    A column's score is its share of the total importance. With neither `k` nor `min_share`, it
    keeps the columns that have at least the mean share, up to 20. Ties keep table order.
    """

    name = "importance"

    k: PositiveInt | None = Field(None, description="Keep at most this many columns.")
    min_share: float | None = Field(
        None, ge=0, le=1, description="Keep columns with at least this share of the total."
    )

    def select(self, data: secim.TrainingData) -> secim.Selection:
        importances = self.importances(data, self.asked(data).tuned(data))
        shares = importances / (importances.clip(0).sum() or 1)
        if self.k and self.min_share is None:
            return secim.Selection.ranked(self.k, data, shares)
        least, most = self.min_share, self.k
        if least is None:
            # In a wide table, nearly half of the noise is above the mean.
            least, most = 1 / len(shares), len(data.constraints.kept_heads) + _MAX_BY_DEFAULT
        selection = secim.Selection.ranked(most, data, shares, shares.clip(0) >= least - _ROUNDING)
        return selection.if_empty(
            f"none has {least:.3g} of the importance, and the largest share is {shares.max():.3g}"
        )
