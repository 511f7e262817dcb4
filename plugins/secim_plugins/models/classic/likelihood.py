"""The penalised logistic loss, with its gradient and its curvature.

`design` has shape (terms, rows), and its first term is the intercept's ones, which is not
penalised. `weights` has shape (outputs, terms): one output for two classes, else one a class.
"""

from __future__ import annotations

import numpy as np

import secim
from secim_plugins.models.classic.vectors import add_multiple, dot, helper

_FACTORS_PER_BATCH = 64


@secim.kernel
def evaluate(
    design: secim.FloatArray,
    labels: secim.IntArray,
    penalty: float,
    weights: secim.FloatArray,
    residuals: secim.FloatArray,
    gradient: secim.FloatArray,
) -> float:
    """The loss. It fills `gradient`, and `residuals` (outputs, rows): probability less truth."""
    n_outputs, n_terms = weights.shape
    totals = np.zeros(len(labels))
    if n_outputs == 1:
        residuals[0, :] = weights[0, 0]
        for term in range(1, n_terms):
            add_multiple(residuals[0], weights[0, term], design[term])
        loss = _two_classes(residuals[0], labels, totals)
        for term in range(n_terms):
            gradient[0, term] = dot(residuals[0], design[term])
    else:
        np.dot(weights, design, residuals)
        loss = _many_classes(residuals, labels, totals)
        np.dot(residuals, design.T, gradient)
    for output in range(n_outputs):
        add_multiple(gradient[output, 1:], penalty, weights[output, 1:])
        loss += penalty / 2 * dot(weights[output, 1:], weights[output, 1:])
    return loss + _sum_of_logs(totals)


@secim.kernel
def inverse_curvature(
    design: secim.FloatArray, penalty: float, residuals: secim.FloatArray, dense: bool
) -> secim.FloatArray:
    """Invert each output's block of the Hessian, or only its diagonal: (outputs, terms, 1)."""
    n_terms, n_rows = design.shape
    inverse = np.empty((len(residuals), n_terms, n_terms if dense else 1))
    weighted = np.empty(n_rows)
    for output in range(len(residuals)):
        block = inverse[output]
        for term in range(n_terms):
            for row in range(n_rows):
                miss = abs(residuals[output, row])
                weighted[row] = (miss * (1 - miss) + 1e-14) * design[term, row]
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


@helper
def _invert(matrix: secim.FloatArray) -> None:
    """Gauss–Jordan in place. A positive definite matrix needs no pivoting."""
    for pivot in range(len(matrix)):
        reciprocal, matrix[pivot, pivot] = 1 / matrix[pivot, pivot], 1.0
        for place in range(len(matrix)):
            matrix[pivot, place] *= reciprocal
        for other in range(len(matrix)):
            if other != pivot:
                factor, matrix[other, pivot] = matrix[other, pivot], 0.0
                add_multiple(matrix[other], -factor, matrix[pivot])


@secim.kernel(fastmath={"reassoc", "contract"})
def _two_classes(
    logits: secim.FloatArray, labels: secim.IntArray, totals: secim.FloatArray
) -> float:
    """Turn logits into residuals. The loss is the result plus the logs of `totals`."""
    loss = 0.0
    for row in range(len(logits)):
        sign = -1.0 if labels[row] else 1.0
        error = sign * logits[row]
        lesser = _decay(abs(error))
        totals[row] = 1 + lesser
        loss += error if error > 0 else 0.0
        logits[row] = sign * (1.0 if error > 0 else lesser) / (1 + lesser)
    return loss


@secim.kernel(fastmath={"reassoc", "contract"})
def _many_classes(
    logits: secim.FloatArray, labels: secim.IntArray, totals: secim.FloatArray
) -> float:
    """The same for a softmax. `totals` must arrive as zeros."""
    n_classes, n_rows = logits.shape
    loss, highest = 0.0, logits[0].copy()
    for label in range(1, n_classes):
        for row in range(n_rows):
            highest[row] = max(highest[row], logits[label, row])
    for row in range(n_rows):
        loss += highest[row] - logits[labels[row], row]
    for label in range(n_classes):
        for row in range(n_rows):
            logits[label, row] = _decay(highest[row] - logits[label, row])
            totals[row] += logits[label, row]
    for label in range(n_classes):
        for row in range(n_rows):
            logits[label, row] = logits[label, row] / totals[row] - (labels[row] == label)
    return loss


@helper
def _decay(gap: float) -> float:
    """``exp(-gap)`` to 1e-14, as the 64th power of a Taylor series, which vectorises."""
    small = (gap if gap < 40 else 40.0) * (-1 / 64)
    power = 1 / 5040 + small * (1 / 40320 + small * (1 / 362880))
    power = 1 / 24 + small * (1 / 120 + small * (1 / 720 + small * power))
    power = 1 + small * (1 + small * (1 / 2 + small * (1 / 6 + small * power)))
    for _ in range(6):
        power *= power
    return power


@secim.kernel(fastmath={"reassoc"})
def _sum_of_logs(totals: secim.FloatArray) -> float:
    """Each total lies between 1 and the number of classes, so short products cannot overflow."""
    logs = 0.0
    for start in range(0, len(totals), _FACTORS_PER_BATCH):
        factors, product = totals[start : start + _FACTORS_PER_BATCH], 1.0
        for place in range(len(factors)):
            product *= factors[place]
        logs += np.log(product)
    return logs
