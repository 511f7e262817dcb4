"""Rough-set selectors: those that keep a reduct of the training rows."""

import secim
from secim_plugins.selectors.rough.fuzzy import FuzzyRough
from secim_plugins.selectors.rough.reducts import DynamicReducts, Johnson, QuickReduct, Reducts


@secim.hookimpl
def secim_selectors() -> list[type[secim.Selector]]:
    return secim.Selector.among(globals())
