"""Whole-number weights equal repeated rows, and no component ignores a weight."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import secim
from secim.testing import training_data
from tests.studies import METRICS, MODELS, SELECTORS, mixed_frame, quick, spec_of, task_of

seeds = st.integers(0, 2**32 - 1)
few_examples = settings(max_examples=8)


def weighted_and_repeated(seed, classes, drop=(), **study):
    """The same rows twice: with weights from 0 to 4, and repeated so often."""
    frame = mixed_frame(60, seed, classes).drop(drop)
    weights = np.random.default_rng(seed).integers(5, size=60)
    repeated = frame[np.repeat(np.arange(60), weights)]
    return (
        training_data(frame.drop("y"), frame["y"], weights=weights, **study),
        training_data(repeated.drop("y"), repeated["y"], **study),
    )


@pytest.mark.parametrize("name", METRICS)
@given(seed=seeds)
@few_examples
def test_a_metric(name, seed):
    metric, rng = METRICS[name], np.random.default_rng(seed)
    for n_classes in (each for each in (0, 2, 3) if task_of(each) in metric.tasks):
        y = np.arange(30) % n_classes if n_classes else rng.uniform(1, 9, 30)
        shape = (3, 30)
        guesses = (
            rng.dirichlet([1] * n_classes, shape) if n_classes else rng.normal(size=(*shape, 1))
        )
        guesses, weights = guesses.round(1), rng.integers(1, 5, 30)
        rows = np.repeat(np.arange(30), weights)
        due = metric.scores(y[rows], guesses[:, rows])
        assert_allclose(metric.scores(y, guesses, weights * 1.0), due, atol=1e-12)
        assert_allclose(metric.scores(y, guesses, weights / 8), due, atol=1e-12)


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("name", ["logistic", "ridge", "lda", "naive-bayes", "tree"])
@given(seed=seeds)
@few_examples
def test_a_model(name, class_weight, seed):
    model = secim.Model.named({"use": name, "class_weight": class_weight})
    if name == "tree":  # Balanced weights are rounded, which may break a tie another way.
        model = model.model_copy(update={"max_depth": 1} if class_weight else {"min_leaf": 3})
    for classes in (
        each for each in (0, 2, 3)[bool(class_weight) :] if task_of(each) in model.tasks
    ):
        weighted, repeated = weighted_and_repeated(seed, classes, model=model)
        ours, due = (
            each.fit().predict(weighted.X, weighted.missing) for each in (weighted, repeated)
        )
        assert_allclose(ours, due, atol=1e-5)


@pytest.mark.parametrize(
    "selector",
    [
        *("f-test", "t-test", "correlation", "mann-whitney", "chi2", "variance", "mean-gap"),
        *("gini-gain", "jmi", "cfs", "fcbf", "johnson", "importance"),
        {"use": "mrmr", "form": "quotient"},
        {"use": "correlation", "method": "spearman"},
        {"use": "mutual-info", "estimate": "binned"},
        {"use": "lasso", "alpha": 0.02},
        {"use": "rfe", "k": 2},
    ],
    ids=str,
)
@given(seed=seeds)
@few_examples
def test_a_selector(selector, seed):
    selector = secim.Selector.named(selector)
    # A test of levels allows for chance, which depends on the rows that there are.
    drop = ["colour"] * (hasattr(selector, "fdr") and selector.takes_weights is True)
    for classes in (each for each in (0, 2, 3) if task_of(each) in selector.tasks):
        ours, due = (each.select(selector) for each in weighted_and_repeated(seed, classes, drop))
        assert ours.columns == due.columns
        assert_allclose(ours.scores or [], due.scores or [], rtol=1e-3, atol=1e-4)


def smooth(name):
    """A model whose leaves mix the classes, so that weights can tip them."""
    return {"use": name} | ({"max_depth": 3} if name in ("tree", "forest") else {})


def two_populations(n_rows=400):
    """`light` predicts in the many rows of little weight, and `heavy` in the few of much."""
    rng = np.random.default_rng(0)
    light, heavy, noise = rng.normal(size=(3, n_rows))
    is_heavy = np.arange(n_rows) % 4 == 0
    y = np.where(is_heavy, heavy, light) + 0.2 * noise > 0
    return pl.DataFrame({"light": light, "heavy": heavy}), y, np.where(is_heavy, 30.0, 1.0)


@pytest.mark.parametrize(
    "use", ["auto", "forward", "genetic", "lasso", "stability", "importance", "mrmr"]
)
def test_weights_decide_a_selection(use):
    X, y, weights = two_populations()
    select = secim.Select(use, k=1, metric="roc_auc")
    assert select.fit(X, y).selection_.columns == ("light",)
    assert select.fit(X, y, sample_weight=weights).selection_.columns == ("heavy",)


@pytest.mark.parametrize("name", [each for each in MODELS if each != "sklearn"])
@pytest.mark.parametrize("scale", [1e-3, 1, 1e5])
def test_weights_of_any_scale_decide_a_fit(name, scale):
    X, y, weights = two_populations()
    plain, weighted = (
        secim.Classifier(None, model=smooth(name)).fit(X[:300], y[:300], sample_weight=each)
        for each in (None, scale * weights[:300])
    )
    ours, theirs = (each.score(X[300:], y[300:], weights[300:]) for each in (weighted, plain))
    assert ours > theirs


@pytest.mark.parametrize("name", [each for each in MODELS if each != "sklearn"])
def test_balanced_classes_find_more_of_the_rare_one(name):
    rng = np.random.default_rng(0)
    y = rng.random(2000) < 0.1
    X = rng.normal(size=(2000, 2)) + y[:, None]
    found = [
        secim.Classifier(None, model=smooth(name) | {"class_weight": each})
        .fit(X[:1000], y[:1000])
        .predict(X[1000:][y[1000:]])
        .mean()
        for each in (None, "balanced")
    ]
    assert found[1] > found[0] + 0.1


def test_a_weighted_study_equals_scikit_learns_loop():
    X, y, weights = two_populations()
    X, cv, weights = X.to_numpy(), KFold(4, shuffle=True, random_state=0), weights / 7
    result = secim.run(X, target=y, model="logistic", cv=cv, sample_weight=weights, jobs=1)
    scores, sizes = [], []
    for train, test in cv.split(X):
        routed = {
            f"{step}__sample_weight": weights[train]
            for step in ("standardscaler", "logisticregression")
        }
        model = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10))
        model.fit(X[train], y[train], **routed)
        scores.append(get_scorer("roc_auc")(model, X[test], y[test], sample_weight=weights[test]))
        sizes.append(weights[test].sum())
    assert result["all"].test == pytest.approx(np.average(scores, weights=sizes))


def test_uneven_weights_widen_an_interval_and_large_ones_do_not_narrow_it():
    frame = mixed_frame(200).with_columns(
        even=1000.0, uneven=np.random.default_rng(0).pareto(1.5, 200)
    )

    def width(weight):
        data = {"weight": weight, "ignore": [each for each in ("even", "uneven") if each != weight]}
        return np.ptp(secim.run(spec_of(data=data, model="lda"), frame, jobs=1)["top"].interval)

    assert width("even") == pytest.approx(width(None))
    assert width("uneven") > 1.3 * width(None)


@pytest.mark.parametrize("use", ["f-test", "t-test", "correlation", "mann-whitney"])
def test_survey_weights_do_not_make_noise_significant(use):
    rng = np.random.default_rng(0)
    X = pl.DataFrame(rng.normal(size=(300, 200))).with_columns(
        pl.Series(f"level_{place}", rng.choice(list("abcdefgh"), 300)) for place in range(200)
    )
    data = training_data(X, rng.random(300) < 0.5, weights=rng.lognormal(9, 0.7, 300))
    p_values = np.array(list(secim.Selector.named(use).column_p_values(data).values()))
    assert all(0.01 < (half < 0.05).mean() < 0.1 for half in np.split(p_values, 2))


class Unaware(secim.Selector):
    name = "unaware"

    def select(self, data):
        raise AssertionError("it was fitted")


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"selectors": {"it": Unaware()}}, "selector 'unaware' cannot use weights"),
        (
            {"selectors": {"it": {"use": "chain", "steps": ["f-test", "relieff"]}}},
            "'relieff' cannot",
        ),
        ({"selectors": {"it": "mutual-info"}}, "'mutual-info' cannot use weights"),
        ({"selectors": {"it": "chi2"}}, "needs weights that are whole numbers, not 0.5"),
        (
            {"model": {"use": "sklearn", "estimator": "KNeighborsClassifier"}},
            "'KNeighborsClassifier' cannot",
        ),
        ({"metric": lambda y_true, y_pred: (y_true == y_pred).mean()}, "with sample_weight"),
    ],
)
def test_a_component_that_cannot_use_them_says_so_before_any_fit(tables, message):
    with pytest.raises(secim.InputError, match=message):
        secim.run(spec_of() | tables, mixed_frame(), sample_weight=np.full(90, 0.5))


@pytest.mark.parametrize("name", sorted(set(SELECTORS) - {"relieff", "mutual-info", "sklearn"}))
def test_the_other_selectors_take_counts(name):
    spec = spec_of({"it": quick(name)})
    result = secim.run(spec, mixed_frame(), sample_weight=np.arange(90) % 3, jobs=1)
    assert (result["it"].error, result.n_rows) == (None, 60)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([-1.0], "data row 1 has -1"),
        ([None], "data row 1 has none"),
        (["a"], "weights are numbers"),
    ],
)
def test_a_bad_weight_is_named(weights, message):
    with pytest.raises(secim.InputError, match=message):
        secim.run(spec_of(), mixed_frame(), sample_weight=weights + [1] * 89)
