"""What all the searches promise."""

from dataclasses import replace

import numpy as np
import pytest
from mlxtend.feature_selection import ExhaustiveFeatureSelector
from sklearn.linear_model import Ridge

import secim
from secim.notes import collecting_notes
from secim.testing import training_data
from tests.plugins.wrappers.test_sequential import FOLDS, entangled, select

STOCHASTIC = ["genetic", "annealing", "swarm", "ant-colony"]
WRAPPERS = ["forward", "backward", "exhaustive", *STOCHASTIC]
every_wrapper = pytest.mark.parametrize("use", WRAPPERS)


def planted(n_columns=8, **study):
    """The target is 3 x5 + 2 x1 + x3, and a little noise."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, n_columns))
    y = X[:, [5, 1, 3]] @ [3, 2, 1] + 0.1 * rng.normal(size=80)
    return training_data(X, y, model="ridge", inner_folds=3, **study)


class Counting(secim.Model):
    """Ridge without its fast path, which lists the subsets that it is fitted on."""

    name = "counting"
    seen: set

    def fit(self, data):
        self.seen.add(data.columns)
        return secim.Model.named("ridge").fit(data)


@every_wrapper
@pytest.mark.parametrize("metric", ["r2", "mean_squared_error"])
def test_it_finds_the_planted_columns_best_first(use, metric):
    data = planted(metric=metric)
    assert select(data, use, k=3).columns == ("x5", "x1", "x3")
    chosen = select(data, use)
    assert chosen.columns[:3] == ("x5", "x1", "x3")
    score = data.scorer().score([data.positions(chosen.columns)])[0]
    assert chosen.claimed == pytest.approx(data.metric.sign * score)
    assert set(chosen.columns) in [set(step.columns) for step in chosen.path]


@pytest.mark.parametrize("use", STOCHASTIC)
def test_a_random_search_homes_in_among_many_columns_and_follows_its_seed(use):
    data = planted(60)
    chosen = select(data, use, k=3)
    assert chosen.columns == ("x5", "x1", "x3")
    assert chosen == select(data, use, k=3)
    assert chosen.path != select(replace(data, seed=1), use, k=3).path


def test_exhaustive_chooses_as_mlxtend_does():
    X, y, data = entangled(0)
    theirs = ExhaustiveFeatureSelector(Ridge(1e-4), 1, 3, False, "r2", FOLDS).fit(X, y)
    ours = select(data, "exhaustive", max_columns=3)
    assert tuple(sorted(data.positions(ours.columns))) == theirs.best_idx_
    assert ours.claimed == pytest.approx(theirs.best_score_)


@every_wrapper
def test_the_smallest_of_tied_subsets_wins(use):
    y = np.arange(40) % 2
    assert select(training_data(np.column_stack([y] * 4), y, model="lda"), use).columns == ("x0",)


@every_wrapper
@pytest.mark.parametrize("budget", [1, 12])
def test_a_spent_budget_gives_the_best_so_far(use, budget):
    model = Counting(seen=set())
    with collecting_notes() as notes:
        chosen = select(planted(), use, model=model, budget=budget)
    assert len(set(map(frozenset, model.seen))) == budget
    assert chosen.claimed == pytest.approx(max(s.score for s in chosen.best_by_size if s.columns))
    assert "budget" in notes[0]


@every_wrapper
@pytest.mark.parametrize("options", [{}, {"k": 3}, {"budget": 5}])
def test_kept_columns_are_in_every_subset(use, options):
    chosen = select(planted(), use, keep=["x7", "x0", "x7"], **options)
    for step in [chosen, *chosen.path, *chosen.best_by_size]:
        assert {"x7", "x0"} <= set(step.columns) or not step.columns


@every_wrapper
def test_the_start_is_scored_first(use):
    k = 1 if use == "backward" else 3 if use == "forward" else 2
    assert set(select(planted(), use, start=["x7", "x0"], k=k, budget=1).columns) == {"x7", "x0"}


@every_wrapper
def test_there_may_be_nothing_to_decide(use):
    data = planted()
    assert len(select(data, use, k=50).columns) == 8
    assert select(data.keep([2]), use).columns == ("x2",)
    assert select(data, use, k=1, keep=["x2"]).columns == ("x2",)
    assert select(data.keep([2]), use, keep=["x2"]).columns == ("x2",)


@every_wrapper
def test_a_categorical_column_is_chosen_whole(use):
    rng = np.random.default_rng(0)
    X = {"noise": rng.normal(size=60), "town": rng.choice(list("abc"), 60)}
    assert select(training_data(X, X["town"] == "b", model="logistic"), use).columns == ("town",)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"use": "genetic", "start": ["x11x"]}, "start: unknown column 'x11x'. Did you mean 'x11'"),
        ({"use": "backward", "keep": ["y"]}, "keep: unknown column 'y'"),
        ({"use": "backward", "keep": ["x0", "x1"], "k": 1}, "do not fit k = 1"),
        ({"use": "forward", "k": 2, "max_columns": 3}, "not both"),
        ({"use": "swarm", "start": ["x0", "x1"], "max_columns": 1}, "more than max_columns = 1"),
        ({"use": "backward", "start": ["x0"], "k": 2}, "cannot reach k = 2"),
    ],
)
def test_what_cannot_work_is_refused_before_fitting(options, message):
    columns = tuple(f"x{position}" for position in range(20))
    with pytest.raises(secim.InputError, match=message):
        secim.Selector.named(options).check(secim.Task.REGRESSION, columns)


@pytest.mark.parametrize("use", ["backward", "exhaustive"])
def test_too_many_columns_are_refused_unless_a_filter_comes_first(use):
    data = planted(600)
    with pytest.raises(secim.InputError, match="filter before it in a chain"):
        select(data, use)
    steps = [{"use": "f-test", "k": 6}, {"use": use, "k": 1}]
    select_in_chain = secim.Select("chain", steps=steps).fit(data.X, data.y)
    assert select_in_chain.selection_.columns == ("x5",)


def test_backward_goes_on_down_to_max_columns():
    assert select(planted(), "backward", max_columns=2).columns == ("x5", "x1")


def test_an_outside_search_that_drops_a_kept_column_is_an_error():
    class Careless(secim.Wrapper):
        name = "careless"

        def search(self, search):
            return search.free[:2]

    with pytest.raises(secim.SecimError, match=r"do not include search\.keep"):
        planted().select(Careless(keep=["x3"]))


def test_a_search_that_jumps_sizes_and_runs_out_gives_the_nearest_size():
    class Jumping(secim.Wrapper):
        name = "jumping"

        def search(self, search):
            search.scorer.score([search.free[:1], search.free, search.free[:2]])

    assert planted().select(Jumping(k=2, budget=2)).columns == ("x0",)
