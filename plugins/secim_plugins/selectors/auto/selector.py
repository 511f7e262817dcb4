"""The selector that finds its own size."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt

import secim
from secim_plugins.selectors.auto.paths import Criterion, LinearPath, TreePath
from secim_plugins.selectors.auto.size import SizeRule, effective_rows, ladder

_MAX_COLUMNS = 300
_MAX_ROWS, _MAX_CELLS, _MIN_SAMPLE = 20_000, 10_000_000, 3000
_FEW_ROWS, _MANY_ROWS, _FOLDS_OF_MANY_ROWS = 750, 1000, 3
_F_TEST = {"use": "f-test", "fdr": 0.1}


class Auto(secim.Selector):
    """Keep the fewest columns that score nearly as well as any number does.

    Two eliminations rank the columns: one by boosted trees, which see interactions, and one by a
    ridge regression. Both are redone in each inner fold, which gives a score for each size. The
    better path is followed for as long as more columns pay. A column that adds less than the noise
    of those scores must also pass an F test, whose p-values are reported. A column's score is its
    share of the importance among those that are kept.

    Sizes are compared by ROC AUC, or for a numeric target by the study's metric. Under the model
    `auto` each path is scored by its own kind of model, and otherwise by the study's. Of a tall
    table it uses 20,000 rows.
    """

    name = "auto"

    tolerance: NonNegativeFloat | None = Field(
        None,
        description="Keep the fewest columns that lose no more than this to the best size. By "
        "default it is the spec's; without one, twice the columns must gain 1% of the way from the "
        "baseline to the best score.",
    )
    k: PositiveInt | None = Field(None, description="Keep exactly this many columns.")
    max_columns: PositiveInt | None = Field(
        None, description=f"Without k, keep at most this many columns; by default {_MAX_COLUMNS}."
    )

    def check(self, task: secim.Task, columns: tuple[str, ...]) -> None:
        secim.Model.named("boosting").check(task, columns)
        if self.k and self.max_columns:
            raise secim.InputError("give k (exactly) or max_columns (at most), not both")

    def code_modules(self) -> list[str]:
        return [*super().code_modules(), "lightgbm"]

    def column_p_values(self, data: secim.TrainingData) -> dict[str, float]:
        return secim.Selector.named(_F_TEST).column_p_values(data)

    def select(self, data: secim.TrainingData) -> secim.Selection:
        names, n_wanted = data.columns, secim.Selection.size(self.k, len(data.columns))
        data = data.sample(min(_MAX_ROWS, max(_MIN_SAMPLE, _MAX_CELLS // len(names))))
        chosen = secim.Selection((), ())
        if varying := np.flatnonzero(~data.constant).tolist():
            chosen = self._among(data if len(varying) == len(names) else data.keep(varying))
        # Constant columns only make up the number to k.
        constant = data.names(np.flatnonzero(data.constant).tolist())
        padding = constant[: n_wanted - len(chosen.columns)] if self.k else ()
        scores = (*(chosen.scores or ()), *[0.0] * len(padding))
        return replace(chosen, columns=chosen.columns + padding, scores=scores)

    def _among(self, data: secim.TrainingData) -> secim.Selection:
        """Choose among columns that all vary."""
        most = min(self.k or self.max_columns or _MAX_COLUMNS, len(data.columns))
        sizes = sorted({*ladder(min(max(most, _MAX_COLUMNS), len(data.columns))), most})
        criterion = Criterion(data, _folds(data))
        model = None if data.model.name == "auto" else data.model
        linear = LinearPath(criterion, sizes, model)
        tested = data.select(secim.Selector.named(_F_TEST))
        significant = np.isin(np.arange(len(data.columns)), data.positions(tested.columns))
        rule = SizeRule(criterion, int(significant.sum()), self.tolerance)
        path, size = rule.choice(
            linear, TreePath(linear, sizes, model), most if self.k else 1, most
        )
        needed, rest = np.split(path.ranking(), [rule.needed(path, size)])
        ranking = np.concatenate([needed, rest[significant[rest]], rest[~significant[rest]]])
        if not self.k:
            size = min(size, len(needed) + int(significant[rest].sum()))
        kept = data.keep(sorted(ranking[:size].tolist()))
        importances = np.asarray(kept.fit(path.ranker).importances())
        chosen = secim.Selection.ranked(None, kept, importances / (importances.sum() or 1))
        return replace(chosen, ranking=data.names(ranking.tolist()))


def _folds(data: secim.TrainingData) -> list[secim.Fold]:
    """The inner folds: fewer of many rows, and dealt twice for few."""
    if effective_rows(data) >= _MANY_ROWS:
        return replace(data, inner_folds=min(data.inner_folds, _FOLDS_OF_MANY_ROWS)).folds()
    if len(data.y) >= _FEW_ROWS or data.validation or data.row_info.times is not None:
        return data.folds()
    return data.folds() + replace(data, seed=(data.seed + 1) % 2**32).folds()
