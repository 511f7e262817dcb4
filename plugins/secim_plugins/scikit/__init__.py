"""Any scikit-learn-compatible estimator, as a model or as a selector."""

import secim


@secim.hookimpl
def secim_models() -> list[type[secim.Model]]:
    return secim.Model.among(globals())
