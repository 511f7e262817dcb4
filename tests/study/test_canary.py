"""Scrambling a split's test rows changes nothing that was selected or learned for that split."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import secim
from secim.api.registry import installed
from secim.study.jobs import Job, perform
from secim.study.plan import make_plan
from tests.studies import MODELS, SELECTORS, mixed_frame, quick, spec_of

N_ROWS = 72
ROLES = {
    "patient": np.arange(N_ROWS) // 3,
    "visit": np.arange(N_ROWS) // 2,
    "weight": 1 + np.arange(N_ROWS) % 5,
    "part": np.array(["train", "train", "valid", "test"] * (N_ROWS // 4)),
}
SPLITS = {
    "kfold": ({"folds": 3, "repeats": 1}, {}),
    "groups": ({"folds": 3, "repeats": 1}, {"group": "patient"}),
    "time": ({"folds": 2}, {"time": "visit"}),
    "holdout": ({"use": "holdout"}, {}),
    "column": ({"use": "column", "column": "part"}, {}),
    "validation": ({"use": "column", "column": "part", "validation": "valid"}, {}),
}


def scrambled(frame, rows):
    """Other values in these rows: far-off numbers, new levels, new gaps and flipped targets."""
    other = mixed_frame(N_ROWS, seed=99).with_columns(
        pl.col("noise", "signal", "gappy") * 1000 + 500,
        colour=pl.lit("0") + pl.col("colour"),
        y=1 - frame["y"] if frame["y"].dtype.is_integer() else frame["y"] * 100,
        weight=frame["weight"] * 50,
    )
    hit = pl.Series(np.isin(np.arange(N_ROWS), rows))
    return frame.with_columns(other[name].zip_with(hit, frame[name]) for name in other.columns)


def assert_blind_to_test_rows(kind, selector, data=None, **tables):
    split, roles = SPLITS[kind]
    roles, split = roles | (data or {}), {**split, "inner_folds": 2}
    ignore = [name for name in ROLES if name not in [*roles.values(), split.get("column")]]
    spec = spec_of({"it": selector}, {**roles, "ignore": ignore}, split=split, **tables)
    frame = mixed_frame(N_ROWS).with_columns(**ROLES)
    if "transform" in roles:
        frame = frame.with_columns(y=(pl.col("y") + pl.col("noise") / 9).exp())
    plan = make_plan(spec, frame, installed())
    last = len(plan.splits) - 1
    other = make_plan(spec, scrambled(frame, plan.splits[last].test), installed())
    before, after = (
        perform(each, Job("it", last)) for each in (plan, replace(other, splits=plan.splits))
    )
    assert (before.error, after.error) == (None, None)
    assert (
        len({each.selected.model_dump_json(exclude={"seconds"}) for each in (before, after)}) == 1
    )
    assert before.scores[0].train == after.scores[0].train
    assert before.scores[0].model == after.scores[0].model
    return before.scores[0].test, after.scores[0].test


@pytest.mark.parametrize("kind", SPLITS)
@pytest.mark.parametrize("name", SELECTORS)
def test_no_selector_sees_test_rows(name, kind):
    assert_blind_to_test_rows(kind, quick(name), metric="neg_log_loss")


@pytest.mark.parametrize("name", MODELS)
def test_no_model_sees_test_rows(name):
    model = {"use": name, **({"estimator": "SVC", "scale": True} if name == "sklearn" else {})}
    selector = {"use": "forward", "k": 3}
    before, after = assert_blind_to_test_rows("holdout", selector, model=model, metric="roc_auc")
    assert before != after, "the scrambled rows are the ones that it was tested on"


@pytest.mark.parametrize("kind", SPLITS)
@pytest.mark.parametrize("name", ["auto", "forward", "f-test", "lasso"])
@pytest.mark.parametrize(
    ("data", "model"),
    [
        ({}, {"use": "knn", "tune": {"k": [1, 3, 5, 9, 15]}}),
        ({"weight": "weight"}, {"use": "logistic", "class_weight": "balanced"}),
        ({"transform": "log", "weight": "weight"}, {"use": "ridge", "tune": {"alpha": [1, 30]}}),
    ],
    ids=["tune", "weights", "transform"],
)
def test_nor_do_tuning_weights_and_the_transform(data, model, name, kind):
    before, after = assert_blind_to_test_rows(kind, {"use": name, "k": 2}, data, model=model)
    assert before != after


@pytest.mark.parametrize("name", ["auto", "forward"])
def test_nothing_is_learned_from_the_outside_cohort(name):
    frame = mixed_frame(N_ROWS).with_columns(weight=ROLES["weight"])
    cohort = mixed_frame(N_ROWS, seed=3).with_columns(weight=ROLES["weight"])
    model = {"use": "logistic", "tune": {"C": [0.01, 1]}}
    before, after = (
        secim.run(
            spec_of({"it": name}, {"test": each, "weight": "weight"}, model=model), frame, jobs=1
        )
        for each in (cohort, scrambled(cohort, np.arange(N_ROWS)))
    )
    assert (before["it"].splits, before.verdict) == (after["it"].splits, after.verdict)
    assert np.array_equal(*(each.fit("it").predict_proba(cohort) for each in (before, after)))
    assert before["it"].cohort != after["it"].cohort
