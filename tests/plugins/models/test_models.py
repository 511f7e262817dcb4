"""Plain fits, against scikit-learn and on awkward tables."""

import numpy as np
import pytest
from sklearn import linear_model, naive_bayes, neighbors
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import secim
from secim.notes import collecting_notes
from secim.testing import training_data
from tests.plugins.models.tables import AWKWARD, ordinary

CLASSIFIERS = ["knn", "naive-bayes", "lda", "ridge", "logistic"]


def scaled(estimator):
    return make_pipeline(StandardScaler(), estimator)


def exact_logistic(**options):
    return linear_model.LogisticRegression(solver="newton-cg", tol=1e-10, max_iter=1000, **options)


def predictions(model, X, y, estimator, method, **study):
    """Ours and theirs, for the last quarter of the rows."""
    cut = len(y) * 3 // 4
    ours = training_data(X[:cut], y[:cut], model=model, **study).fit().predict(X[cut:])
    return ours, getattr(estimator.fit(X[:cut], y[:cut]), method)(X[cut:])


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    ("model", "estimator"),
    [
        ("knn", scaled(neighbors.KNeighborsClassifier())),
        ({"use": "knn", "k": 20, "scale": False}, neighbors.KNeighborsClassifier(20)),
        ("naive-bayes", scaled(naive_bayes.GaussianNB())),
        ("lda", LinearDiscriminantAnalysis(solver="lsqr")),
        ("logistic", scaled(exact_logistic())),
        ({"use": "logistic", "C": 0.01, "scale": False}, exact_logistic(C=0.01)),
    ],
)
def test_probabilities_agree_with_scikit_learn(model, estimator, n_classes):
    ours, theirs = predictions(model, *ordinary(200, 8, n_classes), estimator, "predict_proba")
    assert ours == pytest.approx(theirs, abs=1e-6)


@pytest.mark.parametrize("shape", [(40, 300), (60, 70), (400, 100)])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_logistic_agrees_on_many_columns(shape, n_classes):
    table = ordinary(*shape, n_classes)
    ours, theirs = predictions("logistic", *table, scaled(exact_logistic()), "predict_proba")
    assert ours == pytest.approx(theirs, abs=1e-6)


@pytest.mark.parametrize("shape", [(200, 8), (40, 300)])
@pytest.mark.parametrize(
    ("model", "estimator"),
    [
        ("knn", scaled(neighbors.KNeighborsRegressor())),
        ("ridge", scaled(linear_model.Ridge())),
        ({"use": "ridge", "alpha": 30, "scale": False}, linear_model.Ridge(30)),
        ({"use": "ridge", "alpha": 0}, scaled(linear_model.LinearRegression())),
    ],
)
def test_regression_agrees_with_scikit_learn(model, estimator, shape):
    ours, theirs = predictions(model, *ordinary(*shape, n_classes=0), estimator, "predict")
    assert ours[:, 0] == pytest.approx(theirs, abs=1e-7)


def test_ridge_classifies_as_scikit_learn_does():
    theirs = scaled(linear_model.RidgeClassifier())
    ours, margins = predictions("ridge", *ordinary(), theirs, "decision_function")
    assert ours[:, 1] - ours[:, 0] == pytest.approx(margins, abs=1e-8)
    ours, labels = predictions("ridge", *ordinary(n_classes=4), theirs, "predict")
    assert ours.argmax(axis=1).tolist() == labels.tolist()


def test_wide_lda_solves_the_shrunk_covariance():
    X, y = ordinary(20, 60)
    standard = StandardScaler().fit_transform(X)
    means = np.array([standard[y == label].mean(axis=0) for label in (0, 1)])
    covariance = 0.7 * np.cov((standard - means[y]).T, bias=True) + 0.3 * np.eye(60)
    fitted = training_data(X, y, model={"use": "lda", "shrinkage": 0.3}).fit()
    assert fitted.importances() == pytest.approx(
        abs(np.linalg.solve(covariance, means[1] - means[0]))
    )


def test_naive_bayes_counts_levels_and_ignores_a_new_one():
    X, y = AWKWARD["levels"](3)
    data = training_data({name: X[name] for name in ("level0", "flag")}, y, model="naive-bayes")
    theirs = naive_bayes.CategoricalNB().fit(data.X, y)
    assert data.fit().predict(data.X) == pytest.approx(theirs.predict_proba(data.X))
    unseen = data.fit().predict(np.array([[-1.0, 1.0]]))
    assert unseen == pytest.approx(data.keep([1]).fit().predict(np.array([[1.0]])))


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize(
    ("model", "estimator"),
    [("logistic", exact_logistic()), ("ridge", linear_model.RidgeClassifier())],
)
def test_importances_are_standardised_coefficients(model, estimator, scale):
    X, y = ordinary()
    units = X.std(axis=0) if scale else 1
    expected = abs(estimator.fit(X / units, y).coef_.ravel()) * X.std(axis=0) / units
    fitted = training_data(X, y, model={"use": model, "scale": scale}).fit()
    assert fitted.importances() == pytest.approx(expected, abs=1e-6)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("table", AWKWARD)
@pytest.mark.parametrize("model", CLASSIFIERS)
def test_awkward_tables_are_learned(model, table):
    data = training_data(*AWKWARD[table](2), model=model)
    with collecting_notes() as notes:
        scores = data.fit().predict(data.X)
    assert not notes
    assert (scores.argmax(axis=1) == data.y).mean() > 0.55
    assert scores.sum(axis=1) == pytest.approx(1)
    assert (scores >= 0).all() or not data.model.gives_probabilities


@pytest.mark.parametrize("model", CLASSIFIERS)
def test_units_and_constant_columns_change_nothing(model):
    X, y = ordinary()
    moved = np.column_stack([1.7e18 + 1e16 * X[:, 0], 1e-160 * X[:, 1], X[:, 2:], y * 0 + 0.1])
    before, after = (training_data(each, y, model=model).fit().predict(each) for each in (X, moved))
    assert after == pytest.approx(before, abs=1e-7)


@pytest.mark.parametrize("model", ["naive-bayes", "lda", "ridge", "logistic"])
def test_a_column_equal_to_the_class_is_used(model):
    data = training_data(*AWKWARD["separable"](2), model=model)
    assert data.scorer().score([range(9)]).tolist() == [1]


@pytest.mark.parametrize("absent", [0, 1, 2])
@pytest.mark.parametrize("model", CLASSIFIERS)
def test_a_class_with_no_rows_is_as_if_it_did_not_exist(model, absent):
    X, y = ordinary(n_classes=3)
    rows = np.flatnonzero(y != absent)
    scores = training_data(X, y, model=model).take(rows).fit().predict(X)
    two_classes = training_data(X[rows], y[rows], model=model).fit().predict(X)
    assert not scores[:, absent].any()
    assert np.delete(scores, absent, axis=1) == pytest.approx(two_classes, abs=1e-8)


@pytest.mark.parametrize("model", ["naive-bayes", "lda", "logistic"])
def test_sure_predictions_keep_their_order_for_ranking(model):
    X, y = np.array([[-1.1], [-1], [1], [1.1]]), np.array([0, 0, 1, 1])
    fitted = training_data(X, y, model=model).fit()
    assert (np.diff(fitted.predict_for(np.array([[100.0], [200], [300]]), "ranks")[:, 1]) > 0).all()


@pytest.mark.parametrize("model", [*CLASSIFIERS, {"use": "sklearn", "estimator": "LinearSVC"}])
def test_the_metric_of_the_fit_changes_no_prediction(model):
    X, y = AWKWARD["levels"](2)
    data, other = (training_data(X, y, model=model, metric=each) for each in ("f1", "roc_auc"))
    fitted, refitted = data.fit(), other.fit()
    assert np.array_equal(fitted.predict(data.X), refitted.predict(data.X))
    for needs in ("labels", "ranks"):
        scores = fitted.predict_for(data.X, needs)
        assert np.array_equal(scores, refitted.predict_for(data.X, needs))
        assert np.array_equal(scores.argmax(axis=1), fitted.predict(data.X).argmax(axis=1))
    assert len(np.unique(scores[:, 1])) > 2


@pytest.mark.parametrize("n_classes", [2, 3])
def test_logistic_converges_unscaled_on_dates(n_classes):
    X, y = AWKWARD["dates"](n_classes)
    days = np.column_stack([(X[:, 0] - X[0, 0]) / 1e10, X[:, 1:]])
    model = {"use": "logistic", "scale": False}
    fits = [training_data(each, y, model=model).fit().predict(each) for each in (X, days)]
    assert fits[0] == pytest.approx(fits[1], abs=1e-6)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_logistic_converges_nearly_unpenalised_on_separable_classes(n_classes):
    data = training_data(*AWKWARD["separable"](n_classes), model={"use": "logistic", "C": 1e8})
    with collecting_notes() as notes:
        assert data.scorer().score([range(9), range(4), range(3)]).tolist() == [1, 1, 1]
    assert not notes


def test_ridge_refuses_a_metric_that_needs_probabilities():
    with pytest.raises(secim.InputError, match="needs probabilities"):
        training_data(*ordinary(), model="ridge", metric="log_loss")
