"""A table as small whole numbers, for the filters that count."""

from __future__ import annotations

from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

import secim
from secim_plugins.selectors.filters.measures.columns import blocks, frozen

MAX_DEFAULT_BINS = 10
BinCount = Annotated[int, Field(ge=2, le=256)]
BINS_HELP = (
    "Cut numbers into this many bins of about equal size. By default it is the {root} root of the "
    f"number of rows, up to {MAX_DEFAULT_BINS}, or the number of classes if that is more."
)

_BYTE = 256
_ROWS_IN_A_WORD = 8
_ROWS_GLANCED_AT = 4


class Codes(NamedTuple):
    """Columns of codes."""

    values: NDArray[np.unsignedinteger[Any]]
    """Shape (columns, rows or a few more): a byte each, if that is enough."""
    limits: secim.IntArray
    """For each column, a number above all its codes."""
    most: int
    """The greatest limit."""

    @classmethod
    def of(
        cls,
        X: secim.FloatArray,
        levels: secim.IntArray,
        bins: int = 0,
        classes: secim.IntArray | None = None,
    ) -> Codes:
        """Cut the columns without `levels` by MDL if there are `classes`, or else by quantiles."""
        # Whole numbers below `bins` would each get a bin of their own, so they are codes already.
        limits = np.where(levels > 0, levels, bins if classes is None else 0)
        values, coded = _as_bytes(X, limits)
        if max(limits.max(initial=0), bins) > _BYTE:
            values = values.astype(np.uint32)
        rest = np.flatnonzero(~coded)
        for part, block in blocks(X, rest):
            method: Any = "quantile" if classes is None else "mdl"
            codes = secim.discretise(block.T, classes, method, max(bins, 2), levels[rest[part]] > 0)
            limits[rest[part]] = codes.max(axis=0) + 1
            if codes.max() >= _BYTE:
                values = values.astype(np.uint32, copy=False)
            values[rest[part], : len(X)] = codes.T
        return cls(values, limits, int(limits.max()))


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


def _as_bytes(X: secim.FloatArray, limits: secim.IntArray) -> tuple[NDArray[Any], secim.BoolArray]:
    """The columns as bytes, and which of them hold only whole numbers from 0 to below the limit."""
    words = np.empty((X.shape[1], -(-len(X) // _ROWS_IN_A_WORD)), dtype="<u8")
    highest = np.minimum(limits, _BYTE) - 1.0
    first = X[:_ROWS_GLANCED_AT]
    coded = np.asarray((first == first.round().clip(0, highest)).all(axis=0) & (limits > 0))
    if coded.any() and X.flags.f_contiguous:
        _pack_by_column(frozen(X.T), highest, words.view(np.uint8), coded)
    elif coded.any():
        _pack_by_row(frozen(X), highest, words, coded)
    return words.view(np.uint8), coded


@secim.kernel
def _nearest_code(value: float, highest: float) -> np.int32:
    value = value if value > 0.0 else 0.0
    return np.int32(value if value < highest else highest)


@secim.kernel
def _pack_by_column(
    columns: secim.FloatArray,
    highest: secim.FloatArray,
    codes: NDArray[np.uint8],
    coded: secim.BoolArray,
) -> None:
    for column in range(len(columns)):
        if coded[column]:
            top, misses = highest[column], 0
            for row in range(columns.shape[1]):
                code = _nearest_code(columns[column, row], top)
                codes[column, row] = code
                misses += code != columns[column, row]
            coded[column] = misses == 0


@secim.kernel
def _pack_by_row(
    X: secim.FloatArray, highest: secim.FloatArray, words: NDArray[Any], coded: secim.BoolArray
) -> None:
    """Transpose eight rows at a time: one scattered store for a word, not one for each byte."""
    n_rows, n_columns = X.shape
    packed, misses = np.empty(n_columns, np.int64), np.zeros(n_columns, np.int64)
    for word in range(words.shape[1]):
        for column in range(n_columns):
            codes = missed = 0
            for byte in range(_ROWS_IN_A_WORD):
                value = X[min(word * _ROWS_IN_A_WORD + byte, n_rows - 1), column]
                code = _nearest_code(value, highest[column])
                codes |= int(code) << (8 * byte)
                missed |= code != value
            packed[column] = codes
            misses[column] |= missed
        for column in range(n_columns):
            words[column, word] = packed[column]
    for column in range(n_columns):
        coded[column] &= misses[column] == 0
