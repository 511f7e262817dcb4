"""Selectors made of other selectors, and the one that selects by hand."""

import secim


@secim.hookimpl
def secim_selectors() -> list[type[secim.Selector]]:
    return secim.Selector.among(globals())
