"""Do the scores, intervals and verdicts mean what they say? Seeded tables with known answers.

Every table goes through `secim.run` with the default split and model, and the 5 best columns by
F test. A table's class sizes are fixed, so each fold's score is an unbiased estimate of the
procedure's expected score, and their mean over all tables of a case is taken as its true value.
"""

import argparse
import logging

import numpy as np
import polars as pl
from joblib import Parallel, delayed

import secim
from benchmarks.harness import print_table

# Rows, columns, share of positive rows.
CASES = [
    (60, 10, 0.5),
    (60, 300, 0.5),
    (60, 10, 0.05),
    (100, 300, 0.05),
    (200, 10, 0.2),
    (200, 100, 0.5),
    (1000, 10, 0.05),
    (1000, 50, 0.5),
]
SHIFTS = [1.2, 0.8, 0.4]


def run_one(case, seed, metric, signal):
    logging.getLogger("secim").setLevel(logging.ERROR)
    n_rows, n_columns, share = case
    rng = np.random.default_rng([seed, n_rows, n_columns, signal])
    y = rng.permutation(n_rows) < round(share * n_rows)
    X = rng.normal(size=(n_rows, n_columns))
    if signal:
        X[:, : len(SHIFTS)] += np.outer(y, SHIFTS)
    spec = {
        "seed": seed,
        "metric": metric,
        "data": {"target": "y"},
        "selectors": {"top": {"use": "f-test", "k": 5}},
        "checks": {"leak": not signal},
    }
    result = secim.run(spec, pl.DataFrame(X).with_columns(y=y), jobs=1)
    top = result["top"]
    return {
        "tests": [row.test for row in result.results],
        "intervals": [row.interval for row in result.results],
        "gain": top.gain,
        "gain_interval": top.gain_interval,
        "leaky": top.leaky_test,
        "beats": result.verdict.beats_baseline,
    }


def simulate(case, metric, signal, options):
    seeds = range(options.first_seed, options.first_seed + options.tables)
    runs = Parallel(options.jobs)(delayed(run_one)(case, seed, metric, signal) for seed in seeds)
    return {key: np.array([run[key] for run in runs]) for key in runs[0]}


def label(case):
    return f"{case[0]:,} × {case[1]}, {case[2]:.0%}"


def noise_rows(options):
    for case in CASES:
        for metric in ("roc_auc", "balanced_accuracy"):
            runs = simulate(case, metric, False, options)
            tests = runs["tests"][:, 1]
            errors = (tests.mean() - 0.5) / (tests.std(ddof=1) / len(tests) ** 0.5)
            figures = f"{tests.mean():.3f}", f"{errors:+.1f}", f"{runs['leaky'].mean():.3f}"
            yield label(case), metric, *figures, f"{runs['beats'].mean():.1%}"


def guessing_rows(options):
    for metric in ("f1", "f1_macro", "precision", "average_precision"):
        runs = simulate((100, 20, 0.3), metric, False, options)
        yield metric, f"{runs['tests'][:, 1].mean():.3f}", f"{runs['beats'].mean():.1%}"


def covered(values, intervals):
    truth = values.mean(axis=0)
    return ((intervals[..., 0] <= truth) & (truth <= intervals[..., 1])).mean(axis=0)


def signal_rows(options):
    coverages = []
    for case in CASES:
        for metric in ("accuracy", "roc_auc"):
            runs = simulate(case, metric, True, options)
            of_all, of_top = covered(runs["tests"], runs["intervals"])
            coverages.append([of_top, of_all, covered(runs["gain"], runs["gain_interval"])])
            width = np.diff(runs["intervals"][:, 1]).mean()
            figures = f"{runs['tests'][:, 1].mean():.3f}", f"{width:.3f}"
            shares = [f"{share:.1%}" for share in [*coverages[-1], runs["beats"].mean()]]
            yield label(case), metric, *figures, *shares
    yield "Mean", "", "", "", *(f"{share:.1%}" for share in np.mean(coverages, axis=0)), ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["noise", "guessing", "signal"])
    parser.add_argument("--tables", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    if options.part == "noise":
        header = ["Mean score", "Standard errors from 0.5", "Leaky twin", "Beats baseline"]
        print_table(["Table", "Metric", *header], noise_rows(options))
    elif options.part == "guessing":
        print_table(["Metric", "Mean score", "Beats baseline"], guessing_rows(options))
    else:
        covers = ["Covers", "Covers `all`", "Covers gain", "Beats baseline"]
        print_table(["Table", "Metric", "True score", "Width", *covers], signal_rows(options))


if __name__ == "__main__":
    main()
