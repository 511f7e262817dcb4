"""A table as small whole numbers, for the filters that count."""

from __future__ import annotations

from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

import secim
from secim_plugins.selectors.filters.measures.columns import blocks

MAX_DEFAULT_BINS = 10
BinCount = Annotated[int, Field(ge=2, le=256)]
BINS_HELP = (
    "Cut numbers into this many bins of about equal size. By default it is the {root} root of the "
    f"number of rows, up to {MAX_DEFAULT_BINS}, or the number of classes if that is more."
)


class Codes(NamedTuple):
    """Columns of codes."""

    values: NDArray[np.uint32]
    """Shape (columns, rows)."""
    limits: secim.IntArray
    """For each column, a number above all its codes."""

    @classmethod
    def of(
        cls,
        X: secim.FloatArray,
        levels: secim.IntArray,
        bins: int = 0,
        classes: secim.IntArray | None = None,
    ) -> Codes:
        """Cut the columns without `levels` by MDL if there are `classes`, or else by quantiles."""
        values = np.empty(X.T.shape, np.uint32)
        method: Any = "quantile" if classes is None else "mdl"
        for part, block in blocks(X, np.arange(X.shape[1])):
            codes, numeric = values[part], levels[part] == 0
            with np.errstate(invalid="ignore"):
                codes[:] = block
            if bins and numeric.any():
                # Whole numbers below `bins` would each get a bin, so they are codes already.
                numeric &= (codes.max(axis=1) >= bins) | (codes != block).any(axis=1)
            if numeric.any():
                codes[numeric] = secim.discretise(block[numeric].T, classes, method, bins).T
        return cls(values, values.max(axis=1).astype(np.int64) + 1)


def binned(
    data: secim.TrainingData, bins: int | None, root: int = 2
) -> tuple[Codes, secim.IntArray]:
    """The columns and the target, with numbers cut by quantiles as `BINS_HELP` says."""
    bins = bins or _default_bins(data, root)
    return Codes.of(data.X, data.levels, bins), _classes(data, bins)


def binned_by_class(data: secim.TrainingData) -> tuple[Codes, secim.IntArray]:
    """The target, cut by quantiles if it is a number, and the columns, cut to suit it by MDL."""
    classes = _classes(data, _default_bins(data, root=3))
    return Codes.of(data.X, data.levels, classes=classes), classes


def _default_bins(data: secim.TrainingData, root: int) -> int:
    return max(2, data.n_classes, min(MAX_DEFAULT_BINS, int(len(data.y) ** (1 / root) + 0.5)))


def _classes(data: secim.TrainingData, bins: int) -> secim.IntArray:
    if data.n_classes:
        return data.y
    return secim.discretise(data.y[:, None], None, "quantile", bins)[:, 0].astype(np.int64)
