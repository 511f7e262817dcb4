"""Copied rows stay on one side of every split. Rows that are equal by nature do not."""

import numpy as np
import polars as pl
import pytest

import secim
from secim.api.registry import installed
from secim.study.plan import make_plan
from secim.testing import training_data
from tests.studies import mixed_frame, spec_of

SEEN = []


class Spy(secim.Selector):
    name = "spy"

    def select(self, data):
        SEEN.extend(
            (fold.train.row_info.positions, fold.validation.row_info.positions)
            for fold in data.folds()
        )
        return secim.Selection(data.columns[:1])


def oversampled(n_rows=100, seed=0):
    """Rows of which the first fifth, one class, are drawn again and again; in a random order."""
    rng = np.random.default_rng(seed)
    return rng.permutation(np.r_[np.arange(n_rows), rng.integers(n_rows // 5, size=n_rows // 2)])


def copies_in(X, y):
    return training_data(X, y).row_info.copies


@pytest.mark.parametrize(
    ("split", "roles"),
    [
        ({"folds": 4, "repeats": 2}, {}),
        ({"folds": 1000}, {}),
        ({"use": "holdout"}, {}),
        ({"use": "column", "column": "part", "validation": "valid"}, {}),
        ({"folds": 3, "repeats": 1}, {"group": "site"}),
        ({"folds": 3}, {"time": "line"}),
        ({"use": "holdout"}, {"time": "line"}),
    ],
)
def test_no_split_parts_a_row_from_its_copy(split, roles):
    origins, rows = oversampled(), np.arange(150)
    frame = mixed_frame(100)[origins].with_columns(
        y=origins < 20, line=rows, site=rows % 9, part=np.array(["train", "valid", "test"] * 50)
    )
    ignore = [name for name in ("site", "part") if name not in (*roles.values(), *split.values())]
    plan = make_plan(spec_of(data={**roles, "ignore": ignore}, split=split), frame, installed())
    SEEN.clear()
    for each in plan.splits:
        SEEN.extend([(each.train, each.test), (each.validation, each.test)])
        plan.study.training_data(0, each.train, each.validation).select(Spy())
    assert [set(origins[a]) & set(origins[b]) for a, b in SEEN] == [set()] * len(SEEN)
    if not roles and "column" not in split:
        assert all(len(each.train) + len(each.test) == 150 for each in plan.splits)


def test_select_keeps_copies_together_too():
    origins = oversampled()
    SEEN.clear()
    secim.Select(Spy()).fit(mixed_frame(100).drop("y")[origins], origins < 20)
    assert [set(origins[a]) & set(origins[b]) for a, b in SEEN] == [set()] * 5


def test_oversampled_noise_scores_as_noise():
    origins = oversampled(200)
    frame = pl.DataFrame(np.random.default_rng(1).normal(size=(200, 30))[origins])
    spec = spec_of({"it": {"use": "forward", "k": 3}}, model="forest", metric="roc_auc")
    result = secim.run(spec, frame.with_columns(y=origins < 40), jobs=1)
    assert result["all"].test < 0.62
    assert result["it"].claimed < 0.8
    assert not result.verdict.beats_baseline


def test_copies_do_not_narrow_an_interval_and_are_shuffled_as_one():
    once = mixed_frame()
    thrice = pl.concat([once] * 3)
    spec = spec_of(model="naive-bayes", selectors={"it": {"use": "fixed", "columns": ["signal"]}})
    assert secim.run(spec, thrice)["it"].interval == pytest.approx(
        secim.run(spec, once)["it"].interval
    )
    y = make_plan(spec, thrice, installed()).permuted(0).study.rows.y.reshape(3, -1)
    assert (y == y[0]).all()
    assert (y[0] != once["y"].to_numpy()).any()


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.normal(size=(300, 1)),
        lambda rng: np.c_[rng.normal(size=300), rng.integers(2, size=(300, 3))],
        lambda rng: rng.integers(10**6, size=(300, 2)),
        lambda rng: rng.integers(2, size=(300, 40)),
        lambda rng: np.where(rng.random((300, 6)) < 0.1, np.nan, rng.normal(size=(300, 6))),
    ],
)
def test_copies_are_the_rows_that_a_plain_comparison_finds(draw):
    origins = oversampled(300)
    X = draw(np.random.default_rng(0))[origins]
    first = [origins.tolist().index(origin) for origin in origins]
    assert copies_in(X, origins < 60).tolist() == first


def test_an_oversampled_class_stands_out_among_discrete_columns():
    codes = np.random.default_rng(0).choice(4**5, 600, replace=False)
    origins = oversampled(600)
    X = (codes[:, None] // 4 ** np.arange(5) % 4)[origins]
    assert len(np.unique(copies_in(X, origins < 120))) == 600


@pytest.mark.parametrize("n_rows", [40, 400, 4000])
@pytest.mark.parametrize(("n_columns", "n_values"), [(1, 50), (2, 2), (4, 3), (6, 2), (9, 2)])
@pytest.mark.parametrize("one_hot", [False, True])
def test_a_few_discrete_columns_have_no_copies(n_rows, n_columns, n_values, one_hot):
    codes = np.random.default_rng(0).integers(n_values, size=(n_rows, n_columns))
    X = np.eye(n_values)[codes].reshape(n_rows, -1) if one_hot else codes
    assert copies_in(X, codes[:, 0] % 2) is None


def test_replicates_and_blank_rows_are_no_copies():
    rng, dose = np.random.default_rng(0), np.tile([0.5, 1.25, 2.5, 7.5], 10)
    assert copies_in(np.c_[dose, np.log(dose)], dose + rng.normal(size=40)) is None
    X = rng.exponential(size=(200, 12)) * (np.arange(200) < 120)[:, None]
    assert copies_in(X, np.arange(200) % 2) is None


@pytest.mark.parametrize(("name", "found"), [("vote", False), ("zoo", False), ("splice", True)])
def test_public_tables(public_data, name, found):
    frame = pl.read_csv(public_data / "uci" / f"{name}.csv")
    assert (copies_in(frame[:, :-1], frame[:, -1]) is not None) == found


@pytest.mark.parametrize("ranges", [(60, 2, 90), (5,) * 6])
def test_an_oversampled_class_is_found_where_other_rows_repeat_by_chance(ranges):
    rng = np.random.default_rng(0)
    X = 1 + rng.integers(ranges, size=(2500, len(ranges)))
    for origins in (np.r_[np.arange(2500), rng.integers(250, size=2000)], np.arange(5000) % 2500):
        copies = copies_in(X[origins], origins < 250)
        assert (copies == copies[origins]).all()


@pytest.mark.parametrize("extra", [np.arange(300) // 100, np.arange(300) * 10 + 0.5])
@pytest.mark.parametrize("width", [4, 30])
def test_a_column_in_which_alone_they_differ_hides_no_copies(extra, width):
    origins = np.arange(300) % 100
    X = np.c_[np.random.default_rng(0).normal(size=(100, width))[origins], extra]
    assert copies_in(X, origins % 2).tolist() == origins.tolist()


def test_a_replicated_factorial_design_has_no_copies():
    codes = np.tile(np.arange(64)[:, None] // [1, 4, 16] % 4, (4, 1))
    y = np.random.default_rng(0).normal(size=256)
    assert copies_in(np.eye(4)[codes].reshape(256, -1), y) is None


def test_inner_folds_lose_no_copy_to_the_column_of_the_outer_split():
    origins = oversampled()
    frame = mixed_frame(100)[origins].with_columns(y=origins < 20, fold=origins % 2)
    plan = make_plan(spec_of(split={"use": "column-folds", "column": "fold"}), frame, installed())
    data = plan.study.training_data(0, plan.splits[0].train)
    assert {len(fold.train_rows) + len(fold.validation_rows) for fold in data.folds()} == {
        len(data.y)
    }
