"""The ways to set test rows aside."""

import secim
from secim_plugins.splits.by_column import ByColumn, ColumnFolds
from secim_plugins.splits.resampling import Holdout, KFold, LeaveOneOut


@secim.hookimpl
def secim_splits() -> list[type[secim.Splitter]]:
    return secim.Splitter.among(globals())
