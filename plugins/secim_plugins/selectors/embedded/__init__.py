"""Embedded selectors: those that ask a fitted model which columns it used."""

import secim
from secim_plugins.selectors.embedded.boruta import Boruta
from secim_plugins.selectors.embedded.importance import Importance
from secim_plugins.selectors.embedded.lasso import Lasso
from secim_plugins.selectors.embedded.rfe import Rfe
from secim_plugins.selectors.embedded.stability import Stability


@secim.hookimpl
def secim_selectors() -> list[type[secim.Selector]]:
    return secim.Selector.among(globals())
