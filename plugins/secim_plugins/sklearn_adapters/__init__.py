"""Any scikit-learn-compatible estimator, as a model or as a selector."""

import secim
from secim_plugins.sklearn_adapters.components import SklearnModel, SklearnSelector


@secim.hookimpl
def secim_models() -> list[type[secim.Model]]:
    return [SklearnModel]


@secim.hookimpl
def secim_selectors() -> list[type[secim.Selector]]:
    return [SklearnSelector]
