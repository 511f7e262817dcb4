"""How neighbours vote, ties included. Both ways of finding them end here."""

from __future__ import annotations

import secim

TIED = 1e-9
"""Squared distances that differ by less than this share are equal but for rounding."""


@secim.kernel
def rank(nearest: secim.FloatArray, distance: float) -> None:
    """Put a distance among the smallest so far, which are in order, pushing the largest out."""
    for place in range(len(nearest)):
        held = nearest[place]
        nearest[place] = held if held < distance else distance
        distance = held if held > distance else distance


@secim.kernel
def vote(
    points: secim.IntArray,
    distances: secim.FloatArray,
    radius: float,
    k: int,
    counts: secim.IntArray,
    targets: secim.FloatArray,
    prediction: secim.FloatArray,
) -> None:
    """Average the targets of the `k` nearest rows. Those at the radius share the places left.

    `points` include all within `radius`, the k-th distance. A point stands for `counts` equal
    rows, and its `targets` are their sum.
    """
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
