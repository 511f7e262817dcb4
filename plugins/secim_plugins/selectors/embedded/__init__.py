"""Embedded selectors: those that ask a fitted model which columns it used."""

import secim

from .importance import Importance


@secim.hookimpl
def secim_selectors() -> list[type[secim.Selector]]:
    return secim.Selector.among(globals())
