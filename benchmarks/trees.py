"""Trees, forests and the embedded selectors beside their peers.

    python -m benchmarks.trees [--parts fit boruta ...] [--shapes target wide ...]

The Boruta parts need bankai-boruta and Boruta on PYTHONPATH. The sequential searches with a tree
are in `benchmarks.wrappers`.
"""

import argparse
import warnings
from functools import partial

import numpy as np
from sklearn import ensemble, feature_selection, linear_model, tree
from sklearn.inspection import permutation_importance
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

import secim
from benchmarks import selecting
from benchmarks.harness import print_table, race
from benchmarks.selecting import (
    HEADER,
    SEED,
    SHAPES,
    classes,
    codes,
    inner_folds,
    is_regression,
)
from secim.testing import training_data

TABLES = {"target": partial(classes, 2000, 100), **SHAPES}
TREE = {"use": "tree", "max_depth": 6}
TALL = 100_000
against = partial(selecting.against, rounds=2, patience=1.5)


def peer_tree(y, **options):
    kind = tree.DecisionTreeRegressor if is_regression(y) else tree.DecisionTreeClassifier
    return kind(random_state=SEED, **options)


def peer_forest(y, trees, **options):
    if is_regression(y):
        options = {"max_features": 1 / 3, **options}
        return ensemble.RandomForestRegressor(trees, random_state=SEED, **options)
    return ensemble.RandomForestClassifier(trees, random_state=SEED, **options)


def kept(selector, X, y):
    return np.flatnonzero(selector.fit(codes(X), y).support_).tolist()


def fit(X, y):
    """Fit on four fifths of the rows and predict the rest."""
    data, trees = training_data(X, y), 5 if len(y) > TALL else 100
    fold = data.folds()[0]
    train, test = fold.train, fold.validation

    def ours(model):
        predictor = train.fit(secim.Model.named(model))
        return data.metric.score(test.y, predictor.predict_for(test.X, data.metric.needs))

    def theirs(peer):
        return peer.fit(train.X, train.y).score(test.X, test.y)

    ours(TREE)
    for name, model, peer in [
        ("tree, depth 6", TREE, peer_tree(y, max_depth=6)),
        ("tree", "tree", peer_tree(y)),
        (f"{trees} trees", {"use": "forest", "trees": trees}, peer_forest(y, trees)),
    ]:
        (slow, expected), (fast, score) = race(
            partial(theirs, peer), partial(ours, model), rounds=3, patience=1
        )
        yield [name, slow, fast, f"{slow / fast:.1f}x", expected, score]


def boruta_peers(X, y, trees, rounds):
    from bankai_boruta import BankaiBoruta
    from boruta import BorutaPy

    shared = {"n_estimators": trees, "alpha": 0.01, "random_state": SEED}
    forest = peer_forest(y, trees, max_depth=5, max_features="sqrt")
    # BorutaPy counts its rounds from 1 up to, but not including, max_iter.
    peers = {"BorutaPy": BorutaPy(forest, two_step=False, max_iter=rounds + 1, **shared)}
    if not is_regression(y):
        peers["bankai-boruta"] = BankaiBoruta(max_depth=5, max_iter=rounds, **shared)
    return {name: partial(kept, peer, X, y) for name, peer in peers.items()}


def boruta(X, y):
    """Up to 100 rounds of 100 trees of depth 5."""
    for name, peer in boruta_peers(X, y, trees=100, rounds=100).items():
        yield [name, *against([peer], X, y, "boruta").cells]


def boruta_round(X, y):
    """One round of 100 trees of depth 5, or of 10 on the tall table, beside the faster peer."""
    trees = 10 if len(y) > TALL else 100
    share = (2 * training_data(X, y).as_numbers().X.shape[1]) ** -0.5
    forest = secim.Model.named(
        {"use": "forest", "trees": trees, "max_depth": 5, "column_share": share}
    )
    one_round = secim.Selector.named(
        {"use": "boruta", "model": forest, "max_rounds": 1, "keep_undecided": True}
    )
    (fast, _), *others = race(
        lambda: secim.Select(one_round).fit(X, y),
        *boruta_peers(X, y, trees, 1).values(),
        rounds=2,
        patience=2,
    )
    slow = min(seconds for seconds, _ in others)
    yield [slow, fast, f"{slow / fast:.1f}x"]


def rfe(X, y):
    """Down to 10 columns, a twentieth of them at a time, or a third on the tall table."""
    step = max(1, X.shape[1] // (3 if len(y) > TALL else 20))
    peer = feature_selection.RFE(peer_tree(y, max_depth=6), n_features_to_select=10, step=step)
    yield against([partial(kept, peer, X, y)], X, y, "rfe", TREE, k=10, step=step).cells


def permutation(X, y):
    """The top 10 by 5 shuffles in each of 5 folds; of the wide table, 1,000 columns."""
    X = X[:, :1000] if X.shape[1] > len(y) else X
    numbers = codes(X)

    def peer():
        total = 0
        for train, test in inner_folds(y).split(numbers, y):
            fitted = peer_tree(y, max_depth=6).fit(numbers[train], y[train])
            found = permutation_importance(
                fitted, numbers[test], y[test], n_repeats=5, random_state=SEED
            )
            total += found.importances_mean
        return np.argsort(-total, kind="stable")[:10].tolist()

    yield against([peer], X, y, "importance", TREE, k=10, by="permutation").cells


def lasso(X, y):
    """The penalty chosen on 5 folds. The peer takes the best one, and so keeps more columns."""
    data = training_data(X, y)
    indicators, sources = data.as_numbers().X, data.indicators.sources

    def peer():
        numbers, folds = scale(indicators), inner_folds(y)
        if is_regression(y):
            used = linear_model.LassoCV(cv=folds).fit(numbers, y).coef_ != 0
        else:
            model = linear_model.LogisticRegressionCV(
                l1_ratios=[1], solver="liblinear", scoring="neg_log_loss", cv=folds
            )
            targets = [y] if y.max() == 1 else [y == label for label in np.unique(y)]
            used = np.any([model.fit(numbers, target).coef_[0] for target in targets], axis=0)
        return np.unique(sources[used]).tolist()

    yield against([peer], X, y, "lasso").cells


HEADERS = {
    fit: ["Model", "scikit-learn, s", "secim, s", "Ratio", "Its score", "secim's"],
    boruta: ["Peer", *HEADER],
    boruta_round: HEADER[:3],
    rfe: HEADER,
    permutation: HEADER,
    lasso: HEADER,
}
PARTS = {part.__name__: part for part in HEADERS}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--shapes", nargs="+", choices=TABLES)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in arguments.parts:
        part = PARTS[name]
        print(f"\n{name}: {part.__doc__}\n")
        shapes = arguments.shapes or (["target"] if part is boruta else TABLES)
        rows = ([shape, *row] for shape in shapes for row in part(*TABLES[shape]()))
        with threadpool_limits(1):
            print_table(["Table", *HEADERS[part]], rows)


if __name__ == "__main__":
    main()
