"""What every filter owes to tables that have tripped up other tools."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

import secim
from tests.plugins.filters.helpers import as_columns, as_data, as_text, named, select, table
from tests.studies import task_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

IN_UNITS = [("variance", {}), ("mean-gap", {})]
TESTS = [(use, {}) for use in ("f-test", "t-test", "correlation", "mann-whitney", "chi2", "mrmr")]
SCALE_FREE = [
    *TESTS,
    *((use, {}) for use in ("mutual-info", "relieff", "jmi", "cfs", "fcbf")),
    ("correlation", {"method": "spearman"}),
    ("mutual-info", {"estimate": "binned"}),
]
EVERY = IN_UNITS + SCALE_FREE


def across(filters):
    """Each of these filters, as a function of X and y, on each kind of target that it takes."""
    cases = [
        pytest.param(
            partial(select, use, **options),
            n_classes,
            id="-".join([use, *options.values(), str(n_classes)]),
        )
        for use, options in filters
        for n_classes in (0, 2, 4)
        if task_of(n_classes) in named(use).tasks
    ]
    return pytest.mark.parametrize(("run", "n_classes"), cases)


@across(EVERY)
def test_a_constant_column_ranks_last(run, n_classes):
    X, y = table(n_classes, n_columns=5)
    constants = {"number": np.full(300, 0.1), "text": ["a"] * 300}
    chosen = run(constants | as_columns(X), y, k=7)
    assert chosen.columns[:5] == run(as_columns(X), y, k=5).columns
    assert chosen.columns[5:] in [(), ("number", "text")]
    assert not any(chosen.scores[5:])


@across(SCALE_FREE)
def test_a_column_equal_to_the_target_ranks_first(run, n_classes):
    X, y = table(n_classes)
    for copy in [y, as_text(y)] if n_classes else [y]:
        chosen = run(as_columns(X) | {"copy": copy}, y)
        assert chosen.columns[0] == "copy"
        assert chosen.scores[0] < 1e20


@across(EVERY)
@pytest.mark.parametrize("order", "CF")
def test_the_earlier_of_exact_copies_wins(run, n_classes, order):
    X, y = table(n_classes, 203, 3)
    chosen = run(np.array(np.tile(X[:, :1], 37), order=order), y, k=37)
    assert chosen.columns == as_data(np.ones((203, 37)), y).columns[: len(chosen.columns)]
    assert len(set(chosen.scores)) == 1


@across(EVERY)
def test_renaming_levels_changes_nothing(run, n_classes):
    X, y = table(n_classes, n_columns=4)
    codes = X[:, 0].round().clip(-1, 1).astype(int)

    def chosen(names):
        levels = [None if row % 9 == 0 else names[code] for row, code in enumerate(codes)]
        return run({"levels": levels} | as_columns(X[:, 1:]), y)

    assert chosen("abc") == chosen("zxy")


@across(SCALE_FREE)
def test_levels_with_equal_mean_codes_are_found(run, n_classes):
    X, _ = table(0)
    codes = np.arange(300) % 8
    y = np.minimum(codes, 7 - codes) % n_classes if n_classes else abs(codes - 3.5)
    assert run(as_columns(X) | {"levels": as_text(codes)}, y).columns[0] == "levels"


@across(SCALE_FREE)
def test_ids_do_not_outrank_real_columns(run, n_classes):
    X, y = table(n_classes, 2500, 3)
    ids = {"id": as_text(range(2500)), "pairs": as_text(np.arange(2500) // 2)}
    ids["almost"] = as_text(np.arange(2500) % 2497)
    assert set(run(ids | as_columns(X), y, k=2).columns) <= {"x0", "x1", "x2"}


@across(EVERY)
@pytest.mark.parametrize("order", "CF")
def test_a_large_offset_changes_nothing(run, n_classes, order):
    X, y = table(n_classes, order=order)
    X += 1e9
    y = y if n_classes else y + 1e9
    far, near = run(X, y), run(X - 1e9, y if n_classes else y - 1e9)
    assert far.columns == near.columns
    assert_allclose(far.scores, near.scores, rtol=1e-6)


@across(SCALE_FREE)
def test_extreme_scales_change_nothing(run, n_classes):
    X, y = table(n_classes, n_columns=4)
    scaled, plain = run(X * [2.0**1020, 2.0**-900, 1, 2.0**600], y), run(X, y)
    assert scaled.columns == plain.columns
    assert_allclose(scaled.scores, plain.scores, rtol=1e-6)


def tiny_tables(n_classes):
    rng = np.random.default_rng(0)
    for n_rows in (1, 2, 3, 4, 7):
        X = {"a": rng.normal(size=n_rows), "b": as_text(rng.integers(3, size=n_rows))}
        steps = np.arange(n_rows)
        for y in (steps, steps * 0, steps // max(n_rows - 1, 1)):
            y = y % n_classes if n_classes else y * 0.5
            yield from ((X, y), ({"a": X["a"]}, y), ({"b": X["b"]}, y))


@across(EVERY + [(use, {"fdr": "0.5"}) for use, _ in TESTS])
def test_tiny_tables_get_finite_scores(run, n_classes):
    for X, y in tiny_tables(n_classes):
        assert np.isfinite(run(X, y).scores).all()


@pytest.mark.parametrize(("use", "options"), EVERY)
def test_a_class_that_these_rows_lack_is_ignored(use, options):
    X, y = table(2)
    rows = np.flatnonzero(y == 1)
    assert np.isfinite(as_data(X, y).take(rows).select(named(use, **options)).scores).all()
    if secim.Task.MULTICLASS in named(use).tasks:
        X, y = table(3)
        rows, selector = np.flatnonzero(y != 1), named(use, **options)
        assert as_data(X, y).take(rows).select(selector) == as_data(X[rows], y[rows]).select(
            selector
        )


@pytest.mark.parametrize(
    ("use", "task"),
    [("t-test", "multiclass"), ("mean-gap", "regression"), ("mann-whitney", "regression")],
)
def test_an_unsuitable_target_is_refused_before_fitting(use, task):
    with pytest.raises(secim.InputError, match="needs two classes"):
        named(use).check(secim.Task(task), ("a",))
