"""Wrappers: searches over the subset scorer."""

import secim
from secim_plugins.selectors.wrappers.backward import Backward
from secim_plugins.selectors.wrappers.forward import Forward


@secim.hookimpl
def secim_selectors() -> list[type[secim.Selector]]:
    return secim.Selector.among(globals())
