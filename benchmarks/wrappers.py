"""Sequential selection beside scikit-learn's and mlxtend's, on the same folds.

python -m benchmarks.wrappers                      the forward-selection targets
python -m benchmarks.wrappers --jobs all           and other shapes, backward and floating search
python -m benchmarks.wrappers --models tree knn --jobs forward tall
"""

import argparse
import warnings
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
from mlxtend.feature_selection import SequentialFeatureSelector as MlxtendSelector
from sklearn import linear_model, naive_bayes, neighbors, tree
from sklearn.base import is_regressor
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SequentialFeatureSelector

from benchmarks import selecting
from benchmarks.harness import print_table
from benchmarks.selecting import SHAPES, classes

# A peer gets the bare estimator, so secim's scaling is off.
MODELS = {
    "tree": (
        {"max_depth": 6},
        tree.DecisionTreeClassifier(max_depth=6, random_state=0),
        tree.DecisionTreeRegressor(max_depth=6, random_state=0),
    ),
    "knn": ({"scale": False}, neighbors.KNeighborsClassifier(), neighbors.KNeighborsRegressor()),
    "naive-bayes": ({}, naive_bayes.GaussianNB(), None),
    "lda": ({}, LinearDiscriminantAnalysis(), None),
    "ridge": ({"scale": False}, linear_model.RidgeClassifier(), linear_model.Ridge()),
    "logistic": ({"scale": False}, linear_model.LogisticRegression(), None),
}


@dataclass
class Job:
    table: object
    k: int
    direction: str = "forward"
    floating: bool = False
    peers: tuple = ("scikit-learn",)
    thinning: int = 1
    """If a peer would take minutes, it gets only one column in this many, and secim's choice."""


JOBS = {
    "forward": Job(partial(classes, 2000, 50), 10, peers=("scikit-learn", "mlxtend")),
    "backward": Job(partial(classes, 2000, 40), 37, "backward"),
    "floating": Job(partial(classes, 2000, 20), 6, floating=True, peers=("mlxtend",)),
    "backward-floating": Job(partial(classes, 2000, 20), 14, "backward", True, ("mlxtend",)),
    "wide": Job(SHAPES["wide"], 1, thinning=100),
    "tall": Job(SHAPES["tall"], 2),
    "categorical": Job(SHAPES["categorical"], 3, peers=("mlxtend",)),
    "ten-classes": Job(SHAPES["ten-classes"], 3),
    "regression": Job(SHAPES["regression"], 4),
}


def with_scikit_learn(job, estimator, X, y, groups):
    selector = SequentialFeatureSelector(
        estimator, n_features_to_select=job.k, direction=job.direction, cv=selecting.inner_folds(y)
    )
    return selector.fit(X, y).get_support(indices=True).tolist()


def with_mlxtend(job, estimator, X, y, groups):
    selector = MlxtendSelector(
        estimator,
        k_features=job.k,
        forward=job.direction == "forward",
        floating=job.floating,
        scoring="r2" if is_regressor(estimator) else "accuracy",
        cv=selecting.inner_folds(y),
        feature_groups=groups,
    )
    chosen = selector.fit(X, y).k_feature_idx_
    if groups is None:
        return list(chosen)
    return [position for position, group in enumerate(groups) if group[0] in chosen]


PEERS = {"scikit-learn": with_scikit_learn, "mlxtend": with_mlxtend}


def peer_inputs(model, estimator, X):
    """The estimator, its matrix, and which of the matrix's columns belong together."""
    numbers = selecting.codes(X)
    if numbers is X:
        return estimator, X, None
    if model == "naive-bayes":
        return naive_bayes.CategoricalNB(), numbers, None
    blocks = [np.eye(int(column.max()) + 1)[column.astype(int)] for column in numbers.T]
    edges = np.cumsum([0] + [block.shape[1] for block in blocks])
    groups = [list(range(start, stop)) for start, stop in pairwise(edges)]
    return estimator, np.hstack(blocks), groups


def peers_for(job, model, estimator, X, y):
    estimator, numbers, groups = peer_inputs(model["use"], estimator, X)
    if job.thinning == 1:
        return [partial(PEERS[peer], job, estimator, numbers, y, groups) for peer in job.peers]
    ours = selecting.through_select(X, y, job.direction, model, k=job.k)
    given = np.union1d(ours, np.arange(0, X.shape[1], job.thinning))
    return [lambda: given[with_scikit_learn(job, estimator, X[:, given], y, None)].tolist()]


def rows(jobs, models):
    for name in jobs:
        job = JOBS[name]
        X, y = job.table()
        for use in models:
            options, classifier, regressor = MODELS[use]
            estimator = regressor if selecting.is_regression(y) else classifier
            if estimator is not None:
                model, search = {"use": use, **options}, {"k": job.k, "floating": job.floating}
                if job.direction == "backward" and "scikit-learn" in job.peers:
                    search["ties"] = "last"  # Of two equal columns, it drops the earlier.
                peers = peers_for(job, model, estimator, X, y)
                timing = selecting.against(
                    peers, X, y, job.direction, model, patience=1.5, **search
                )
                yield name, use, *timing.cells


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--jobs", nargs="+", choices=[*JOBS, "all"], default=["forward"])
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    jobs = JOBS if "all" in arguments.jobs else arguments.jobs
    print_table(["Job", "Model", *selecting.HEADER], rows(jobs, arguments.models))


if __name__ == "__main__":
    main()
