"""How few columns, at how little loss? secim's defaults beside RFECV, Boruta and the lasso.

Boruta needs the package `boruta`.
"""

import argparse
import logging
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn import ensemble, feature_selection, linear_model, model_selection, pipeline
from threadpoolctl import threadpool_limits

import secim
from benchmarks import suite
from benchmarks.harness import print_table, race


def auto(trial):
    selected = secim.Select().fit(trial.X.iloc[trial.train], trial.y.iloc[trial.train])
    return np.flatnonzero(selected.support_)


def verdict(trial):
    """What the one-step study recommends; all columns if it recommends nothing."""
    frame = pd.concat([trial.X, trial.y.rename("target")], axis=1).iloc[trial.train]
    task = "classification" if trial.has_classes else "regression"
    row = secim.run(frame, target="target", task=task, jobs=1).recommended
    return trial.X.columns.get_indexer(row.columns if row else trial.X.columns)


def rfecv_of(trial):
    scoring = "roc_auc_ovr" if trial.has_classes else "r2"
    return feature_selection.RFECV(
        trial.boosting(importance_type="gain"), step=0.1, cv=3, scoring=scoring
    )


def rfecv(trial):
    fitted = rfecv_of(trial).fit(trial.codes[0][trial.train], trial.target[trial.train])
    return np.flatnonzero(fitted.support_)


def boruta(trial):
    from boruta import BorutaPy

    kind = ensemble.RandomForestClassifier if trial.has_classes else ensemble.RandomForestRegressor
    X = trial.codes[0][trial.train]
    X = np.where(np.isnan(X), np.nan_to_num(np.nanmedian(X, axis=0)), X)
    forest = kind(max_depth=5, max_features="sqrt")
    selector = BorutaPy(forest, n_estimators=100, max_iter=40, random_state=0)
    return np.flatnonzero(selector.fit(X, trial.target[trial.train]).support_)


def lasso(trial):
    X, sources = trial.numbers(range(trial.X.shape[1]))
    model = linear_model.LassoCV(cv=3)
    if trial.has_classes:
        strengths = np.logspace(-2.5, 0.5, 7)
        liblinear = linear_model.LogisticRegressionCV(
            Cs=strengths, cv=3, l1_ratios=[1], solver="liblinear", scoring="neg_log_loss"
        )
        model = liblinear.set_params(use_legacy_attributes=False, random_state=0)
    y, used = trial.target[trial.train], np.zeros(len(sources), bool)
    targets = [y == each for each in np.unique(y)] if trial.has_classes else [y]
    for target in targets[-1:] if len(targets) == 2 else targets:
        used |= model.fit(X[trial.train], target).coef_.ravel() != 0
    return np.unique(sources[used])


def everything(trial):
    return np.arange(trial.X.shape[1])


METHODS = {each.__name__: each for each in (auto, verdict, rfecv, boruta, lasso)}


def prepared(name, seed, folder):
    """A table's trials, once the libraries and the kernels are loaded."""
    logging.getLogger("secim").setLevel(logging.ERROR)
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    trials = suite.trials(name, seed, folder)
    secim.Select().fit(trials[0].X.iloc[:60, :20], trials[0].y.iloc[:60])
    return trials


def measure(name, seed, options):
    """For each method: the mean size, the judge's score and the mean CPU seconds."""
    trials, figures = prepared(name, seed, options.tables), []
    for method in [everything, *(METHODS[each] for each in options.methods)]:
        rows = []
        for trial in trials:
            start = time.process_time()
            columns = method(trial)
            rows.append([len(columns), time.process_time() - start, *trial.judged(columns)])
        size, seconds, *scores = np.mean(rows, axis=0)
        figures.append([size, max(scores), seconds])
    return figures


def share_of_copies(name, seed, options):
    """The share of what `auto` keeps that are shuffled copies, with one added for each column."""
    trials, rng = prepared(name, seed, options.tables), np.random.default_rng(seed)
    X, y = trials[0].X, trials[0].y
    copies = pd.DataFrame({f"copy of {each}": rng.permutation(X[each]) for each in X})
    both = pd.concat([X, copies.astype(dict(zip(copies, X.dtypes, strict=True)))], axis=1)
    kept = [auto(suite.Trial(both, y, trial.train, trial.test)) for trial in trials]
    return np.mean([np.mean(columns >= X.shape[1]) for columns in kept])


def by_table(function, options):
    """The function's mean over the seeds, for each table."""
    names, seeds = suite.table_names(options.tables), options.seeds
    calls = [delayed(function)(name, seed, options) for name in names for seed in seeds]
    results = np.array(Parallel(options.jobs)(calls))
    return names, results.reshape(len(names), len(seeds), *results.shape[1:]).mean(axis=1)


def geometric_mean(values):
    return np.exp(np.log(values).mean(axis=0))


def print_quality(options):
    names, figures = by_table(measure, options)
    sizes, scores, seconds = np.moveaxis(figures, -1, 0)
    shortfalls, methods = (scores[:, :1] - scores).clip(0), ["all", *options.methods]
    summary = [
        [f"{size:.1f}" for size in geometric_mean(sizes.clip(1))],
        [f"{each:.4f}" for each in shortfalls.mean(axis=0)],
        [f"{each:.3f}" for each in shortfalls.max(axis=0)],
        ["", *(f"{each:.2f}" for each in geometric_mean(seconds[:, 1:]))],
    ]
    header = ["Method", "Size", "Mean shortfall", "Worst", "Seconds"]
    print_table(header, zip(methods, *summary, strict=True))
    print()
    cells = [[f"{size:,.0f}, {score:.3f}" for size, score, _ in row] for row in figures]
    print_table(["Table", *methods], ([name, *row] for name, row in zip(names, cells, strict=True)))


def print_copies(options):
    names, shares = by_table(share_of_copies, options)
    rows = zip([*names, "Mean"], [*shares, shares.mean()], strict=True)
    print_table(["Table", "Copies"], ([name, f"{share:.1%}"] for name, share in rows))


def study_rows(options):
    """Wall-clock seconds on two cores, with both sides warm."""
    ratios = []
    for name in suite.table_names(options.tables):
        trial = prepared(name, options.seeds[0], options.tables)[0]
        frame = pd.concat([trial.X, trial.y.rename("target")], axis=1)
        task = "classification" if trial.has_classes else "regression"
        nested = pipeline.make_pipeline(selector := rfecv_of(trial), trial.boosting())

        def script(trial=trial, nested=nested, scoring=selector.scoring):
            X, y = trial.codes[0], trial.target
            model_selection.cross_val_score(nested, X, y, cv=5, scoring=scoring, n_jobs=2)

        def study(frame=frame, task=task):
            secim.run(frame, target="target", task=task, jobs=2)

        rounds = 1 if ratios else 2  # The first table also warms both sides up.
        (ours, _), (theirs, _) = race(
            study, script, rounds=rounds, patience=99, clock=time.monotonic
        )
        ratios.append(ours / theirs)
        yield name, ours, theirs, ratios[-1]
    yield "Geometric mean", "", "", float(geometric_mean(ratios))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["quality", "copies", "study"])
    parser.add_argument("--methods", nargs="+", choices=list(METHODS), default=list(METHODS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    parser.add_argument("--tables", type=Path, help="Another folder of Parquet files.")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    if options.part == "study":
        print_table(["Table", "secim, s", "Nested RFECV, s", "Ratio"], study_rows(options))
    else:
        {"quality": print_quality, "copies": print_copies}[options.part](options)


if __name__ == "__main__":
    main()
