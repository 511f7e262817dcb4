"""The array types that cross module boundaries: taking their rows, and ranking their scores."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

BoolArray: TypeAlias = NDArray[np.bool_]
FloatArray: TypeAlias = NDArray[np.float64]
IntArray: TypeAlias = NDArray[np.int64]
Codes: TypeAlias = NDArray[np.int32]

Masks: TypeAlias = NDArray[np.uint64]
"""Column sets, one a row, of shape (sets, words): column ``c`` is bit ``c % 64`` of word
``c // 64``."""

_TIE = 1e-9
"""Scores that differ by less than this share of their size differ only by rounding errors."""
_LARGEST = np.finfo(np.float64).max / 2
_ROWS_SAMPLED = 2000


class ReadOnly:
    """A base for frozen dataclasses, whose arrays become read-only views."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray) and value.flags.writeable:
                view = value.view()
                view.setflags(write=False)
                object.__setattr__(self, name, view)


def take(values: FloatArray, rows: IntArray, columns: Sequence[int] | None = None) -> FloatArray:
    """Copy rows of a matrix, and perhaps only some columns, in its own memory order."""
    if columns is not None:
        return values.T[np.ix_(np.array(columns, dtype=np.int64), rows)].T
    if values.flags.f_contiguous:
        return values.T.take(rows, axis=1).T
    return values.take(rows, axis=0)


def sample_rows(n_rows: int) -> IntArray:
    """A fixed sample of rows, in order, that is enough for a first look at a table."""
    chosen = np.random.default_rng(0).choice(n_rows, min(n_rows, _ROWS_SAMPLED), replace=False)
    return np.sort(chosen)


def median(values: FloatArray, weights: FloatArray | None = None) -> FloatArray:
    """The median along the last axis. A whole-number weight counts as so many repeats.

    >>> float(median(np.array([1.0, 2.0, 9.0]), np.array([1.0, 1.0, 2.0])))
    5.5
    """
    if weights is None:
        return np.asarray(np.median(values, axis=-1))
    lower, negated_upper = (
        np.quantile(each, 0.5, axis=-1, weights=weights, method="inverted_cdf")
        for each in (values, -values)
    )
    return np.asarray(lower / 2 - negated_upper / 2)


def rounded(scores: ArrayLike) -> FloatArray:
    """Scores to twelve significant digits, so that rounding errors break no tie.

    >>> bool(rounded(0.1 + 0.2) == rounded(0.3))
    True
    """
    mantissas, exponents = np.frexp(scores)
    return np.asarray(np.ldexp(mantissas.round(12), exponents))


def lowest_tie(scores: FloatArray | float) -> FloatArray:
    """The lowest value that still ties with each score."""
    return np.asarray(scores - _TIE * np.abs(scores))


def ranking(scores: ArrayLike, count: int | None = None) -> IntArray:
    """The positions of the `count` highest scores, or of all, best first.

    Scores that agree to nine digits tie, and a tie goes to the earlier position. NaN ranks last.

    >>> ranking([0.3, float("nan"), 0.1 + 0.2, 1.0]).tolist()
    [3, 0, 2, 1]
    """
    values = np.fmax(np.clip(scores, -_LARGEST, _LARGEST, dtype=np.float64), -1.5 * _LARGEST)
    order = np.arange(len(values))
    if count and count < len(values):
        order = np.flatnonzero(values >= lowest_tie(np.partition(values, -count)[-count]))
    order = order[np.argsort(-values[order])]
    ordered = values[order]
    ranks = np.cumsum(ordered < lowest_tie(np.roll(ordered, 1)))
    return order[np.lexsort((order, ranks))][:count]
