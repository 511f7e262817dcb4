"""Neighbours, naive Bayes and the linear models."""

import secim


@secim.hookimpl
def secim_models() -> list[type[secim.Model]]:
    return secim.Model.among(globals())
