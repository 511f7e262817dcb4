"""Any scikit-learn selector as a selector."""

import numpy as np

import secim
from secim_plugins.sklearn_adapters.estimators import NamesEstimator


class SklearnSelector(NamesEstimator, secim.Selector):
    """Any installed selector that follows scikit-learn's conventions, such as SelectKBest or RFE.

    It gets indicators for a categorical column, which is kept if any of them is. Give `score_func`
    as the name of a function of sklearn.feature_selection; by default it is the F test that suits
    the target.
    """

    name = "sklearn"
    method = "get_support"

    def select(self, data: secim.TrainingData) -> secim.Selection:
        selector, _ = self.fitted(data.as_numbers())
        kept = np.flatnonzero(data.indicators.fold_back(selector.get_support()))
        names = data.names(kept.tolist())
        if getattr(selector, "scores_", None) is None:
            return secim.Selection(names)
        scores = data.indicators.fold_back(selector.scores_, np.fmax)
        return secim.Selection.top(None, names, scores[kept])
