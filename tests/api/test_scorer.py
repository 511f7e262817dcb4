from dataclasses import replace

import numpy as np
import pytest

import secim
from secim.api import scorer as scorer_module
from secim.api.scorer import Checkpoint
from secim.testing import training_data
from tests.studies import mixed_frame

FITS = []


class Counting(secim.Model):
    """A model that only fits and predicts, and records its fits."""

    name = "counting"

    def fit(self, data):
        FITS.append(data.columns)
        return secim.Model.named("logistic").fit(data)


@pytest.fixture
def data():
    FITS.clear()
    frame = mixed_frame()
    return training_data(frame.drop("y"), frame["y"], model=Counting(), inner_folds=2)


def test_a_subset_is_fitted_once_and_the_empty_one_is_the_baseline(data):
    scorer = data.scorer()
    scores = scorer.score([(1,), (), (1,), (1, 2)])
    assert scorer.score([(1, 2), (1,)]).tolist() == [scores[3], scores[0]]
    assert len(FITS) == 2 * 2
    assert scores[1] == pytest.approx(0.5, abs=0.02)
    assert FITS[-1] == ("signal", "colour=0", "colour=1", "colour=2", "colour=3")


def test_the_budget_scores_what_fits_and_then_stops_the_search(data):
    scorer = data.scorer(budget=2)
    with pytest.raises(secim.BudgetSpentError):
        scorer.score([(0,), (1,), (2,)])
    assert list(scorer.archive) == [(0,), (1,)]
    assert scorer.selection(scorer.best()).columns == ("signal",)


def test_ties_go_to_the_smaller_subset_and_then_to_the_earlier_column():
    y = np.arange(40) % 2
    scorer = training_data(np.column_stack([y, y, y]), y).scorer()
    assert scorer.score([(0, 1), (2,), (1,)]).tolist() == [1, 1, 1]
    assert scorer.best() == (1,)


def test_a_checkpoint_resumes_a_search_without_refitting(data, tmp_path, monkeypatch):
    monkeypatch.setattr(scorer_module, "_SECONDS_BETWEEN_SAVES", 0)
    path, subsets = tmp_path / "scores", [(0,), (1,), (3,), (0, 1)]

    def resumed(wanted):
        FITS.clear()
        return replace(data, checkpoint=Checkpoint(path)).scorer().score(wanted).tolist(), len(
            FITS
        ) // 2

    expected = data.scorer().score(subsets).tolist()
    assert resumed(subsets[:3]) == (expected[:3], 3)
    path.write_bytes(path.read_bytes()[:-5])
    assert resumed(subsets) == (expected, 2)
    assert resumed(subsets) == (expected, 0)
    assert resumed(subsets[::-1]) == (expected[::-1], 4)
