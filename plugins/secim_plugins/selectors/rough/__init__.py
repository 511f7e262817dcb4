"""Rough-set selectors: those that keep a reduct of the training rows."""

import secim
from secim_plugins.selectors.rough.dynamic import DynamicReducts
from secim_plugins.selectors.rough.greedy import Johnson, QuickReduct
from secim_plugins.selectors.rough.reducts import Reducts


@secim.hookimpl
def secim_selectors() -> list[type[secim.Selector]]:
    return secim.Selector.among(globals())
