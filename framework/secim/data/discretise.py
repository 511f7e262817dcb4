"""Cutting numeric columns into intervals."""

from __future__ import annotations

import math
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from secim.arrays import BoolArray, Codes, FloatArray, IntArray
from secim.errors import InputError, unknown_name_message
from secim.kernels.jit import kernel

Method = Literal["mdl", "quantile", "width", "discernibility"]

_CELLS_PER_BATCH = 2**17
_MAX_CUTS_SWEPT = 64
_ROUNDING_BITS = 1e-9


def discretise(
    X: FloatArray,
    y: NDArray[Any] | None,
    method: Method,
    bins: int = 10,
    categorical: BoolArray | None = None,
) -> Codes:
    """Replace each number by the position of its interval: int32 of X's shape, in Fortran order.

    `X` holds no NaN. Codes start at 0 and rise with the value, and equal values share one. The
    columns that `categorical` marks already hold codes, which pass through.

    - ``"width"`` makes `bins` intervals of one width, some of which may be empty.
    - ``"quantile"`` makes at most `bins` intervals with about as many rows each. A column with no
      more than `bins` values keeps them all apart.
    - ``"mdl"`` cuts where the classes `y` change, for as long as a cut saves more bits than it
      costs, and takes the lowest of equal cuts (Fayyad and Irani, 1993). It ignores `bins`. A
      column that says nothing of the class by itself becomes constant.
    - ``"discernibility"`` makes as few cuts as it can, in all the columns together, that tell the
      classes `y` apart as well as the numbers do (Nguyen and Skowron, 1995). It ignores `bins`.

    >>> discretise(np.array([[1.0], [2.0], [3.0], [100.0]]), None, "quantile", bins=2).T
    array([[0, 0, 1, 1]], dtype=int32)
    """
    _check(y, method, bins, len(X))
    codes = np.zeros(X.shape, dtype=np.int32, order="F")
    if not X.size:
        return codes
    numeric = np.arange(X.shape[1])
    if categorical is not None:
        np.copyto(codes, X, casting="unsafe", where=categorical)
        numeric = numeric[~categorical]
    if method == "discernibility":
        from secim.data.discernibility_cuts import discerning_codes

        levels = np.delete(codes, numeric, axis=1)
        codes.T[numeric] = discerning_codes(X.T[numeric], levels.T, np.asarray(y))
        return codes
    width = math.ceil(_CELLS_PER_BATCH / len(X))
    for start in range(0, len(numeric), width):
        positions = numeric[start : start + width]
        block = np.ascontiguousarray(X.T[positions], dtype=np.float64)
        coded = np.zeros(block.shape, dtype=np.int32)
        if method == "width":
            _code_by_width(block, bins, coded)
        elif method == "quantile":
            _code_by_quantile(block, np.sort(block), bins, coded)
        else:
            _code_by_mdl(block, np.argsort(block), np.array(y, dtype=np.int64), coded)
        codes.T[positions] = coded
    return codes


def _check(y: NDArray[Any] | None, method: str, bins: int, n_rows: int) -> None:
    if method not in get_args(Method):
        raise InputError(unknown_name_message("way to discretise", method, get_args(Method)))
    if method in ("quantile", "width"):
        if not 2 <= bins < 2**31:
            raise InputError(f"bins should be from 2 to {2**31 - 1:,}, not {bins}")
    elif y is None or y.shape != (n_rows,) or y.dtype.kind not in "biu" or (y < 0).any():
        raise InputError(
            f"{method!r} needs a class for each row. Without one, use 'quantile' or 'width'"
        )


@kernel
def _code_by_width(block: FloatArray, bins: int, coded: Codes) -> None:
    for column, values in enumerate(block):
        low, high = values.min(), values.max()
        # Scaling by a power of two is exact, and keeps the arithmetic from overflowing.
        scale = 2.0**-64 if max(-low, high) > 1 else 1.0
        low, span = low * scale, high * scale - low * scale
        if span > 0:
            for row, value in enumerate(values):
                coded[column, row] = min(int((value * scale - low) * bins / span), bins - 1)


@kernel
def _code_by_quantile(block: FloatArray, ordered: FloatArray, bins: int, coded: Codes) -> None:
    n_rows = block.shape[1]
    starts, cuts = np.empty(n_rows + 1, np.int64), np.empty(n_rows)
    for column in range(len(block)):
        values = ordered[column]
        starts[0], n_values = 0, 1
        for row in range(1, n_rows):
            starts[n_values] = row
            n_values += values[row] != values[row - 1]
        starts[n_values] = n_rows
        # A run of equal values goes to the bin that holds its middle.
        n_cuts = next_bin = 0
        for run in range(n_values):
            middle = (starts[run] + starts[run + 1]) * bins
            if middle >= next_bin or n_values <= bins:
                cuts[n_cuts] = values[starts[run]]
                n_cuts += 1
                next_bin = (middle // (2 * n_rows) + 1) * 2 * n_rows
        _count_cuts_passed(block[column], cuts[1:n_cuts], coded[column])


@kernel
def _count_cuts_passed(values: FloatArray, cuts: FloatArray, codes: Codes) -> None:
    if len(cuts) <= _MAX_CUTS_SWEPT:
        for cut in cuts:
            for row in range(len(values)):
                codes[row] += values[row] >= cut
    else:
        codes[:] = np.searchsorted(cuts, values, side="right")


@kernel
def _code_by_mdl(block: FloatArray, orders: IntArray, y: IntArray, coded: Codes) -> None:
    n_rows = len(y)
    n_log_n = np.zeros(n_rows + 1)
    for count in range(1, n_rows + 1):
        n_log_n[count] = count * math.log2(count)
    values, classes = np.empty(n_rows), np.empty(n_rows, np.int64)
    counts = np.empty((2, y.max() + 1), np.int64)
    stops = np.empty(n_rows + 1, np.int64)
    for column, order in enumerate(orders):
        for place, row in enumerate(order):
            values[place], classes[place] = block[column, row], y[row]
        # Intervals are finished from left to right; `stops` stacks the ends of those still open.
        stops[0], depth, start, code = n_rows, 0, 0, 0
        while depth >= 0:
            stop = stops[depth]
            cut = _worthwhile_cut(values[start:stop], classes[start:stop], n_log_n, counts)
            if cut > 0:
                depth += 1
                stops[depth] = start + cut
            else:
                for row in order[start:stop]:
                    coded[column, row] = code
                depth, start, code = depth - 1, stop, code + 1


@kernel
def _worthwhile_cut(
    values: FloatArray, classes: IntArray, n_log_n: FloatArray, counts: IntArray
) -> int:
    """How many of these sorted rows lie below the best cut; 0 if it does not pay for itself."""
    n_rows, below, above = len(values), counts[0], counts[1]
    entropy, present = _entropy(classes, n_log_n, above)
    below[:] = 0
    cut, best, purity = 0, -np.inf, 0.0
    for row in range(1, n_rows):
        moved = classes[row - 1]
        purity += n_log_n[below[moved] + 1] - n_log_n[below[moved]]
        purity += n_log_n[above[moved] - 1] - n_log_n[above[moved]]
        below[moved] += 1
        above[moved] -= 1
        saved = purity + n_log_n[n_rows] - n_log_n[row] - n_log_n[n_rows - row]
        if saved > best + _ROUNDING_BITS and values[row - 1] < values[row]:
            cut, best = row, saved
    if not cut or present < 2:
        return 0
    low_entropy, low_present = _entropy(classes[:cut], n_log_n, below)
    high_entropy, high_present = _entropy(classes[cut:], n_log_n, above)
    # This is log2(3 ** present - 2), written so that many classes cannot overflow it.
    cost = present * math.log2(3.0) + math.log2(1.0 - 2.0 * 3.0 ** -float(present))
    cost += low_present * low_entropy + high_present * high_entropy - present * entropy
    return cut if best > math.log2(n_rows - 1.0) + cost + _ROUNDING_BITS else 0


@kernel
def _entropy(classes: IntArray, n_log_n: FloatArray, counts: IntArray) -> tuple[float, int]:
    """The entropy in bits and the number of classes present. It leaves their sizes in `counts`."""
    counts[:] = 0
    for each in classes:
        counts[each] += 1
    bits, present = n_log_n[len(classes)], 0
    for count in counts:
        bits -= n_log_n[count]
        present += count > 0
    return bits / len(classes), present
