"""Selectors made of other selectors, and the one that selects by hand."""

import secim
from secim_plugins.selectors.hybrids.best_of import BestOf
from secim_plugins.selectors.hybrids.chain import Chain
from secim_plugins.selectors.hybrids.fixed import Fixed
from secim_plugins.selectors.hybrids.vote import Vote


@secim.hookimpl
def secim_selectors() -> list[type[secim.Selector]]:
    return secim.Selector.among(globals())
