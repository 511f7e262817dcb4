"""The penalised logistic loss, with its gradient and its Hessian.

`design` has shape (terms, rows), and its first term is the intercept's ones, which is not
penalised. `weights` has shape (outputs, terms): one output for two classes, else one a class.
"""

from __future__ import annotations

import numpy as np

import secim
from secim_plugins.models.linear.blas1 import axpy, dot

_FACTORS_PER_BATCH = 64


@secim.kernel
def loss_and_gradient(
    design: secim.FloatArray,
    labels: secim.IntArray,
    row_weights: secim.FloatArray,
    penalty: float,
    weights: secim.FloatArray,
    residuals: secim.FloatArray,
    gradient: secim.FloatArray,
) -> float:
    """The loss. It fills `gradient`, and `residuals`: probability less label, times weight."""
    n_outputs, n_terms = weights.shape
    normalisers = np.zeros(len(labels))
    if n_outputs == 1:
        residuals[0, :] = weights[0, 0]
        for term in range(1, n_terms):
            axpy(residuals[0], weights[0, term], design[term])
        loss = _binomial_loss(residuals[0], labels, row_weights, normalisers)
        for term in range(n_terms):
            gradient[0, term] = dot(residuals[0], design[term])
    else:
        np.dot(weights, design, residuals)
        loss = _multinomial_loss(residuals, labels, row_weights, normalisers)
        np.dot(residuals, design.T, gradient)
    for output in range(n_outputs):
        axpy(gradient[output, 1:], penalty, weights[output, 1:])
        loss += penalty / 2 * dot(weights[output, 1:], weights[output, 1:])
    return loss + _sum_of_logs(normalisers, row_weights)


@secim.kernel
def inverse_hessian(
    design: secim.FloatArray,
    row_weights: secim.FloatArray,
    penalty: float,
    residuals: secim.FloatArray,
    dense: bool,
) -> secim.FloatArray:
    """Invert each output's block of the Hessian, or only its diagonal: (outputs, terms, 1)."""
    n_terms, n_rows = design.shape
    inverse = np.empty((len(residuals), n_terms, n_terms if dense else 1))
    curvatures, weighted = np.empty(n_rows), np.empty(n_rows)
    for output in range(len(residuals)):
        block = inverse[output]
        for row in range(n_rows):
            error = abs(residuals[output, row]) / row_weights[row]
            curvatures[row] = (error * (1 - error) + 1e-14) * row_weights[row]
        for term in range(n_terms):
            for row in range(n_rows):
                weighted[row] = curvatures[row] * design[term, row]
            diagonal = dot(weighted, design[term]) * (1 + 1e-11) + (penalty if term else 0.0)
            if dense:
                block[term, term] = diagonal
                for other in range(term):
                    block[term, other] = block[other, term] = dot(weighted, design[other])
            else:
                block[term, 0] = 1 / diagonal
        if dense:
            _invert(block)
    return inverse


@secim.kernel(inner=True, fastmath={"contract"})
def _invert(matrix: secim.FloatArray) -> None:
    """Gauss–Jordan in place. A positive definite matrix needs no pivoting."""
    for pivot in range(len(matrix)):
        reciprocal, matrix[pivot, pivot] = 1 / matrix[pivot, pivot], 1.0
        for place in range(len(matrix)):
            matrix[pivot, place] *= reciprocal
        for other in range(len(matrix)):
            if other != pivot:
                factor, matrix[other, pivot] = matrix[other, pivot], 0.0
                axpy(matrix[other], -factor, matrix[pivot])


@secim.kernel(fastmath={"reassoc", "contract"})
def _binomial_loss(
    logits: secim.FloatArray,
    labels: secim.IntArray,
    row_weights: secim.FloatArray,
    normalisers: secim.FloatArray,
) -> float:
    """Turn logits into residuals. The loss is the result plus the logs of `normalisers`."""
    loss = 0.0
    for row in range(len(logits)):
        sign = -1.0 if labels[row] else 1.0
        error = sign * logits[row]
        odds = _exp_minus(abs(error))
        normalisers[row] = 1 + odds
        loss += row_weights[row] * (error if error > 0 else 0.0)
        logits[row] = row_weights[row] * sign * (1.0 if error > 0 else odds) / (1 + odds)
    return loss


@secim.kernel(fastmath={"reassoc", "contract"})
def _multinomial_loss(
    logits: secim.FloatArray,
    labels: secim.IntArray,
    row_weights: secim.FloatArray,
    normalisers: secim.FloatArray,
) -> float:
    """The same for a softmax. `normalisers` must arrive as zeros."""
    n_classes, n_rows = logits.shape
    loss, highest = 0.0, logits[0].copy()
    for label in range(1, n_classes):
        for row in range(n_rows):
            highest[row] = max(highest[row], logits[label, row])
    for row in range(n_rows):
        loss += row_weights[row] * (highest[row] - logits[labels[row], row])
    for label in range(n_classes):
        for row in range(n_rows):
            logits[label, row] = _exp_minus(highest[row] - logits[label, row])
            normalisers[row] += logits[label, row]
    for label in range(n_classes):
        for row in range(n_rows):
            residual = logits[label, row] / normalisers[row] - (labels[row] == label)
            logits[label, row] = row_weights[row] * residual
    return loss


@secim.kernel(inner=True, fastmath={"contract"})
def _exp_minus(x: float) -> float:
    """``exp(-x)`` to 1e-14, as the 64th power of a Taylor series, which vectorises."""
    reduced = (x if x < 40 else 40.0) * (-1 / 64)
    power = 1 / 5040 + reduced * (1 / 40320 + reduced * (1 / 362880))
    power = 1 / 24 + reduced * (1 / 120 + reduced * (1 / 720 + reduced * power))
    power = 1 + reduced * (1 + reduced * (1 / 2 + reduced * (1 / 6 + reduced * power)))
    for _ in range(6):
        power *= power
    return power


@secim.kernel(fastmath={"reassoc"})
def _sum_of_logs(normalisers: secim.FloatArray, row_weights: secim.FloatArray) -> float:
    """Each lies between 1 and the number of classes, so short products cannot overflow."""
    logs = 0.0
    for start in range(0, len(normalisers), _FACTORS_PER_BATCH):
        factors, weights = normalisers[start : start + _FACTORS_PER_BATCH], row_weights[start:]
        product, n_unequal = 1.0, 0
        for place in range(len(factors)):
            product *= factors[place]
            n_unequal += weights[place] != weights[0]
        if n_unequal:
            for place in range(len(factors)):
                logs += weights[place] * np.log(factors[place])
        else:
            logs += weights[0] * np.log(product)
    return logs
