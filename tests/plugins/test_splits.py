import numpy as np
import polars as pl
import pytest

import secim
from secim.api.registry import installed
from secim.study.plan import make_plan
from secim.testing import ContractError, check_metric, check_split
from tests.studies import METRICS, mixed_frame, spec_of

ROWS = np.arange(90)


def plan_of(split, data=None, **columns):
    return make_plan(
        spec_of(data=data, split=split), mixed_frame().with_columns(**columns), installed()
    )


@pytest.mark.parametrize(
    "split", ["kfold", "holdout", "leave-one-out", {"use": "column", "column": "part"}]
)
def test_the_contract_of_a_split(split):
    check_split(split)


@pytest.mark.parametrize("name", METRICS)
def test_the_contract_of_a_metric(name):
    check_metric(name)


class Alternate(secim.Splitter):
    """It pays no heed to groups or time."""

    name = "alternate"

    def split(self, rows, metric, seed):
        return [secim.Split.of(len(rows), rows.positions % 4 > 1, rows.positions % 4 < 2)]


class Misses(secim.Metric):
    """It does not declare that lower is better."""

    name = "misses"

    def score(self, y, predictions):
        return float((predictions.argmax(axis=1) != y).mean())


def test_a_broken_split_or_metric_is_found_out():
    with pytest.raises(ContractError, match="share a group"):
        check_split(Alternate)
    with pytest.raises(ContractError, match="Set `greater_is_better`"):
        check_metric(Misses)


@pytest.mark.parametrize(
    ("role", "message"), [("group", "share a group"), ("time", "out of order")]
)
def test_a_split_that_would_leak_is_refused(role, message):
    with pytest.raises(secim.InputError, match=message):
        plan_of(Alternate(), {role: "it"}, it=ROWS // 3)


@pytest.mark.parametrize(("data", "size"), [({"ignore": ["g"]}, 1), ({"group": "g"}, 3)])
def test_leave_one_out(data, size):
    tests = [split.test.tolist() for split in plan_of("leave-one-out", data, g=ROWS // 3).splits]
    assert tests == ROWS.reshape(-1, size).tolist()


def test_folds_from_a_column():
    plan = plan_of(
        {"use": "column-folds", "column": "fold"}, fold=pl.Series(ROWS % 3).scatter(0, None)
    )
    assert [split.test.tolist() for split in plan.splits] == [
        [row for row in ROWS[1:] if row % 3 == fold] for fold in range(3)
    ]
    assert [len(split.train) + len(split.test) for split in plan.splits] == [89] * 3
    assert "fold" not in plan.study.table.features.columns


@pytest.mark.parametrize("split", [{"folds": 2}, {"use": "holdout"}])
def test_a_gap_in_time_holds_at_every_level(split):
    plan = plan_of({**split, "gap": 4, "inner_folds": 2}, {"time": "t"}, t=ROWS)
    for each in plan.splits:
        assert each.test.min() - each.train.max() == 4
        for fold in plan.study.training_data(0, each.train).folds():
            assert fold.validation_rows.min() - fold.train_rows.max() == 4
    with pytest.raises(secim.InputError, match=r"needs data\.time"):
        plan_of({**split, "gap": 4})
