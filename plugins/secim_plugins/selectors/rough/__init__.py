"""Rough-set selectors: those that keep a reduct of the training rows."""

import secim


@secim.hookimpl
def secim_selectors() -> list[type[secim.Selector]]:
    return secim.Selector.among(globals())
