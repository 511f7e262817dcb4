"""Filters: selectors that rank columns without fitting a model."""

import secim

from .cfs import Cfs
from .chi2 import Chi2
from .correlation import Correlation
from .f_test import FTest
from .fcbf import Fcbf
from .gini_gain import GiniGain
from .jmi import Jmi
from .mann_whitney import MannWhitney
from .mean_gap import MeanGap
from .mrmr import Mrmr
from .mutual_info import MutualInfo
from .relieff import ReliefF
from .t_test import TTest
from .variance import Variance


@secim.hookimpl
def secim_selectors() -> list[type[secim.Selector]]:
    return secim.Selector.among(globals())
