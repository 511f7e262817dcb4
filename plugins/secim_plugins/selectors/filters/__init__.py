"""Filters: selectors that rank columns without fitting a model."""

import secim


@secim.hookimpl
def secim_selectors() -> list[type[secim.Selector]]:
    return secim.Selector.among(globals())
