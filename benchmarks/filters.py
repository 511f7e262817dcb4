"""The filters beside the fastest installable peers, on one thread.

Run ``python -m benchmarks.filters [TABLE ...]``. Install fast-select, mrmrs and pyarrow first.
"""

import argparse
import os
import warnings
from functools import partial

os.environ.update(NUMBA_NUM_THREADS="1", RAYON_NUM_THREADS="1", POLARS_MAX_THREADS="1")

import fast_select
import mrmrs
import numpy as np
import polars as pl
from scipy import stats
from sklearn import feature_selection
from sklearn.preprocessing import KBinsDiscretizer
from threadpoolctl import threadpool_limits

import secim
from benchmarks.harness import print_table, race
from benchmarks.selecting import HEADER, SHAPES, against, classes, codes, is_regression
from secim.testing import training_data

MAX_RELIEF_ROWS = 20_000
"""The peer compares all pairs of rows, which takes it many minutes beyond this."""


def in_bins(X, bins=10):
    return KBinsDiscretizer(bins, encode="ordinal", subsample=None).fit_transform(X)


def by_score(score):
    """Turn a function that gives scores into one that gives the positions of the best `k`."""
    return lambda k: sorted(np.argsort(-np.nan_to_num(score()), kind="stable")[:k].tolist())


# Each of these gets the table as numbers, prepares the peer's favourite input outside the timing,
# and gives a function of k. It gives None if the peer does not take such a table.


def variance(X, y, _categorical):
    return by_score(lambda: feature_selection.VarianceThreshold().fit(X).variances_)


def f_test(X, y, _categorical):
    test = feature_selection.f_regression if is_regression(y) else feature_selection.f_classif
    return by_score(lambda: test(X, y)[0])


def t_test(X, y, _categorical):
    if len(set(y)) == 2:
        return by_score(lambda: abs(stats.ttest_ind(X[y == 0], X[y == 1], equal_var=False)[0]))
    return None


def pearson(X, y, _categorical):
    if is_regression(y) or len(set(y)) == 2:
        return by_score(lambda: abs(feature_selection.r_regression(X, y)))
    return None


def mann_whitney(X, y, _categorical):
    if is_regression(y):
        return None
    return by_score(lambda: stats.kruskal(*(X[y == each] for each in np.unique(y)))[0])


def chi2(X, y, _categorical):
    return None if is_regression(y) else by_score(lambda: fast_select.chi2(X, y)[0])


def binned_information(X, y, _categorical):
    if is_regression(y):
        return None
    columns, classes = np.ascontiguousarray(X.T, dtype=np.int32), y.astype(np.int32)
    information = partial(fast_select.calculate_mi_single_pair, backend="cpu")
    return by_score(lambda: np.array([information(column, classes) for column in columns]))


def after_binning(peer):
    """For a peer that takes only whole numbers, on a table that has others."""

    def prepare(X, y, categorical):
        if categorical or is_regression(y):
            return None
        return lambda k: peer(in_bins(X), y, categorical)(k)

    return prepare


def neighbour_information(X, y, categorical):
    kind = "regression" if is_regression(y) else "classif"
    estimate = getattr(feature_selection, f"mutual_info_{kind}")
    return by_score(lambda: estimate(X, y, discrete_features=categorical, random_state=0))


def mrmr(X, y, _categorical):
    frame, target = pl.DataFrame(X), pl.Series(y)
    task = "regression" if is_regression(y) else "classification"
    return lambda k: sorted(
        frame.get_column_index(each.name) for each in mrmrs.mrmr(frame, target, k, task)
    )


def relieff(X, y, _categorical):
    if is_regression(y) or len(X) > MAX_RELIEF_ROWS:
        return None
    peer = fast_select.ReliefF(n_neighbors=10, backend="cpu", n_jobs=1)
    return by_score(lambda: peer.fit(X, y).feature_importances_)


BINNED = {"use": "mutual-info", "estimate": "binned", "bins": 10}
ON_NUMBERS = {
    "variance": (variance, {"use": "variance"}),
    "f-test": (f_test, {"use": "f-test"}),
    "t-test": (t_test, {"use": "t-test"}),
    "correlation": (pearson, {"use": "correlation"}),
    "mann-whitney": (mann_whitney, {"use": "mann-whitney"}),
    "mutual-info": (neighbour_information, {"use": "mutual-info"}),
    "mrmr": (mrmr, {"use": "mrmr", "form": "quotient"}),
    "relieff": (relieff, {"use": "relieff", "samples": MAX_RELIEF_ROWS}),
    "chi2, with binning": (after_binning(chi2), {"use": "chi2", "bins": 10}),
    "binned mutual-info, with binning": (after_binning(binned_information), BINNED),
}
ON_CODES = {
    "chi2": (chi2, {"use": "chi2", "bins": 10}),
    "binned mutual-info": (binned_information, BINNED),
}
JOBS = ON_NUMBERS | ON_CODES

HEADLINE = {
    "10000x1000": (partial(classes, 10_000, 1000), ["mutual-info", "f-test", *ON_CODES], 10),
    "5000x2000": (partial(classes, 5000, 2000), ["mrmr"], 50),
    "2000x500": (partial(classes, 2000, 500), ["relieff"], 10),
}
TABLES = {
    **HEADLINE,
    **{name: (make, JOBS, 10) for name, make in SHAPES.items()},
    "small": (partial(classes, 100, 50), JOBS, 10),
}
"""How to make each table, the jobs to run on it, and how many columns to keep."""


def scoring_seconds(X, y, component):
    """The selector's time on prepared training rows, in the slower of C and Fortran order."""
    layouts = [np.array(X, order=order) for order in "CF"] if isinstance(X, np.ndarray) else [X]
    selector = secim.Selector.named(component)
    calls = [partial(selector.select, training_data(each, y)) for each in layouts]
    with threadpool_limits(1):
        calls[0]()
        return max(seconds for seconds, _ in race(*calls, rounds=9, patience=1.0))


def rows(tables, only):
    for table in tables:
        make, jobs, k = TABLES[table]
        raw, y = make()
        categorical = not isinstance(raw, np.ndarray)
        for job in jobs:
            prepare, component = JOBS[job]
            if only and job not in only:
                continue
            X = in_bins(raw) if job in ON_CODES and not categorical else raw
            if peer := prepare(codes(X), y, categorical):
                options = {"k": k, **component}
                scoring = scoring_seconds(X, y, options)
                # The peers compile on their first call, and the spec needs a quick model.
                prepare(codes(X)[:60, :20].copy(), y[:60], categorical)(1)
                model = "ridge" if is_regression(y) else "naive-bayes"
                timing = against([partial(peer, k)], X, y, options.pop("use"), model, **options)
                peer_seconds, *cells = timing.cells
                yield [table, job, peer_seconds, scoring, f"{timing.peer / scoring:.1f}x", *cells]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(TABLES)}")
    parser.add_argument("--filters", nargs="+", choices=JOBS, help="time only these")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    header = ["Table", "Filter", HEADER[0], "Scoring, s", "Ratio", *HEADER[1:]]
    print_table(header, rows(arguments.tables or HEADLINE, arguments.filters))


if __name__ == "__main__":
    main()
