import numpy as np
import pytest

import secim
from secim.notes import collecting_notes
from secim.testing import training_data


class FirstRow(secim.Filter):
    """Scores each column by its first cell."""

    name = "first-row"

    def score(self, data):
        return np.where(data.X[0] == -99, np.nan, data.X[0])


def table(*scores, constant=()):
    X = np.array([scores, np.add(scores, 1)], dtype=float)
    X[1, constant] = X[0, constant]
    return training_data({str(place): column for place, column in enumerate(X.T)}, [0, 1])


def kept(data, **options):
    return [int(name) for name in data.select(FirstRow(**options)).columns]


def test_ten_are_kept_by_default_and_the_earlier_wins_a_tie():
    assert kept(table(*[1] * 30, 2)) == [30, *range(9)]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"k": 2}, [1, 2]),
        ({"min_score": 2}, [1, 2]),
        ({"min_score": 2, "k": 1}, [1]),
        ({"min_score": 2, "k": 3}, [1, 2]),
        ({"min_score": 4}, []),
    ],
)
def test_cuts(options, expected):
    assert kept(table(1, 3, 2), **options) == expected


def test_a_threshold_alone_keeps_all_that_pass():
    assert len(kept(table(*range(30)), min_score=0)) == 30


def test_only_a_given_k_above_the_columns_is_noted():
    with collecting_notes() as notes:
        assert kept(table(1, 2)) == [1, 0]
        assert not notes
        assert kept(table(1, 2), k=5) == [1, 0]
    assert "k = 5" in notes[0]


def test_constants_and_nan_rank_last_and_score_zero():
    data = table(9, -99, -1, constant=[0])
    assert data.select(FirstRow()) == secim.Selection(("2", "0", "1"), (-1, 0, 0))
    assert kept(data, min_score=0.5) == []


def test_an_infinite_score_is_reported_as_finite():
    selection = FirstRow().cut(table(1, 2), np.array([1, np.inf]))
    assert selection.columns == ("1", "0")
    assert np.isfinite(selection.scores).all()


def test_a_categorical_column_scores_as_its_best_indicator():
    data = training_data({"a": [0.5, 0.1, 0.2], "b": ["x", "y", "z"]}, [0, 1, 0])
    assert data.select(FirstRow()) == secim.Selection(("b", "a"), (1, 0.5))


def test_an_order_is_read_only_as_far_as_needed():
    def backwards(candidates):
        assert candidates.tolist() == [1, 2, 3]
        yield from (3, 2)
        pytest.fail("read too far")

    data = table(0, 4, 3, 2, 9, constant=[4])
    assert FirstRow(k=2, min_score=1).cut(data, data.X[0], backwards).columns == ("3", "2")


def test_the_wrong_number_of_scores_is_an_error():
    with pytest.raises(ValueError, match=r"shape \(1,\) for 2 columns"):
        FirstRow().cut(table(1, 2), np.ones(1))


def test_a_filter_can_choose_among_indicators():
    numbers = training_data(
        {"c": list("abcabc"), "n": [1, None, 1, 1, None, 1]}, [0, 1, 0] * 2
    ).as_numbers()
    chosen = numbers.select(secim.Selector.named({"use": "f-test", "k": 2}))
    assert chosen.columns == ("c=1", "n=missing")
