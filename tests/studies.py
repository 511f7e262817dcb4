"""Small seeded tables and specs, for the tests of whole runs."""

import numpy as np
import polars as pl

from secim import Task
from secim.api.registry import installed

SELECTORS = [offer.component.name for offer in installed().offers("selector")]
MODELS = [offer.component.name for offer in installed().offers("model")]
METRICS = {offer.component.name: offer.component() for offer in installed().offers("metric")}


def mixed_frame(n_rows=90, seed=0, classes=2):
    """Every kind of column, with gaps. `signal` and `colour` predict `y`; 0 classes is a number."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(n_rows) % classes if classes else rng.normal(size=n_rows)
    colour = np.where(y + rng.normal(0, 0.4, n_rows) > 0.5, "red", rng.choice(["a", "b"], n_rows))
    gaps = pl.Series(rng.random(n_rows) < 0.1)
    frame = pl.DataFrame(
        {
            "noise": rng.normal(size=n_rows),
            "signal": 2 * y + rng.normal(size=n_rows),
            "colour": colour,
            "gappy": rng.normal(size=n_rows),
            "flag": rng.random(n_rows) < 0.5,
            "day": np.datetime64("2024-01-01") + rng.integers(0, 300, n_rows),
            "y": y,
        }
    )
    return frame.with_columns(pl.when(~gaps).then(pl.col("colour", "gappy")))


def spec_of(selectors=None, data=None, **tables):
    """A quick spec for a frame whose target is `y`."""
    return {
        "data": {"target": "y", **(data or {})},
        "split": {"folds": 3, "repeats": 1, "inner_folds": 2},
        "selectors": selectors or {"top": {"use": "f-test", "k": 2}},
        **tables,
        "checks": {"other_models": False, **tables.get("checks", {})},
    }


def timeless(result):
    """A result's JSON, less the times."""
    rows = [{**row, "seconds": None} for row in result["results"]]
    return {**result, "results": rows}


def quick(name):
    """A selector's table, with the options that it needs, and a small effort."""
    inner = [{"use": "f-test", "k": 3}, {"use": "forward", "k": 2}]
    options = {
        "fixed": {"columns": ["signal", "colour"]},
        "chain": {"steps": inner},
        "vote": {"selectors": inner},
        "best-of": {"selectors": inner},
        "sklearn": {"estimator": "VarianceThreshold", "params": {"threshold": 0.3}},
    }
    return {"use": name, **options.get(name, {})}


def task_of(n_classes):
    """The task of a target with this many classes, where none is a number."""
    return {0: Task.REGRESSION, 2: Task.BINARY}.get(n_classes, Task.MULTICLASS)
