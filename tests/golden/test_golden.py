"""Every selector, model and solver, and each shipped spec, gives the result on record.

After a change that is meant to alter one, record anew: ``python -m tests.golden.test_golden``.
"""

import json
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import secim
from secim.api.registry import installed
from tests.studies import MODELS, SELECTORS, quick, spec_of

RECORD = Path(__file__).with_name("results.json")
SPECS = Path(__file__).parents[2] / "specs"
SOLVERS = [offer.component.name for offer in installed().offers("solver")]


def table(kind):
    """Three classes from numbers; a number from mixed columns; two classes from a wide table."""
    rng = np.random.default_rng(11)
    n_rows, n_columns = {"numeric": (150, 8), "mixed": (120, 4), "wide": (40, 120)}[kind]
    X = rng.normal(size=(n_rows, n_columns))
    y = 2 * X[:, 0] + X[:, 1] - X[:, 2] * X[:, 3] + rng.normal(0, 0.5, n_rows)
    frame = pl.DataFrame(X).rename({"column_0": "signal", "column_1": "colour"})
    if kind != "mixed":
        return frame.with_columns(y=np.digitize(y, [-1, 1] if kind == "numeric" else [0]))
    return frame.with_columns(
        colour=np.array(["red", "green", "blue"])[np.digitize(X[:, 1], [-0.5, 0.5])],
        flag=X[:, 2] > 0,
        day=np.datetime64("2024-01-01") + rng.integers(0, 300, n_rows),
        count=rng.poisson(2, n_rows),
        y=y,
    )


def figures(spec, frame=None, **options):
    try:
        result = secim.run(spec, frame, jobs=1, **options)
    except secim.InputError:
        return "refused"
    rows = {
        row.name: [row.columns, row.test, *(row.interval or ()), row.claimed, row.leak]
        for row in result.results[1:]
    }
    return {"all": result["all"].test, "use": result.verdict.recommended, **rows}


def of_selector(name, kind):
    small = {"stability": {"halves": 10}, "exhaustive": {"max_columns": 2}}.get(name, {})
    return figures(spec_of({"it": quick(name) | small}), table(kind))


def of_model(name, kind):
    estimator = "SVR" if kind == "mixed" else "SVC"
    model = {"use": name, **({"estimator": estimator} if name == "sklearn" else {})}
    metric = {"numeric": "f1_macro", "mixed": "mean_absolute_error", "wide": "roc_auc"}[kind]
    return figures(
        spec_of({"it": {"use": "forward", "k": 2}}, model=model, metric=metric), table(kind)
    )


def of_solver(name, kind):
    frame = table(kind)[:14].with_columns(pl.col("y") > 0)
    frame = frame.select(*frame.columns[:-1][:10], "y")
    found = secim.find_reducts(frame, "y", solver=name, discretise="quantile", bins=3, jobs=1)
    return {"core": found.core, "count": found.count, "first": sorted(found)[:5]}


def of_spec(name):
    if name == "comparison":
        return [each.mean_ranks for each in secim.run(SPECS / "comparison.toml", jobs=1).rankings]
    return figures(SPECS / f"{name}.toml", plugins=[SPECS / "gurultu.py"])


CASES = {
    f"{function.__name__[3:]} {name} on {kind}": partial(function, name, kind)
    for function, names in [(of_selector, SELECTORS), (of_model, MODELS), (of_solver, SOLVERS)]
    for name in names
    for kind in ("numeric", "mixed", "wide")
} | {f"spec {file.stem}": partial(of_spec, file.stem) for file in sorted(SPECS.glob("*.toml"))}


@pytest.mark.parametrize("case", CASES)
def test_the_result_is_the_one_on_record(case):
    def close_to(text):
        return pytest.approx(float(text), rel=1e-6, abs=1e-9)

    recorded = json.loads(RECORD.read_text("utf-8"), parse_float=close_to)
    assert json.loads(json.dumps(CASES[case]())) == recorded[case]


if __name__ == "__main__":
    lines = [f"{json.dumps(case)}: {json.dumps(compute())}" for case, compute in CASES.items()]
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
