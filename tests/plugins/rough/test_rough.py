import numpy as np
import polars as pl
import pytest

import secim
from secim.notes import collecting_notes
from secim.testing import training_data
from tests.reducts import solvers
from tests.studies import mixed_frame

SELECTORS = [
    {"use": "reducts"},
    {"use": "reducts", "pick": "shortest"},
    {"use": "johnson"},
    {"use": "quickreduct"},
    {"use": "dynamic-reducts"},
]
every_selector = pytest.mark.parametrize("options", SELECTORS, ids=str)


def select(data, **options):
    return data.select(secim.Selector.named(options))


@pytest.fixture(scope="module")
def noisy():
    rng = np.random.default_rng(0)
    X, y = rng.integers(3, size=(50, 12)), rng.integers(2, size=50)
    return training_data(X, y, model="naive-bayes"), secim.Discernibility(X, y)


@every_selector
def test_columns_that_matter_only_together_are_found(options):
    X = np.random.default_rng(0).integers(2, size=(400, 5))
    assert set(select(training_data(X, X[:, 1] ^ X[:, 3]), **options).columns) == {"x1", "x3"}


@every_selector
def test_numbers_and_a_numeric_target_are_cut(options):
    X = np.random.default_rng(0).normal(size=(300, 9))
    assert select(training_data(X, 3 * X[:, 2]), **options).columns == ("x2",)


@every_selector
def test_the_choice_is_a_reduct(noisy, options):
    data, table = noisy
    assert table.check(select(data, **options).columns)


def test_each_pick(noisy):
    data, table = noisy
    reducts = sorted(map(data.positions, table.reducts()), key=lambda each: (len(each), each))
    scores = data.scorer().score(reducts)
    best = select(data, use="reducts")
    assert (data.positions(best.columns), best.claimed) == (reducts[scores.argmax()], scores.max())
    assert data.positions(select(data, use="reducts", pick="shortest").columns) == reducts[0]
    assert select(data, use="reducts", pick="core").columns == table.core()
    costs = {name: position**2 for position, name in enumerate(data.columns)}
    cheapest = select(data, use="reducts", pick="cheapest", costs=costs)
    assert cheapest.columns in table.reducts(costs=costs)


def test_approximation_keeps_fewer_columns(noisy):
    exact, rough = (select(noisy[0], use="johnson", approximate=share) for share in (0, 0.1))
    assert 0 < len(rough.columns) < len(exact.columns)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"use": "reducts"}, "did not score every reduct"),
        ({"use": "reducts", "pick": "shortest"}, "not proved the shortest"),
        ({"use": "dynamic-reducts"}, "effort"),
    ],
)
def test_an_endless_table_ends_with_a_note_and_the_same_choice(options, said):
    rng = np.random.default_rng(0)
    X, y = rng.integers(2, size=(100, 300)), rng.integers(2, size=100)
    data = training_data(X, y, model="naive-bayes")
    with collecting_notes() as notes:
        first, second = (select(data, budget=20, effort=1, **options) for _ in range(2))
    assert first == second
    assert secim.Discernibility(X, y).check(first.columns)
    assert any(said in note for note in notes)


def test_the_named_solver_is_asked_and_ctrl_c_is_passed_on():
    data = training_data({"a": [0, 1] * 10, "b": [0, 1] * 10}, [0, 1] * 10)
    with pytest.raises(secim.SecimError, match="cross-check failed"):
        select(data, use="reducts", solver=solvers.Forgetful())
    with pytest.raises(KeyboardInterrupt):
        select(data, use="reducts", solver=solvers.Interrupted())


@pytest.mark.parametrize(
    "options",
    [{"costs": {"a": 1}}, {"pick": "cheapest", "costs": {"z": 1}}],
)
def test_costs_are_checked_before_fitting(options):
    with pytest.raises(secim.InputError, match="costs"):
        secim.Selector.named({"use": "reducts", **options}).check(secim.Task.BINARY, ("a", "b"))


@pytest.mark.parametrize(
    "options",
    [
        {"discretise": "exact"},
        {"discretise": "mdl", "preserve": "positive"},
        {"discretise": "quantile", "bins": 3, "missing": "any"},
        {"discretise": "width", "bins": 4, "preserve": "decision"},
    ],
)
def test_with_equal_options_it_gives_the_answer_of_find_reducts(options):
    frame = mixed_frame(40)
    X, y = frame.drop("y"), frame["y"]
    shortest = secim.find_reducts(X, y, shortest=True, **options)
    assert (
        secim.Select("reducts", pick="shortest", **options).fit(X, y).selection_.columns in shortest
    )
    assert (
        secim.Select("reducts", pick="core", **options).fit(X, y).selection_.columns
        == shortest.core
    )


def test_by_default_it_cuts_measurements_but_not_codes_and_says_so():
    frame = mixed_frame().select("signal", "colour", "y", code=np.arange(90) % 8)
    with collecting_notes() as notes:
        secim.Select("johnson").fit(frame.drop("y"), frame["y"])
    assert notes == ["cut into intervals by mdl: 'signal'"]


def test_lymphography_has_the_shortest_reduct_that_is_proved(public_data):
    frame = pl.read_csv(public_data / "uci/lymphography.csv")
    chosen = secim.Select("reducts", pick="shortest").fit(frame[:, :-1], frame[:, -1]).selection_
    assert len(chosen.columns) == 6
