"""Minimising the logistic loss by L-BFGS, preconditioned with the Hessian's diagonal blocks.

It restarts with new blocks once the iterations since the last restart have cost as much as one.
With few columns and two classes that is nearly Newton's method, and with many it is plain L-BFGS.
"""

from __future__ import annotations

import numpy as np

import secim
from secim_plugins.models.linear.blas1 import axpy, dot, scaled_copy
from secim_plugins.models.linear.logistic_loss import inverse_hessian, loss_and_gradient

_TOLERANCE = 1e-14
"""It stops when a step is expected to lower the loss by less than this share."""
_MAX_ITERATIONS = 2000
_MEMORY = 16
_MAX_TERMS_ALWAYS_DENSE = 64
_MAX_DENSE_CELLS = 1 << 22


@secim.kernel
def minimise(
    design: secim.FloatArray,
    labels: secim.IntArray,
    row_weights: secim.FloatArray,
    penalty: float,
    weights: secim.FloatArray,
) -> bool:
    """Move `weights` from where they are to the minimum, and say whether they reached it."""
    (n_outputs, n_terms), n_rows = weights.shape, len(labels)
    residuals, gradients = np.empty((n_outputs, n_rows)), np.empty((n_outputs, n_terms))
    position, gradient = weights.reshape(weights.size), gradients.reshape(weights.size)
    memory = _MEMORY, weights.size
    steps, gradient_changes = np.empty(memory), np.empty(memory)
    restart_period = (3 if n_outputs == 1 else 12) + n_terms // 4 + n_terms**2 // (2 * n_rows)
    total_weight = row_weights.sum()
    loss = loss_and_gradient(design, labels, row_weights, penalty, weights, residuals, gradients)
    for iteration in range(_MAX_ITERATIONS):
        age = iteration % restart_period
        if age == 0:
            affordable = iteration > 0 and weights.size * n_terms <= _MAX_DENSE_CELLS
            dense = affordable or n_terms <= _MAX_TERMS_ALWAYS_DENSE
            inverse = inverse_hessian(design, row_weights, penalty, residuals, dense)
        direction = _two_loop_recursion(gradient, inverse, steps, gradient_changes, age)
        expected_decrease = dot(direction, gradient)
        axpy(position, -1.0, direction)
        if expected_decrease <= _TOLERANCE * loss:
            return True
        change = gradient_changes[age % _MEMORY]
        scaled_copy(change, -1.0, gradient)
        # Backtrack to Armijo's condition, with slack for the rounding of the loss.
        step_size, bound = 1.0, loss + 1e-13 * (loss + total_weight)
        loss = loss_and_gradient(
            design, labels, row_weights, penalty, weights, residuals, gradients
        )
        while loss > bound - 1e-4 * step_size * expected_decrease and step_size > 1e-20:
            axpy(position, 0.75 * step_size, direction)
            step_size /= 4
            loss = loss_and_gradient(
                design, labels, row_weights, penalty, weights, residuals, gradients
            )
        axpy(change, 1.0, gradient)
        scaled_copy(steps[age % _MEMORY], -step_size, direction)
    return False


@secim.kernel
def _two_loop_recursion(
    gradient: secim.FloatArray,
    inverse: secim.FloatArray,
    steps: secim.FloatArray,
    gradient_changes: secim.FloatArray,
    age: int,
) -> secim.FloatArray:
    """The inverse Hessian times the gradient, from the latest steps s and gradient changes y."""
    rest, alphas, curvatures = gradient.copy(), np.empty(_MEMORY), np.empty(_MEMORY)
    oldest = max(age - _MEMORY, 0)
    for iteration in range(age - 1, oldest - 1, -1):
        slot = iteration % _MEMORY
        curvature = dot(steps[slot], gradient_changes[slot])
        curvatures[slot] = curvature if curvature > 0 else np.inf
        alphas[slot] = dot(steps[slot], rest) / curvatures[slot]
        axpy(rest, -alphas[slot], gradient_changes[slot])
    direction = _precondition(inverse, rest)
    latest = (age - 1) % _MEMORY
    exact = len(inverse) == 1 and inverse.shape[2] > 1
    if age and not exact and curvatures[latest] < np.inf:
        expected = dot(gradient_changes[latest], _precondition(inverse, gradient_changes[latest]))
        scaled_copy(direction, curvatures[latest] / expected, direction)
    for iteration in range(oldest, age):
        slot = iteration % _MEMORY
        coefficient = alphas[slot] - dot(gradient_changes[slot], direction) / curvatures[slot]
        axpy(direction, coefficient, steps[slot])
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
        axpy(totals, 1.0, result[output * n_terms :])
    if n_outputs > 1:
        # A softmax ignores what all classes share, so at the minimum each term's weights sum to 0.
        for output in range(n_outputs):
            axpy(result[output * n_terms :][:n_terms], -1 / n_outputs, totals)
    return result
