import numpy as np
import pytest
from sklearn.model_selection import RepeatedStratifiedKFold

import secim
from secim.notes import collecting_notes
from secim.testing import training_data


def rows(y, **roles):
    return training_data(np.arange(len(y))[:, None], y, **roles)


def split(data, seed=0, **table):
    return secim.Splitter.named(table).checked_splits(data.row_info, data.metric, seed)


def folds(data, count, repeats, seed):
    return split(data, seed, use="kfold", folds=count, repeats=repeats)


def every_level(data):
    """Training and held-out rows of outer folds, of a holdout, and of the inner folds of each."""
    for each in [*folds(data, 4, 2, 0), *split(data, use="holdout", test=0.3)]:
        yield data.take(each.train).row_info, data.take(each.test).row_info
        for fold in data.take(each.train).folds():
            yield fold.train.row_info, fold.validation.row_info


def test_the_default_folds_are_scikit_learns():
    y = np.arange(50) % 3
    theirs = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=7).split(y, y)
    ours = folds(rows(y), 5, 3, 7)
    assert [split.test.tolist() for split in ours] == [test.tolist() for _, test in theirs]


@pytest.mark.parametrize("y", [np.arange(120) % 2, np.arange(120) / 7], ids=["classes", "numbers"])
@pytest.mark.parametrize("roles", [["groups"], ["times"], ["groups", "times"]], ids="+".join)
def test_groups_and_time_hold_at_every_level(y, roles):
    order = np.random.default_rng(0).permutation(120)
    given = {"groups": order // 4, "times": order // 3}
    for train, held in every_level(rows(y, **{role: given[role] for role in roles})):
        assert "groups" not in roles or not set(train.groups) & set(held.groups)
        assert "times" not in roles or train.times.max() < held.times.min()


def test_a_class_with_fewer_rows_than_folds_gets_fewer_folds_if_the_metric_needs_it():
    y = np.arange(40) < 3
    with collecting_notes() as notes:
        splits = folds(rows(y, metric="roc_auc"), 5, 1, 0)
    assert [y[split.test].sum() for split in splits] == [1, 1, 1]
    assert "3 folds are used instead of 5" in notes[0]
    assert len(folds(rows(y, metric="accuracy"), 5, 1, 0)) == 5


@pytest.mark.parametrize(
    ("y", "roles", "message"),
    [
        (np.arange(40) < 1, {"metric": "roc_auc"}, "needs every class"),
        (np.arange(40) % 2, {"groups": np.zeros(40)}, "only 1 group"),
        (np.arange(40) < 10, {"metric": "roc_auc", "groups": np.arange(40) // 10}, "lack a class"),
        (np.arange(40) % 2, {"groups": np.arange(40) % 3, "times": np.arange(40)}, "no rows"),
    ],
)
def test_rows_that_cannot_be_split_are_refused_with_the_reason(y, roles, message):
    with pytest.raises(secim.InputError, match=message):
        folds(rows(y, **roles), 4, 1, 0)
