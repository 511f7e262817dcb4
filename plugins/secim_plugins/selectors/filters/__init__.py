"""Filters: selectors that rank columns without fitting a model."""

import secim

from .mean_gap import MeanGap


@secim.hookimpl
def secim_selectors() -> list[type[secim.Selector]]:
    return secim.Selector.among(globals())
