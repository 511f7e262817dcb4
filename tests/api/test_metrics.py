import numpy as np
import pytest
from scipy.stats import gmean
from sklearn import metrics

from secim.data.kinds import Task
from tests.studies import METRICS


def outside_score(name, y, predictions):
    """scikit-learn's own function, with the arguments that its scorer of that name would give."""
    metric = METRICS[name]
    if metric.needs in ("labels", "values"):
        given = predictions.argmax(axis=1) if metric.needs == "labels" else predictions[:, 0]
    else:
        given = predictions[:, 1] if predictions.shape[1] == 2 else predictions
    if name == "cohen_kappa":
        return metrics.cohen_kappa_score(y, given)
    if name == "g_mean":
        return gmean(metrics.recall_score(y, given, average=None))
    if not metric.greater_is_better:
        return getattr(metrics, name)(y, given)
    scorer = metrics.get_scorer(name)
    return scorer._sign * scorer._score_func(y, given, **scorer._kwargs)


@pytest.mark.filterwarnings("ignore:.*ill-defined")
@pytest.mark.parametrize(
    ("name", "task"),
    [(name, task) for name, each in METRICS.items() for task in Task if task in each.tasks],
)
def test_each_metric_equals_scikit_learns_of_that_name(name, task):
    rng = np.random.default_rng(0)
    if task is Task.REGRESSION:
        y, batch = rng.normal(size=40), rng.normal(size=(4, 40, 1))
    else:
        n_classes = 2 if task is Task.BINARY else 4
        y = np.append(np.arange(n_classes), rng.integers(n_classes, size=36))
        # Few distinct values, so that classes and rows tie; the last set predicts one class.
        weights = rng.integers(1, 4, size=(4, len(y), n_classes)).astype(float)
        weights[-1] = 1
        batch = weights / weights.sum(axis=2, keepdims=True)
    scores = METRICS[name].scores(y, batch)
    assert scores == pytest.approx([outside_score(name, y, each) for each in batch])
    low, high = METRICS[name].bounds
    assert ((low <= scores) & (scores <= high)).all()
