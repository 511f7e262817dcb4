"""Boruta and stability selection."""

import numpy as np
import pytest

import secim
from secim.api.model import Baseline
from secim.notes import collecting_notes
from secim_plugins.models import Tree
from secim_plugins.selectors.embedded import Boruta, Stability
from tests.plugins.models.trees.tables import data_of, signal


def test_boruta_keeps_redundant_and_interacting_columns():
    X = np.random.default_rng(0).normal(size=(500, 10))
    X[:, 7] = X[:, 2]
    data = data_of(X, X[:, 2] * X[:, 5] > 0, 2)
    assert set(data.select(Boruta()).columns) == set(data.names([2, 5, 7]))


def test_boruta_confirms_a_column_as_soon_as_the_binomial_test_allows():
    X, _ = signal(2)
    data = data_of(X, X[:, 3] > 0, 2)
    # With eight columns the level is 0.01 / 8, which lies between 2 ** -10 and 2 ** -9.
    with collecting_notes() as notes:
        assert data.select(Boruta(model=Tree(), max_rounds=10)).columns == data.names([3])
        assert not notes
        assert data.select(Boruta(model=Tree(), max_rounds=9)).columns == ()
    assert "9 rounds cannot decide" in notes[0]
    lenient = Boruta(model=Tree(), max_rounds=9, keep_undecided=True)
    assert len(data.select(lenient).columns) == 8


def test_boruta_stops_once_no_column_can_still_be_confirmed():
    fits = []

    class EveryOtherRound(secim.Model):
        name = "every-other-round"

        def fit(self, data):
            fits.append(data)
            return Baseline(np.zeros(2), len(data.columns)) if len(fits) % 2 else Tree().fit(data)

    X, _ = signal(2)
    assert data_of(X[:, :1], X[:, 0] > 0, 2).select(Boruta(model=EveryOtherRound())).columns == ()
    # At a level of 0.01, 100 rounds allow 37 misses. The 38th comes in round 75.
    assert len(fits) == 75


def test_boruta_by_permutation():
    data = data_of(*signal(0), 0)
    boruta = Boruta(model=Tree(max_depth=4), by="permutation", repeats=1, max_rounds=12)
    assert data.select(boruta).columns == data.names([1, 4])


def halves_of(data, **options):
    """Run stability selection over a selector that picks one column always, and one with row 0."""
    seen = []

    class Spy(secim.Selector):
        name = "spy"

        def select(self, data):
            seen.append(data)
            return secim.Selection(data.names([3, 1] if 0 in data.row_info.positions else [3]))

    return data.select(Stability(selector=Spy(), halves=6, **options)), seen


def test_stability_scores_are_shares_of_halves():
    data = data_of(*signal(2), 2)
    assert halves_of(data)[0] == secim.Selection(data.names([3]), (1,))
    assert halves_of(data, min_share=0.5)[0] == secim.Selection(data.names([3, 1]), (1, 0.5))
    assert halves_of(data, k=3)[0].columns == data.names([3, 1, 0])


def test_halves_are_complementary_stratified_and_seeded_apart():
    X, _ = signal(2)
    _, seen = halves_of(data_of(X, np.arange(300) < 10, 2))
    assert [half.y.sum() for half in seen] == [5] * 6
    assert sorted([*seen[0].row_info.positions, *seen[1].row_info.positions]) == list(range(300))
    assert (
        len({tuple(half.row_info.positions) for half in seen})
        == len({half.seed for half in seen})
        == 6
    )


def test_halves_keep_groups_whole():
    _, seen = halves_of(data_of(*signal(0), 0, groups=np.arange(300) % 20))
    for half in seen:
        assert np.unique(half.row_info.groups, return_counts=True)[1].tolist() == [15] * 10


def test_one_group_cannot_be_halved():
    with pytest.raises(secim.InputError, match="one training group"):
        halves_of(data_of(*signal(0), 0, groups=np.zeros(300, int)))


def test_stability_keeps_no_more_noise_than_its_bound():
    X, y = signal(0, n_rows=100, n_columns=200)
    data = data_of(X, y, 0)
    columns = data.select(Stability()).columns
    assert columns[:2] == data.names([1, 4])
    assert len(columns[2:]) <= 4


def test_stability_breaks_ties_by_how_the_selector_ranked():
    X = np.random.default_rng(0).normal(size=(200, 4))
    stability = Stability(selector={"use": "f-test", "k": 2}, halves=4, k=1)
    data = data_of(X, X[:, 0] + 2 * X[:, 3], 0)
    assert data.select(stability).columns == data.names([3])


def test_stability_finds_genes_that_repeat_each_other_at_its_defaults():
    rng, y = np.random.default_rng(0), np.arange(38) % 3 == 0
    X = rng.normal(size=(38, 3000))
    X[:, :25] += 2 * y[:, np.newaxis]
    kept = np.flatnonzero(secim.Select("stability").fit(X, y).support_)
    assert (kept < 25).sum() >= 20
    assert (kept >= 25).sum() <= 4
