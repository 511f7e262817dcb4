"""Embedded selectors: those that ask a fitted model which columns it used."""

import secim

from .boruta import Boruta
from .importance import Importance
from .lasso import Lasso
from .rfe import Rfe
from .stability import Stability


@secim.hookimpl
def secim_selectors() -> list[type[secim.Selector]]:
    return secim.Selector.among(globals())
