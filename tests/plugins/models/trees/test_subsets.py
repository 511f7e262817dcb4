"""The fast subset predictor gives, bit for bit, what refitting gives."""

import gc
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from secim_plugins.models import Forest, Tree
from secim_plugins.models.trees import builder
from tests.plugins.models.trees.tables import TASKS, data_of, full_of_ties, signal

MODELS = [
    Tree(),
    Tree(max_depth=3, min_leaf=3, cuts=4),
    Forest(trees=4),
    Forest(trees=3, column_share=0.7, max_depth=4, min_leaf=2),
]


def assert_equals_refitting(model, fold, *batches):
    fast = model.subset_predictor(fold)
    for subsets in batches:
        folds = [fold.keep(subset) for subset in subsets]
        refitted = [model.fit(each.train).predict(each.validation.X) for each in folds]
        assert np.array_equal(fast.predict(subsets), refitted)


@pytest.mark.parametrize("model", MODELS, ids=repr)
@pytest.mark.parametrize("n_classes", TASKS)
@pytest.mark.parametrize("table", [signal, full_of_ties])
def test_any_batch(model, n_classes, table):
    data, rng = data_of(*table(n_classes, seed=3, n_rows=150), n_classes), np.random.default_rng(0)
    appended = [(4, 1, each) for each in (0, 2, 3, 5, 6)] + [(4, 1, 2, 3, 5)]
    removed = [tuple(each for each in range(7) if each != gone) for gone in range(7)]
    arbitrary = [tuple(rng.permutation(7)[: rng.integers(1, 8)].tolist()) for _ in range(12)]
    for fold in data.folds()[:2]:
        assert_equals_refitting(model, fold, appended, removed, [(3,)], arbitrary * 2)


def test_a_batch_of_hundreds():
    fold = data_of(*signal(2, n_rows=60), 2).folds()[0]
    assert_equals_refitting(Tree(), fold, list(permutations(range(8), 3)))


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_rows_set_aside_for_validation(model):
    data = data_of(*signal(0), 0)
    data = replace(data.take(np.arange(200)), validation=data.take(np.arange(200, 300)))
    assert_equals_refitting(model, data.folds()[0], [(0, 1), (1, 4), (4, 1, 2)])


def test_work_that_takes_the_kernel_several_calls():
    fold = data_of(*signal(0, n_rows=4000), 0).folds()[0]
    assert_equals_refitting(Forest(trees=90, column_share=0.9), fold, [tuple(range(8)), (1, 2)])


def test_a_sorted_table_goes_when_its_data_goes():
    gc.collect()
    before = len(builder._sorted)
    scorer = data_of(*signal(2), 2).scorer(Tree())
    scorer.score([(1,)])
    assert len(builder._sorted) == before + 1
    del scorer
    gc.collect()
    assert len(builder._sorted) == before
