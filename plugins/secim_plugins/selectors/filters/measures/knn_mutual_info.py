"""Mutual information from the distances to nearest neighbours, in nats."""

from __future__ import annotations

import numpy as np

import secim
from secim_plugins.selectors.filters.measures.columns import blocks

_JITTER = 1e-10
"""Noise, in standard deviations, that breaks ties: the estimates assume there are none."""
_STRIP_AREA = 24.0


class KnnMutualInfo:
    """Estimates mutual information with the target, from the `k` nearest neighbours of each row."""

    def __init__(self, data: secim.TrainingData, k: int) -> None:
        self._data, self._k = data, min(k, len(data.y) - 1)
        # All columns share one jitter, so that copies tie.
        self._jitter, target_jitter = _JITTER * data.rng().standard_normal((2, len(data.y)))
        # The digamma function of whole numbers, but for a constant that cancels.
        self._digamma = np.r_[0.0, 0.0, np.cumsum(1 / np.arange(1, len(data.y)))]
        if not data.n_classes:
            self._target = _jittered(data.y[:, None], target_jitter)[0]
            self._target_order = np.argsort(self._target)

    def numeric(self, positions: secim.IntArray) -> secim.FloatArray:
        """The estimates for numeric columns."""
        nats, classes = np.zeros(len(positions)), np.array(self._data.y)
        for part, block in blocks(self._data.X, positions):
            columns = _jittered(block.T, self._jitter)
            nats[part] = [
                _ross_estimate(values, order, classes, self._k, self._digamma)
                if self._data.n_classes
                else _kraskov_estimate(
                    values, order, self._target, self._target_order, self._k, self._digamma
                )
                for values, order in zip(columns, np.argsort(columns), strict=True)
            ]
        return nats.clip(0)

    def categorical(self, positions: secim.IntArray) -> secim.FloatArray:
        """The estimates for categorical columns and a numeric target."""
        columns = (self._data.X[:, position].astype(np.int64) for position in positions)
        nats = [
            _ross_estimate(self._target, self._target_order, labels, self._k, self._digamma)
            for labels in columns
        ]
        return np.clip(nats, 0, None)


def _jittered(X: secim.FloatArray, jitter: secim.FloatArray) -> secim.FloatArray:
    """The standardised columns plus the jitter, with shape (columns, rows)."""
    return secim.Scaler.fit_transform(X)[1] + jitter


@secim.kernel
def _ross_estimate(
    values: secim.FloatArray,
    order: secim.IntArray,
    labels: secim.IntArray,
    k: int,
    digamma: secim.FloatArray,
) -> float:
    """Ross's estimate (2014). A row that is alone with its label adds nothing."""
    rows, edges = secim.counting_sort(order, labels, labels.max() + 1)
    ordered, places, n_rows = np.empty(len(order)), np.empty(len(order), np.int64), 0
    for row in order:
        ordered[n_rows], places[row] = values[row], n_rows
        n_rows += edges[labels[row] + 1] - edges[labels[row]] > 1
    ordered, same_label, total = ordered[:n_rows], np.empty(len(order)), 0.0
    for label in range(len(edges) - 1):
        members = rows[edges[label] : edges[label + 1]]
        size, label_k = len(members), min(k, len(members) - 1)
        if size < 2:
            continue
        for index, row in enumerate(members):
            same_label[index] = values[row]
        total += size * (digamma[n_rows] + digamma[label_k] - digamma[size])
        for index, row in enumerate(members):
            # On a line, a row and its nearest neighbours are a window of the sorted values.
            value, radius = same_label[index], np.inf
            for first in range(max(0, index - label_k), min(index + 1, size - label_k)):
                radius = min(
                    radius, max(value - same_label[first], same_label[first + label_k] - value)
                )
            total -= digamma[_count_within(ordered, places[row], radius)]
    return total / len(order)


@secim.kernel
def _kraskov_estimate(
    x: secim.FloatArray,
    x_order: secim.IntArray,
    y: secim.FloatArray,
    y_order: secim.IntArray,
    k: int,
    digamma: secim.FloatArray,
) -> float:
    """The first estimate of Kraskov, Stögbauer and Grassberger (2004)."""
    if not k:
        return 0.0
    radii = _radii(x, x_order, y, y_order, k)
    ordered, total = np.empty(len(x)), 0.0
    for values, order in ((x, x_order), (y, y_order)):
        for place, row in enumerate(order):
            ordered[place] = values[row]
        for place, row in enumerate(order):
            total += digamma[_count_within(ordered, place, radii[row])]
    return float(digamma[len(x)] + digamma[k] - total / len(x))


@secim.kernel(inline="always")
def _count_within(ordered: secim.FloatArray, place: int, radius: float) -> int:
    """How many sorted values are nearer than `radius` to the one at `place`, itself included."""
    centre, last, step = ordered[place], len(ordered) - 1, 8
    while (place >= step and centre - ordered[place - step] < radius) or (
        place + step <= last and ordered[place + step] - centre < radius
    ):
        step *= 4
    low = high = place
    while step > 1:
        step //= 2
        lower, higher = max(low - step, 0), min(high + step, last)
        low += (lower - low) * (centre - ordered[np.uint64(lower)] < radius)
        high += (higher - high) * (ordered[np.uint64(higher)] - centre < radius)
    return high - low + 1


@secim.kernel
def _radii(
    x: secim.FloatArray,
    x_order: secim.IntArray,
    y: secim.FloatArray,
    y_order: secim.IntArray,
    k: int,
) -> secim.FloatArray:
    """Each point's distance, in the maximum norm, to the last of its `k` nearest neighbours.

    The plane is cut along x into strips, each sorted by y. A strip ends when its width times its
    points is enough for a few neighbourhoods to span it, so that equal values share a strip.
    """
    strips, lefts, rights = np.empty(len(x), np.int64), np.empty(len(x)), np.empty(len(x))
    last, size = -1, 0
    for row in x_order:
        if last < 0 or size * (x[row] - lefts[last]) > _STRIP_AREA * k:
            last, size = last + 1, 0
            lefts[last] = x[row]
        strips[row], rights[last], size = last, x[row], size + 1
    rows, edges = secim.counting_sort(y_order, strips, last + 1)
    points, radii, nearest = np.empty((len(x), 2)), np.empty(len(x)), np.empty(k + 1)
    for place, row in enumerate(rows):
        points[place, 0], points[place, 1] = x[row], y[row]
    for place, row in enumerate(rows):
        nearest[:] = np.inf
        own = strips[row]
        _search_strip(points, place, edges[own], place, edges[own + 1], nearest)
        for side in (-1, 1):
            strip = own + side
            while 0 <= strip <= last:
                if max(lefts[strip] - x[row], x[row] - rights[strip]) >= nearest[k]:
                    break
                start, stop = edges[strip], edges[strip + 1]
                _search_strip(
                    points, place, start, _bisect(points, start, stop, y[row]), stop, nearest
                )
                strip += side
        radii[row] = nearest[k]
    return radii


@secim.kernel(inline="always")
def _bisect(points: secim.FloatArray, start: int, stop: int, height: float) -> int:
    """The first place in a strip whose point is not below `height`."""
    while start < stop:
        middle = (start + stop) // 2
        start, stop = (middle + 1, stop) if points[middle, 1] < height else (start, middle)
    return start


@secim.kernel
def _search_strip(
    points: secim.FloatArray,
    own: int,
    start: int,
    origin: int,
    stop: int,
    nearest: secim.FloatArray,
) -> None:
    """Search up and down a strip from `origin`, keeping the least distances in rising order."""
    x, y, last = points[own, 0], points[own, 1], len(nearest) - 1
    up, down = origin, origin - 1
    while True:
        above = points[up, 1] - y if up < stop else np.inf
        below = y - points[down, 1] if down >= start else np.inf
        if min(above, below) >= nearest[last]:
            return
        distance = max(min(above, below), abs(points[up if above < below else down, 0] - x))
        up, down = up + (above < below), down - (above >= below)
        for rank in range(last + 1):
            nearest[rank], distance = min(nearest[rank], distance), max(nearest[rank], distance)
