"""Filters: selectors that rank columns without fitting a model."""

import secim
from secim_plugins.selectors.filters.cfs import Cfs
from secim_plugins.selectors.filters.chi2 import Chi2
from secim_plugins.selectors.filters.correlation import Correlation
from secim_plugins.selectors.filters.f_test import FTest
from secim_plugins.selectors.filters.fcbf import Fcbf
from secim_plugins.selectors.filters.gini_gain import GiniGain
from secim_plugins.selectors.filters.jmi import Jmi
from secim_plugins.selectors.filters.mann_whitney import MannWhitney
from secim_plugins.selectors.filters.mean_gap import MeanGap
from secim_plugins.selectors.filters.mrmr import Mrmr
from secim_plugins.selectors.filters.mutual_info import MutualInfo
from secim_plugins.selectors.filters.relieff import ReliefF
from secim_plugins.selectors.filters.t_test import TTest
from secim_plugins.selectors.filters.variance import Variance


@secim.hookimpl
def secim_selectors() -> list[type[secim.Selector]]:
    return secim.Selector.among(globals())
