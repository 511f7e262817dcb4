"""Wrappers: searches over the subset scorer."""

import secim


@secim.hookimpl
def secim_selectors() -> list[type[secim.Selector]]:
    return secim.Selector.among(globals())
