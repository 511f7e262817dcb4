"""Minimising the logistic loss by L-BFGS, preconditioned with the Hessian's diagonal blocks.

The blocks are renewed once the steps since the last renewal have cost as much as a renewal. With
few columns and two classes that is nearly Newton's method, and with many it is plain L-BFGS.
"""

from __future__ import annotations

import numpy as np

import secim
from secim_plugins.models.classic.likelihood import evaluate, inverse_curvature
from secim_plugins.models.classic.vectors import add_multiple, dot, set_multiple

_TOLERANCE = 1e-14
"""The descent ends when a step promises to lower the loss by less than this share."""
_MAX_STEPS = 2000
_REMEMBERED = 16
_DENSE_PER_BATCH = 64
_MAX_DENSE_CELLS = 1 << 22


@secim.kernel
def minimise(
    design: secim.FloatArray, labels: secim.IntArray, penalty: float, weights: secim.FloatArray
) -> bool:
    """Move `weights` from where they are to the minimum, and say whether they reached it."""
    (n_outputs, n_terms), n_rows = weights.shape, len(labels)
    residuals, slopes = np.empty((n_outputs, n_rows)), np.empty((n_outputs, n_terms))
    position, gradient = weights.reshape(weights.size), slopes.reshape(weights.size)
    moves, turns = np.empty((_REMEMBERED, weights.size)), np.empty((_REMEMBERED, weights.size))
    lifetime = (3 if n_outputs == 1 else 12) + n_terms // 4 + n_terms**2 // (2 * n_rows)
    loss = evaluate(design, labels, penalty, weights, residuals, slopes)
    for step in range(_MAX_STEPS):
        age = step % lifetime
        if age == 0:
            affordable = step > 0 and weights.size * n_terms <= _MAX_DENSE_CELLS
            dense = affordable or n_terms <= _DENSE_PER_BATCH
            inverse = inverse_curvature(design, penalty, residuals, dense)
        uphill = _newton_direction(gradient, inverse, moves, turns, age)
        promise = dot(uphill, gradient)
        add_multiple(position, -1.0, uphill)
        if promise <= _TOLERANCE * loss:
            return True
        turn = turns[age % _REMEMBERED]
        set_multiple(turn, -1.0, gradient)
        # Near the minimum, the fall of the loss is lost in its rounding.
        length, ceiling = 1.0, loss + 1e-13 * (loss + n_rows)
        loss = evaluate(design, labels, penalty, weights, residuals, slopes)
        while loss > ceiling - 1e-4 * length * promise and length > 1e-20:
            add_multiple(position, 0.75 * length, uphill)
            length /= 4
            loss = evaluate(design, labels, penalty, weights, residuals, slopes)
        add_multiple(turn, 1.0, gradient)
        set_multiple(moves[age % _REMEMBERED], -length, uphill)
    return False


@secim.kernel
def _newton_direction(
    gradient: secim.FloatArray,
    inverse: secim.FloatArray,
    moves: secim.FloatArray,
    turns: secim.FloatArray,
    age: int,
) -> secim.FloatArray:
    """Nocedal's two loops over the latest moves, and the turns of the gradient that they caused."""
    rest, shares, bends = gradient.copy(), np.empty(_REMEMBERED), np.empty(_REMEMBERED)
    oldest = max(age - _REMEMBERED, 0)
    for step in range(age - 1, oldest - 1, -1):
        slot = step % _REMEMBERED
        bend = dot(moves[slot], turns[slot])
        bends[slot] = bend if bend > 0 else np.inf
        shares[slot] = dot(moves[slot], rest) / bends[slot]
        add_multiple(rest, -shares[slot], turns[slot])
    direction = _precondition(inverse, rest)
    latest = (age - 1) % _REMEMBERED
    exact = len(inverse) == 1 and inverse.shape[2] > 1
    if age and not exact and bends[latest] < np.inf:
        expected = dot(turns[latest], _precondition(inverse, turns[latest]))
        set_multiple(direction, bends[latest] / expected, direction)
    for step in range(oldest, age):
        slot = step % _REMEMBERED
        share = shares[slot] - dot(turns[slot], direction) / bends[slot]
        add_multiple(direction, share, moves[slot])
    return direction


@secim.kernel
def _precondition(inverse: secim.FloatArray, vector: secim.FloatArray) -> secim.FloatArray:
    n_outputs, n_terms, width = inverse.shape
    result, totals = np.empty(len(vector)), np.zeros(n_terms)
    for output in range(n_outputs):
        part = vector[output * n_terms :]
        for term in range(n_terms):
            row = inverse[output, term]
            result[output * n_terms + term] = dot(row, part) if width > 1 else row[0] * part[term]
        add_multiple(totals, 1.0, result[output * n_terms :])
    if n_outputs > 1:
        # A softmax ignores what all classes share, so at the minimum each term's weights sum to 0.
        for output in range(n_outputs):
            add_multiple(result[output * n_terms :][:n_terms], -1 / n_outputs, totals)
    return result
