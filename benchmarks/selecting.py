"""What the selector benchmarks share: the tables, and timing through both of secim's interfaces."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification, make_regression
from sklearn.model_selection import KFold, StratifiedKFold
from threadpoolctl import threadpool_limits

import secim
from benchmarks.harness import race, runs_on_the_cpu_clock

SEED = 0
HEADER = ["Peer, s", "Select, s", "Ratio", "Spec, s", "Ratio", "Same columns"]
"""The names of `Timing.cells`."""


def classes(n_rows, n_columns, n_classes=2):
    """Ten informative columns, two mixes of those, and noise."""
    return make_classification(
        n_rows, n_columns, n_informative=10, n_classes=n_classes, random_state=SEED
    )


def categories(n_rows=5000, n_columns=30):
    """A pandas frame whose columns have from 2 to 8 levels, in no meaningful order."""
    X, y = classes(n_rows, n_columns)
    rng, columns = np.random.default_rng(SEED), {}
    for position, values in enumerate(X.T):
        levels = rng.permutation(list("abcdefgh"))[: 2 + position % 7]
        columns[f"x{position}"] = pd.Categorical(levels[pd.qcut(values, len(levels), labels=False)])
    return pd.DataFrame(columns), y


def codes(X):
    """A table as a matrix of numbers, for a peer: levels become 0, 1, … as they first appear."""
    if isinstance(X, np.ndarray):
        return X
    return np.column_stack([pd.factorize(X[name])[0] for name in X]).astype(np.float64)


SHAPES = {
    "wide": lambda: classes(60, 20_000),
    "tall": lambda: classes(200_000, 30),
    "categorical": categories,
    "ten-classes": lambda: classes(3000, 40, n_classes=10),
    "regression": lambda: make_regression(3000, 40, noise=50, random_state=SEED),
}
"""Tables unlike those of the targets. Each function gives X and y."""


def is_regression(y):
    return y.dtype.kind == "f"


def inner_folds(y):
    """The folds that `secim.Select` uses, for a peer."""
    return (KFold if is_regression(y) else StratifiedKFold)(5, shuffle=True, random_state=SEED)


def through_select(X, y, selector, model=None, metric=None, **options):
    """The positions of the columns that `secim.Select` chooses, in table order."""
    select = secim.Select(selector, model=model, metric=metric, inner_folds=5, seed=SEED, **options)
    return select.fit(X, y).get_support(indices=True).tolist()


def through_spec(X, y, selector, model=None, metric=None, **options):
    """The `seconds` of a run whose one split trains on all of X, and tests on some altered rows."""
    table = pd.DataFrame(X).rename(columns=str).assign(target=y, part="train")
    # A split whose test rows are all copies of training rows is refused.
    test, first = table[:200].assign(part="test"), table.columns[0]
    test[first] = test[first].array[::-1]
    table = pd.concat([table, test], ignore_index=True)
    spec = {
        "seed": SEED,
        "metric": metric,
        "model": model,
        "data": {"path": table, "target": "target"},
        "split": {"use": "column", "column": "part", "train": "train", "test": "test"},
        "selectors": {"timed": {"use": selector, **options}},
    }
    given = {key: value for key, value in spec.items() if value is not None}
    with runs_on_the_cpu_clock():
        return secim.run(given, jobs=1)["timed"].seconds


@dataclass
class Timing:
    peer: float
    select: float
    spec: float
    peer_columns: list
    columns: list

    @property
    def cells(self):
        shared, size = len(set(self.columns) & set(self.peer_columns)), len(self.peer_columns)
        same = "yes" if shared == size == len(self.columns) else f"{shared} of {size}"
        ratios = [f"{self.peer / seconds:.1f}x" for seconds in (self.select, self.spec)]
        return [self.peer, self.select, ratios[0], self.spec, ratios[1], same]


def against(peers, X, y, selector, model=None, metric=None, rounds=5, patience=3.0, **options):
    """Time a selector beside the fastest of some peers, on one thread.

    A peer is a function of no arguments that gives the positions of the columns it chose.
    """
    logging.getLogger("secim").setLevel(logging.ERROR)
    job = X, y, selector, model, metric
    seconds_in_spec = []
    with threadpool_limits(1):
        # The spec goes first, and so also compiles the kernels.
        while len(seconds_in_spec) < rounds and sum(seconds_in_spec[1:]) < patience:
            seconds_in_spec.append(through_spec(*job, **options))
        (seconds, columns), *others = race(
            lambda: through_select(*job, **options), *peers, rounds=rounds, patience=patience
        )
    peer_seconds, peer_columns = min(others, key=lambda timed: timed[0])
    return Timing(peer_seconds, seconds, min(seconds_in_spec), list(peer_columns), columns)
