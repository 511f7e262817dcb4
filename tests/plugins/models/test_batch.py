"""A subset predictor changes speed and nothing else."""

import numpy as np
import pytest

import secim
from secim.testing import training_data
from tests.plugins.models.tables import AWKWARD

CASES = [
    ("knn", 2, "roc_auc"),
    ("knn", 3, "accuracy"),
    ("knn", 0, "r2"),
    ("naive-bayes", 2, "roc_auc"),
    ("naive-bayes", 3, "accuracy"),
    ("naive-bayes", 3, "log_loss"),
    ("lda", 2, "accuracy"),
    ("lda", 3, "log_loss"),
    ("ridge", 2, "roc_auc"),
    ("ridge", 3, "accuracy"),
    ("ridge", 0, "r2"),
    ("logistic", 2, "accuracy"),
    ("logistic", 2, "log_loss"),
    ("logistic", 3, "log_loss"),
]


def batches(n_columns):
    few, rng = min(n_columns, 7), np.random.default_rng(0)
    whole = tuple(range(n_columns))
    yield [(column,) for column in range(few)]
    yield [(2, 0, column) for column in range(3, few)]
    yield [whole[:column] + whole[column + 1 :] for column in range(few)]
    yield [(1,), (1, 0, 2), (1, 0), (1, 0, 3, 4), (4,)]
    yield [tuple(rng.permutation(n_columns)[:size].tolist()) for size in (1, 3, 5, 30, 14)]


def plain_score(data, subset):
    folds = [fold.keep(subset) for fold in data.folds()]
    predictions = [fold.predict() for fold in folds]
    truths = [fold.y_true for fold in folds]
    scores = list(map(data.metric.score, truths, predictions))
    return np.average(scores, weights=list(map(len, truths)))


@pytest.mark.parametrize("table", AWKWARD)
@pytest.mark.parametrize(("model", "n_classes", "metric"), CASES)
def test_the_scorer_gives_the_scores_of_plain_fits(model, n_classes, metric, table):
    if (table, metric) == ("lone-row", "roc_auc"):
        metric = "accuracy"
    data = training_data(*AWKWARD[table](n_classes), model=model, metric=metric, inner_folds=2)
    scorer = data.scorer()
    for batch in batches(len(data.columns)):
        plain = [data.metric.sign * plain_score(data, subset) for subset in batch]
        assert scorer.score(batch) == pytest.approx(plain, rel=1e-6, abs=1e-7)


@pytest.mark.parametrize("model", ["knn", "naive-bayes", "lda", "ridge", "logistic"])
def test_earlier_batches_leave_no_trace(model):
    data = training_data(*AWKWARD["copy"](3), model=model)
    used, fresh = (data.model.subset_predictor(data.folds()[0]) for _ in range(2))
    *earlier, last = batches(len(data.columns))
    for batch in earlier:
        used.predict(batch)
    assert np.array_equal(used.predict(last), fresh.predict(last))


@pytest.mark.parametrize("model", ["knn", "naive-bayes", "lda", "logistic"])
def test_a_constant_column_is_no_gain_and_the_earlier_copy_wins(model):
    X, y = AWKWARD["ordinary"](2)
    X = np.column_stack([np.ones(len(y)), X[:, 0], X[:, 0]])
    chosen = training_data(X, y, model=model, metric="brier_score_loss").select(
        secim.Selector.named({"use": "forward", "max_columns": 3})
    )
    assert chosen.columns[0] == "x1"
    assert "x0" not in chosen.columns
