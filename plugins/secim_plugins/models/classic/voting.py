"""How neighbours vote, ties included. Both ways of finding them end here."""

from __future__ import annotations

import secim

TIED = 1e-9
"""Squared distances that differ by less than this share are equal but for rounding."""
_FEW = 8

comparing = secim.kernel(inner=True, fastmath={"contract", "nnan", "nsz"})
"""For a helper whose `min` and `max` never meet NaN, and so are one instruction each."""


@comparing
def rank(nearest: secim.FloatArray, distance: float) -> None:
    """Put a distance among the smallest so far: a heap, with the largest of them first."""
    size, place = len(nearest), 0
    if size <= _FEW:  # In falling order, and with no branch to mispredict.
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


@comparing
def vote(
    voters: tuple[secim.IntArray, secim.FloatArray, secim.FloatArray],
    counts: secim.IntArray,
    targets: secim.FloatArray,
    prediction: secim.FloatArray,
) -> None:
    """Average the targets of the k nearest rows. Those at the k-th distance share the places left.

    `voters` are points that include all those rows, their distances, and the k nearest distances
    as `rank` keeps them. A point stands for `counts` equal rows, and its `targets` are their sum.
    """
    points, distances, nearest = voters
    radius, k = nearest[0], len(nearest)
    inner, outer = radius * (1 - TIED), radius * (1 + TIED)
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
