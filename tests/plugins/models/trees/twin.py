"""A slow, obvious tree in exact fractions."""

from collections import Counter
from fractions import Fraction
from itertools import pairwise

import numpy as np


def impurity(y, n_classes):
    if n_classes:
        return 1 - sum(Fraction(count, len(y)) ** 2 for count in Counter(y.tolist()).values())
    numbers = list(map(Fraction, y))
    mean = sum(numbers) / len(y)
    return sum((each - mean) ** 2 for each in numbers) / len(y)


def candidates(values, cuts):
    """For each cut, from the lowest, a test of whether values go left."""
    distinct = np.unique(values)
    if cuts is None:
        return [lambda x, at=(low + high) / 2: x <= at for low, high in pairwise(distinct)]
    if len(distinct) >= cuts:
        distinct = distinct[np.arange(cuts) * len(distinct) // cuts]
    return [lambda x, at=value: x < at for value in distinct[1:]]


def best_split(X, y, n_classes, min_leaf=1, cuts=None):
    """The gain, the column and the test of the first of the best splits."""
    whole, best = impurity(y, n_classes), (0, None, None)
    for column, values in enumerate(X.T):
        for goes_left in candidates(values, cuts):
            sides = y[goes_left(values)], y[~goes_left(values)]
            if min(map(len, sides)) >= min_leaf:
                gain = whole - sum(len(side) * impurity(side, n_classes) for side in sides) / len(y)
                if gain > best[0]:
                    best = gain, column, goes_left
    return best


def tree(X, y, asked, n_classes, max_depth=None, **rules):
    """The predictions for the asked rows, and each column's sum of gain times rows."""
    predictions, credits = np.empty((len(asked), n_classes or 1)), np.zeros(X.shape[1])

    def visit(rows, asked_rows, depth):
        gain, column, goes_left = best_split(X[rows], y[rows], n_classes, **rules)
        if depth == max_depth or not gain:
            shares = [np.mean(y[rows] == label) for label in range(n_classes)]
            predictions[asked_rows] = shares or y[rows].mean()
            return
        credits[column] += gain * len(rows)
        left, asked_left = goes_left(X[rows, column]), goes_left(asked[asked_rows, column])
        visit(rows[left], asked_rows[asked_left], depth + 1)
        visit(rows[~left], asked_rows[~asked_left], depth + 1)

    visit(np.arange(len(y)), np.arange(len(asked)), 0)
    return predictions, credits
