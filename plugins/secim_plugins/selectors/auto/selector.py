"""The selector that finds its own size."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt

import secim
from secim_plugins.selectors.auto.paths import Criterion, LinearPath, Path, TreePath, positive_costs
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
    table it uses 20,000 rows. With `costs`, both eliminations are also run by worth for cost, and
    it seeks the cheapest columns in place of the fewest.
    """

    name = "auto"
    takes_weights = True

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
        names, constraints = data.columns, data.constraints
        n_wanted = secim.Selection.size(self.k, len(constraints.heads))
        data = data.sample(min(_MAX_ROWS, max(_MIN_SAMPLE, _MAX_CELLS // len(names))))
        is_affordable = constraints.costs <= constraints.spare(self.max_cost)
        usable = constraints.kept | (~data.constant & is_affordable)
        chosen = secim.Selection((), ())
        if not data.constant[usable].all():
            among = np.flatnonzero(usable).tolist()
            chosen = self._among(data if usable.all() else data.keep(among))
        if not self.k:
            return chosen
        # Constant columns only make up the number to k.
        order = [*data.positions(chosen.columns), *np.flatnonzero(data.constant)]
        columns = data.names(constraints.first(order, n_wanted))
        scores = dict(zip(chosen.columns, chosen.scores or (), strict=True))
        return replace(
            chosen, columns=columns, scores=tuple(scores.get(each, 0) for each in columns)
        )

    def _among(self, data: secim.TrainingData) -> secim.Selection:
        """Choose among columns that are kept, or that vary and can be paid for."""
        constraints = data.constraints
        n_kept, n_families = len(constraints.kept_heads), len(constraints.heads)
        most = min(max(self.size_limit or n_kept + _MAX_COLUMNS, n_kept), n_families)
        rungs = ladder(min(max(most - n_kept, _MAX_COLUMNS), n_families - n_kept))
        sizes = sorted({n_kept or 1, most, *(min(n_kept + each, n_families) for each in rungs)})
        criterion = Criterion(data, _folds(data), self.max_cost)
        tested = data.select(secim.Selector.named(_F_TEST))
        significant = np.isin(np.arange(len(data.columns)), data.positions(tested.columns))
        rule = SizeRule(criterion, int(significant[constraints.heads].sum()), self.tolerance)
        path, size = rule.choice(_paths(criterion, sizes), most if self.k else n_kept or 1, most)
        heads = np.array(constraints.heads_of(criterion.affordable(path.ranking())))
        # A test of one column cannot vouch for a copy, nor for a higher price.
        significant[_copies(data, heads[:size])] = False
        significant &= constraints.costs <= constraints.costs[heads[:size]].max()
        needed, rest = np.split(heads, [rule.needed(path, size)])
        ranking = np.concatenate([needed, rest[significant[rest]], rest[~significant[rest]]])
        if not self.k:
            size = min(size, len(needed) + int(significant[rest].sum()))
        kept = data.keep(sorted(constraints.first(ranking, size)))
        importances = np.asarray(kept.fit(path.ranker).importances())
        chosen = secim.Selection.ranked(None, kept, importances / (importances.sum() or 1))
        return replace(chosen, ranking=data.names(ranking.tolist()))


def _copies(data: secim.TrainingData, columns: secim.IntArray) -> secim.IntArray:
    """Those of the columns that an earlier one gives exactly, in whatever units."""
    with np.errstate(all="ignore"):
        correlations = np.atleast_2d(np.corrcoef(data.X[:, columns], rowvar=False))
    return columns[np.triu(np.abs(correlations) > 1 - 1e-12, 1).any(axis=0)]


def _paths(criterion: Criterion, sizes: list[int]) -> list[Path]:
    """Both eliminations; and if costs differ, both again by worth for cost."""
    data, costs = criterion.data, positive_costs(criterion.data.constraints)
    model = None if data.model.name == "auto" else data.model.tuned(data)
    paths: list[Path] = []
    for prices in [np.ones(len(costs)), costs][: 2 if np.ptp(costs) else 1]:
        linear = LinearPath(criterion, prices, sizes, model)
        paths += [linear, TreePath(linear, sizes, model)]
    return paths


def _folds(data: secim.TrainingData) -> list[secim.Fold]:
    """The inner folds: fewer of many rows, and dealt twice for few."""
    if effective_rows(data) >= _MANY_ROWS:
        return replace(data, inner_folds=min(data.inner_folds, _FOLDS_OF_MANY_ROWS)).folds()
    rows = data.row_info
    are_fixed = data.validation or rows.times is not None or rows.given_parts is not None
    if len(rows) >= _FEW_ROWS or are_fixed:
        return data.folds()
    return data.folds() + replace(data, seed=(data.seed + 1) % 2**32).folds()
