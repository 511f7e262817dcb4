"""Selectors made of other selectors, and the one that selects by hand."""

import secim
from secim_plugins.selectors.hybrids.composite import BestOf, Chain, Vote
from secim_plugins.selectors.hybrids.fixed import Fixed


@secim.hookimpl
def secim_selectors() -> list[type[secim.Selector]]:
    return secim.Selector.among(globals())
