"""How neighbours vote, ties included. Both ways of finding them end here."""

from __future__ import annotations

import secim

TIE_TOLERANCE = 1e-9
"""Squared distances that differ by less than this share are equal but for rounding."""
_MAX_SORTED = 8

NO_NAN = {"contract", "nnan", "nsz"}
"""The `fastmath` flags with which `min` and `max` are one instruction each."""


@secim.kernel(inner=True, fastmath=NO_NAN)
def heap_push(nearest: secim.FloatArray, distance: float) -> None:
    """Put a distance among the smallest so far: a heap, with the largest of them first."""
    size, place = len(nearest), 0
    if size <= _MAX_SORTED:  # In falling order, and with no branch to mispredict.
        for place in range(size - 1):
            nearest[place] = max(min(nearest[place], distance), nearest[place + 1])
        nearest[size - 1] = min(nearest[size - 1], distance)
    elif distance < nearest[0]:
        while 2 * place + 1 < size:
            child = 2 * place + 1
            child += child + 1 < size and nearest[child + 1] > nearest[child]
            if nearest[child] <= distance:
                break
            nearest[place], place = nearest[child], child
        nearest[place] = distance


@secim.kernel(inner=True, fastmath=NO_NAN)
def vote(
    voters: tuple[secim.IntArray, secim.FloatArray, secim.FloatArray],
    counts: secim.IntArray,
    targets: secim.FloatArray,
    prediction: secim.FloatArray,
) -> None:
    """Average the targets of the k nearest rows. Those at the k-th distance share the places left.

    `voters` are points that include all those rows, their distances, and the k nearest distances
    from `heap_push`. A point stands for `counts` equal rows, and its `targets` are their sum.
    """
    points, distances, nearest = voters
    radius, k = nearest[0], len(nearest)
    inner, outer = radius * (1 - TIE_TOLERANCE), radius * (1 + TIE_TOLERANCE)
    n_inside = n_reached = 0
    for place in range(len(points)):
        n_inside += counts[points[place]] * (distances[place] < inner)
        n_reached += counts[points[place]] * (distances[place] <= outer)
    n_tied = n_reached - n_inside
    for output in range(len(prediction)):
        inside = tied = 0.0
        for place in range(len(points)):
            distance, target = distances[place], targets[points[place], output]
            inside += target * (distance < inner)
            tied += target * ((distance >= inner) & (distance <= outer))
        # Whole numbers until the one division, so that classes with equal votes tie exactly.
        prediction[output] = (inside * n_tied + tied * (k - n_inside)) / (k * n_tied)
