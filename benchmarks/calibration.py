"""Do the scores, intervals and verdicts mean what they say? Seeded tables with known answers.

Every table goes through `secim.run`. Its rows are drawn at random, so each split's score is an
unbiased estimate of the procedure's expected score, and the mean over all tables of a case is taken
as the true value.
"""

import argparse
import logging
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
import polars as pl
from joblib import Parallel, delayed

import secim
from benchmarks.harness import print_table

SHIFTS = np.array([1.2, 0.8, 0.4])
ROWS_A_GROUP, PERSISTENCE = 5, 0.7
SELECTORS = {
    "f-test": {"use": "f-test", "k": 5},
    "forward": {"use": "forward", "max_columns": 5},
    "auto": {"use": "auto"},
}


@dataclass(frozen=True)
class Case:
    n_rows: int
    n_columns: int
    share: float | None
    """Of positive rows; None for a numeric target."""
    metric: str
    design: str = "5 × 3"
    selector: str = "f-test"

    @property
    def cells(self):
        size = f"{self.n_rows:,} × {self.n_columns}" + (f", {self.share:.0%}" if self.share else "")
        return size, self.metric, self.design, self.selector

    def table(self, seed, signal):
        rng = np.random.default_rng([seed, self.n_rows, self.n_columns, signal])
        X, last = np.split(self._normal(rng), [self.n_columns], axis=1)
        if self.share is None:
            y = last[:, 0] + signal * X[:, :3] @ SHIFTS / 1.5
        else:
            y = last[:, 0] > NormalDist().inv_cdf(1 - self.share)
            if y.sum() < 3:  # Too few for folds.
                return self.table(seed + 10**6, signal)
            X[:, :3] += signal * np.outer(y, SHIFTS)
        steps = np.arange(self.n_rows)
        roles = {"groups": {"who": steps // ROWS_A_GROUP}, "time": {"when": steps}}
        return pl.DataFrame(X).with_columns(y=y, **roles.get(self.design, {}))

    def _normal(self, rng):
        """Standard normal cells. Rows of a group, or near in time, resemble each other."""
        cells = rng.normal(size=(self.n_rows, self.n_columns + 1))
        if self.design == "groups":
            shared = rng.normal(size=cells.shape)[np.arange(self.n_rows) // ROWS_A_GROUP]
            return (cells + shared) / 2**0.5
        for row in range(1, self.n_rows) if self.design == "time" else ():
            cells[row] = PERSISTENCE * cells[row - 1] + (1 - PERSISTENCE**2) ** 0.5 * cells[row]
        return cells

    def spec(self, seed):
        roles = {"groups": {"group": "who"}, "time": {"time": "when"}}.get(self.design, {})
        splits = {"holdout": "holdout", "5 × 1": {"repeats": 1}}
        return {
            "seed": seed,
            "metric": self.metric,
            "data": {"target": "y", **roles},
            "split": splits.get(self.design, "kfold"),
            "selectors": {"top": SELECTORS[self.selector]},
            "checks": {"curve": False, "other_models": False},
        }


SHAPES = [
    (60, 10, 0.5),
    (60, 300, 0.5),
    (60, 10, 0.05),
    (100, 300, 0.05),
    (200, 10, 0.2),
    (200, 100, 0.5),
    (1000, 10, 0.05),
    (1000, 50, 0.5),
]
CASES = [
    *(Case(*shape, metric) for shape in SHAPES for metric in ("accuracy", "roc_auc")),
    Case(60, 10, None, "r2"),
    Case(100, 300, None, "r2"),
    Case(500, 30, None, "r2"),
    Case(200, 20, None, "mean_squared_error"),
    Case(200, 20, None, "mean_absolute_error"),
    *(
        Case(300, 30, share, metric, design)
        for design in ("5 × 1", "groups", "time", "holdout")
        for share, metric in [(0.5, "accuracy"), (0.3, "roc_auc"), (None, "r2")]
    ),
    Case(80, 300, 0.5, "roc_auc", "5 × 1"),
    Case(150, 15, 0.5, "accuracy", "5 × 1", "forward"),
    Case(150, 15, None, "r2", "5 × 1", "forward"),
    Case(120, 12, 0.5, "roc_auc", "5 × 1", "auto"),
]
GUESSING = [
    Case(100, 20, 0.3, metric) for metric in ("f1", "f1_macro", "precision", "average_precision")
]


def run_one(case, seed, signal):
    logging.getLogger("secim").setLevel(logging.ERROR)
    result = secim.run(case.spec(seed), case.table(seed, signal), jobs=1)
    everything, top = result.results[:2]
    return {
        "estimates": [top.test, everything.test, top.gain],
        "intervals": [top.interval, everything.interval, top.gain_interval],
        "baseline": result.baseline,
        "beats": result.verdict.beats_baseline,
    }


def simulate(case, signal, options):
    count = options.tables // (4 if case.selector == "auto" else 1)
    seeds = range(options.first_seed, options.first_seed + count)
    runs = Parallel(options.jobs)(delayed(run_one)(case, seed, signal) for seed in seeds)
    return {key: np.array([run[key] for run in runs]) for key in runs[0]}


def noise_rows(options):
    for case in [*CASES, *GUESSING]:
        case = replace(case, metric="balanced_accuracy") if case.metric == "accuracy" else case
        runs = simulate(case, False, options)
        means = runs["estimates"][:, 0].mean(), runs["baseline"].mean()
        yield *case.cells, *(f"{mean:.3f}" for mean in means), f"{runs['beats'].mean():.1%}"


def signal_rows(options):
    coverages, widths = [], []
    for case in CASES:
        runs = simulate(case, True, options)
        truth, (lows, highs) = runs["estimates"].mean(axis=0), np.moveaxis(runs["intervals"], -1, 0)
        coverages.append(((lows <= truth) & (truth <= highs)).mean(axis=0))
        widths.append((highs - lows).mean(axis=0) / (2 * 1.96 * runs["estimates"].std(axis=0)))
        yield *case.cells, *_figures(coverages[-1], widths[-1]), f"{runs['beats'].mean():.0%}"
    yield "Mean", "", "", "", *_figures(np.mean(coverages, axis=0), np.mean(widths, axis=0)), ""


def _figures(coverages, widths):
    return [f"{share:.1%}, {width:.2f}" for share, width in zip(coverages, widths, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["noise", "signal"])
    parser.add_argument("--tables", type=int, default=400)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    header = ["Table", "Metric", "Split", "Selector"]
    if options.part == "noise":
        print_table([*header, "Mean score", "Baseline", "Beats baseline"], noise_rows(options))
    else:
        print_table([*header, "Score", "`all`", "Gain", "Beats baseline"], signal_rows(options))


if __name__ == "__main__":
    main()
