"""Filters: selectors that rank columns without fitting a model."""

import secim
from secim_plugins.selectors.filters.gini_gain import GiniGain
from secim_plugins.selectors.filters.jmi import Jmi
from secim_plugins.selectors.filters.mean_gap import MeanGap
from secim_plugins.selectors.filters.mrmr import Mrmr
from secim_plugins.selectors.filters.mutual_info import MutualInfo
from secim_plugins.selectors.filters.relieff import ReliefF
from secim_plugins.selectors.filters.significance import (
    Chi2,
    Correlation,
    FTest,
    MannWhitney,
    TTest,
)
from secim_plugins.selectors.filters.uncertainty import Cfs, Fcbf
from secim_plugins.selectors.filters.variance import Variance


@secim.hookimpl
def secim_selectors() -> list[type[secim.Selector]]:
    return secim.Selector.among(globals())
