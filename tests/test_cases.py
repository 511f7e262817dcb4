"""Faults that other tools' users have reported, each tried on every selector that it can touch.

The rest are in test_contracts.py (tiny and degenerate tables, ties decided by names or hashes),
running/ (leaks, rows with no target, resuming), test_scikit.py (pandas indexes) and
plugins/readers/ (one number spelled two ways).
"""

from functools import cache

import numpy as np
import polars as pl
import pytest

import secim
from secim.api.registry import installed
from secim.notes import collecting_notes
from secim.study.plan import make_plan
from secim.testing import training_data
from tests.studies import SELECTORS, mixed_frame, quick, spec_of, task_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

N_ROWS = 90
SHORT_SEARCH = {
    "annealing": {"steps": 12},
    "ant-colony": {"rounds": 4},
    "boruta": {"max_rounds": 20, "model": {"use": "forest", "trees": 10}},
    "genetic": {"generations": 4},
    "stability": {"halves": 6},
    "swarm": {"rounds": 4},
}


def table_of(name, **options):
    return quick(name) | SHORT_SEARCH.get(name, {}) | options


def named(name, **options):
    return secim.Selector.named(table_of(name, **options))


def having(*options):
    return [name for name in SELECTORS if set(options) <= set(type(named(name)).model_fields)]


def but(names, *left_out):
    return [name for name in names if name not in left_out]


LEARNING = but(SELECTORS, "fixed", "sklearn")
"""The other two do as they are told."""
SCALE_FREE = but(LEARNING, "variance", "mean-gap")
WRAPPERS = having("start", "keep")
ONLY_CAPPED_BY_K = ["cfs", "fcbf", "vote"]
"""They decide for themselves which columns are worth keeping."""


def across(names):
    """Each of these selectors, with each kind of target that it takes. 0 classes is a number."""
    cases = [
        (name, classes)
        for name in names
        for classes in (0, 2, 3)
        if task_of(classes) in named(name).tasks
    ]
    return pytest.mark.parametrize(("name", "classes"), cases)


@cache
def numbers(classes):
    """Columns of which only `signal` tells something, and the target."""
    rng = np.random.default_rng(0)
    y = rng.permutation(N_ROWS) % classes if classes else rng.normal(size=N_ROWS)
    noise, blur, other = rng.normal(size=(3, N_ROWS))
    return {"noise": noise, "signal": 2 * y + blur, "other": other}, y


def mixed(classes):
    frame = mixed_frame(N_ROWS, 0, classes)
    return frame.drop("y"), frame["y"]


def select(selector, X, y, **study):
    return training_data(X, y, inner_folds=3, **study).select(selector)


def run_all(frame, names=SELECTORS, **tables):
    result = secim.run(spec_of({name: table_of(name) for name in names}, **tables), frame)
    assert {row.name: row.error for row in result.results if row.error} == {}
    return result


@across(LEARNING)
def test_a_constant_column_ranks_last(name, classes):
    X, y = numbers(classes)
    X = {"number": np.full(N_ROWS, 0.1), "text": ["a"] * N_ROWS, **X}
    assert not {"number", "text"} & set(select(named(name), X, y).columns[:3])


@across(having("k"))
@pytest.mark.parametrize("k", [3, 4])
def test_a_constant_column_only_makes_up_the_number(name, classes, k):
    X, y = numbers(classes)
    chosen = select(named(name, k=k), {"constant": np.ones(N_ROWS), **X}, y).columns
    assert "constant" not in chosen[:3]
    assert len(chosen) == k or name not in WRAPPERS


def test_votes_do_not_lift_a_constant_column():
    X, y = numbers(2)
    voters = [{"use": "fixed", "columns": ["constant"]}, {"use": "f-test", "k": 1}]
    chosen = select(named("vote", selectors=voters, k=1), {"constant": np.ones(N_ROWS), **X}, y)
    assert chosen.columns == ("signal",)


@across(SCALE_FREE)
def test_a_column_equal_to_the_target_ranks_first(name, classes):
    X, y = numbers(classes)
    assert select(named(name), {**X, "copy": y}, y).columns[0] == "copy"


# A forest draws among copies at random, so that boruta can keep them all.
@across(but(LEARNING, "boruta"))
def test_the_earlier_of_exact_copies_wins(name, classes):
    X, y = numbers(classes)
    chosen = select(named(name), {**X, "again": X["signal"]}, y).columns
    assert next(each for each in chosen if each in ("signal", "again")) == "signal"


@across(having("k"))
def test_k_above_the_number_of_columns_cuts_nothing_and_says_so(name, classes):
    X, y = numbers(classes)
    with collecting_notes() as notes:
        chosen = select(named(name, k=99), X, y).columns
    assert any("k = 99 is more than the 3 columns" in note for note in notes)
    if name in ONLY_CAPPED_BY_K:
        assert chosen == select(named(name, k=3), X, y).columns
    else:
        assert sorted(chosen) == sorted(X)


@across(SELECTORS)
def test_a_text_column_stays_whole_whatever_its_levels_are_called(name, classes):
    X, y = mixed(classes)
    renamed = X.with_columns(pl.col("colour").replace({"a": "z", "red": "0"}))
    selection = select(named(name), X, y)
    assert set(selection.columns) <= set(X.columns)
    assert select(named(name), renamed, y) == selection


@pytest.mark.parametrize("name", SCALE_FREE)
def test_levels_whose_codes_have_equal_class_means_are_found(name):
    codes = np.arange(N_ROWS) % 3
    X = {**numbers(0)[0], "levels": np.array(["a", "b", "c"])[codes]}
    assert select(named(name), X, codes == 1).columns[0] == "levels"


# A reduct is meant to tell rows apart, which many levels do.
@across(but(SCALE_FREE, *having("preserve")))
def test_noise_with_many_levels_does_not_rank_first(name, classes):
    X, y = numbers(classes)
    cities = np.char.add("c", np.random.default_rng(0).integers(20, size=N_ROWS).astype(str))
    assert select(named(name), {"city": cities, **X}, y).columns[0] == "signal"


@pytest.mark.parametrize("name", [*but(having("model"), "boruta"), "best-of"])
def test_a_loss_picks_what_its_score_picks(name):
    selector = named(name, **({"by": "permutation"} if name in having("by") else {}))
    score, loss = (select(selector, *mixed(2), metric=m) for m in ("accuracy", "zero_one_loss"))
    assert loss.columns == score.columns
    assert score.claimed is None or loss.claimed == pytest.approx(1 - score.claimed)


@pytest.mark.parametrize("name", [*WRAPPERS, "rfe", "reducts"])
def test_the_smallest_of_tied_subsets_wins(name):
    X, y = numbers(2)
    assert select(named(name), {**X, "copy": y}, y).columns == ("copy",)


@pytest.mark.parametrize("name", WRAPPERS)
def test_a_search_keeps_its_best_subset_of_each_size(name):
    selection = select(named(name), *numbers(2))
    best = {len(step.columns): step for step in selection.best_by_size}
    assert len(best) > 1
    assert best[len(selection.columns)].score == pytest.approx(selection.claimed)


@pytest.mark.parametrize("name", SELECTORS)
def test_groups_stay_whole_in_every_inner_fold(name, monkeypatch):
    groups, folds_of = np.arange(N_ROWS) // 3, secim.TrainingData.folds

    def checked_folds(data):
        folds = folds_of(data)
        for fold in folds:
            assert not set(groups[fold.train.row_info.positions]) & set(
                groups[fold.validation.row_info.positions]
            )
        return folds

    monkeypatch.setattr(secim.TrainingData, "folds", checked_folds)
    select(named(name), *numbers(2), groups=groups)


@pytest.mark.parametrize(
    ("name", "classes"),
    [
        (name, classes)
        for name in SELECTORS
        for classes in (0, 2, 3)
        if task_of(classes) not in named(name).tasks
    ],
)
def test_a_target_that_it_cannot_handle_is_refused_before_fitting(name, classes):
    for table in (table_of(name), {"use": "chain", "steps": ["f-test", table_of(name)]}):
        with pytest.raises(secim.InputError, match=f"selector '{name}' needs"):
            make_plan(spec_of({"it": table}), mixed_frame(classes=classes), installed())


@pytest.mark.parametrize("name", having("model"))
def test_so_is_one_that_its_own_model_cannot_handle(name):
    spec = spec_of({"it": table_of(name, model="lda")})
    with pytest.raises(secim.InputError, match="model 'lda' needs"):
        make_plan(spec, mixed_frame(classes=0), installed())


def test_a_level_seen_only_in_test_rows_is_scored():
    in_test = pl.int_range(N_ROWS) >= 60
    frame = mixed_frame(N_ROWS).with_columns(
        part=pl.when(in_test).then(pl.lit("test")).otherwise(pl.lit("train")),
        colour=pl.when(in_test & pl.col("flag")).then(pl.lit("new")).otherwise("colour"),
    )
    result = run_all(frame, split={"use": "column", "column": "part", "inner_folds": 2})
    assert np.isfinite([row.test for row in result.results]).all()


@pytest.mark.parametrize("metric", ["balanced_accuracy", "neg_log_loss", "roc_auc"])
@pytest.mark.parametrize("name", SELECTORS)
def test_a_class_with_fewer_rows_than_folds_gets_finite_scores_or_a_message(name, metric):
    X, y = numbers(0)
    try:
        selection = select(named(name), X, y >= np.sort(y)[-2], metric=metric)
    except secim.InputError as error:
        message = str(error)
    else:
        steps = [step.score for step in (*selection.path, *selection.best_by_size)]
        assert np.isfinite([*steps, *(selection.scores or ()), selection.claimed or 0]).all()
        return
    assert "class" in message


def test_an_empty_selection_scores_as_the_baseline_whatever_comes_next():
    nothing = {"use": "f-test", "min_score": 1e9}
    selectors = {name: table_of(name, min_score=1e9) for name in having("min_score")}
    selectors |= {f"then {n}": {"use": "chain", "steps": [nothing, quick(n)]} for n in SELECTORS}
    selectors |= {name: table_of(name, selectors=[nothing]) for name in having("selectors")}
    selectors |= {
        "importance": table_of("importance", min_share=1),
        "lasso": table_of("lasso", alpha=1e9),
        "stability": table_of("stability", selector=nothing),
    }
    result = secim.run(spec_of(selectors, split={"use": "holdout"}), mixed_frame())
    found = {name: (result[name].columns, result[name].test) for name in selectors}
    assert found == dict.fromkeys(selectors, ((), result.baseline))


@pytest.mark.parametrize(
    ("name", "option"),
    [
        (name, option)
        for option in ("min_score", "min_share")
        for name in but(having(option), *ONLY_CAPPED_BY_K)
    ],
)
def test_everything_may_pass_a_threshold(name, option):
    X, y = numbers(2)
    selector = named(name, **{option: -1 if option == "min_score" else 0})
    assert sorted(select(selector, X, y).columns) == sorted(X)
