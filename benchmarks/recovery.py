"""Which selector finds what: tables whose useful columns are known, each selector at its defaults.

A cell gives the share of the known signals that the splits' selections hold, their mean size, the
honest accuracy, and the seconds for one selection. Each table has the model that suits it.
"""

import argparse
import logging
from statistics import fmean

import numpy as np
import polars as pl

import secim
from benchmarks.harness import print_table, public_data, runs_on_the_cpu_clock
from secim.api.registry import installed

MADELON = [
    28,
    48,
    64,
    105,
    128,
    153,
    241,
    281,
    318,
    336,
    338,
    378,
    433,
    442,
    451,
    453,
    455,
    472,
    475,
    493,
]
COMPOSED = {
    "chain": {"steps": [{"use": "relieff", "k": 20}, "forward"]},
    "vote": {"selectors": ["f-test", "relieff", "importance"]},
    "best-of": {"selectors": ["mrmr", "relieff", "importance"]},
}
TOO_SLOW = {("backward", "madelon")}
NOT_METHODS = {"fixed", "sklearn", "auto"}  # benchmarks.quality measures auto.


def made(X, y, signals, model):
    """A table, its signals (each the columns that carry it), and its model."""
    frame = pl.DataFrame(X, schema=[f"x{each}" for each in range(X.shape[1])]).with_columns(y=y)
    # Shuffled, since ties go to the earlier column.
    order = np.random.default_rng(1).permutation(X.shape[1]).tolist()
    return frame[:, [*order, -1]], [{f"x{each}" for each in signal} for signal in signals], model


def linear(rng):
    X = rng.normal(size=(500, 50))
    y = X[:, :5] @ [2, 1.5, 1, 1, 0.7] + rng.logistic(size=500) > 0
    return made(X, y, [[each] for each in range(5)], "logistic")


def parity(rng):
    X = rng.integers(2, size=(500, 15))
    return made(X, X[:, :3].sum(axis=1) % 2, [[0], [1], [2]], {"use": "tree", "max_depth": 12})


def copies(rng):
    sources = rng.normal(size=(500, 4))
    twins = np.repeat(sources, 8, axis=1) + rng.normal(0, 0.1, size=(500, 32))
    y = sources @ [2.5, 1.5, 1, 1] + rng.logistic(size=500) > 0
    X = np.hstack([twins, rng.normal(size=(500, 18))])
    return made(X, y, [range(start, start + 8) for start in range(0, 32, 8)], "logistic")


def wide(rng):
    y, X = np.arange(80) % 2, rng.normal(size=(80, 2000))
    X[:, :5] += 1.2 * y[:, None]
    return made(X, y, [[each] for each in range(5)], "logistic")


def public(name, signals, model):
    frame = pl.read_csv(public_data() / f"uci/{name}.csv")
    frame = frame.rename({frame.columns[-1]: "y"})
    return frame, [{frame.columns[each]} for each in signals], model


TABLES = {
    "linear": linear,
    "copies": copies,
    "wide": wide,
    "parity": parity,
    "monk1": lambda rng: public("monk1", [0, 1, 4], {"use": "tree", "max_depth": 12}),
    "madelon": lambda rng: public("madelon", MADELON, {"use": "tree", "max_depth": 8}),
}


def cells(table, names):
    frame, signals, model = TABLES[table](np.random.default_rng(0))
    selectors = {name: {"use": name, **COMPOSED.get(name, {})} for name in names}
    spec = {"data": {"target": "y"}, "model": model, "split": {"repeats": 1}}
    for name in ["all", *names]:
        if (name, table) in TOO_SLOW:
            yield "not run"
            continue
        try:
            # One run each, so that a selector which refuses the table does not stop the others.
            chosen = {"it": selectors.get(name, "variance")}
            result = secim.run({**spec, "selectors": chosen}, frame, jobs=1)
        except secim.InputError:
            yield "refused"
            continue
        row = result["all" if name == "all" else "it"]
        assert row.error is None, row.error
        found = fmean(bool(signal & set(s.columns)) for s in row.splits for signal in signals)
        size = fmean(len(split.columns) for split in row.splits)
        yield f"{found:.0%} in {size:.0f}, {row.test:.2f}, {row.seconds / len(row.splits):.3f} s"


def main():
    methods = [offer.component.name for offer in installed().offers("selector")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--selectors", nargs="+", default=sorted(set(methods) - NOT_METHODS))
    options = parser.parse_args()
    logging.getLogger("secim").setLevel(logging.ERROR)
    # Compile every kernel first.
    list(cells("monk1", options.selectors))
    columns = [cells(table, options.selectors) for table in options.tables]
    names = [f"`{name}`" for name in ["all", *options.selectors]]
    with runs_on_the_cpu_clock():
        print_table(["Selector", *options.tables], zip(names, *columns, strict=True))


if __name__ == "__main__":
    main()
