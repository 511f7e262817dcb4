"""Filters: selectors that rank columns without fitting a model."""

import secim
from secim_plugins.selectors.filters.gini_gain import GiniGain
from secim_plugins.selectors.filters.information import Jmi, MutualInfo
from secim_plugins.selectors.filters.mrmr import Mrmr
from secim_plugins.selectors.filters.relieff import ReliefF
from secim_plugins.selectors.filters.significance import (
    Chi2,
    Correlation,
    FTest,
    MannWhitney,
    TTest,
)
from secim_plugins.selectors.filters.spread import MeanGap, Variance
from secim_plugins.selectors.filters.uncertainty import Cfs, Fcbf


@secim.hookimpl
def secim_selectors() -> list[type[secim.Selector]]:
    return secim.Selector.among(globals())
