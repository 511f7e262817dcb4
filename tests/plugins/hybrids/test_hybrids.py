import numpy as np
import polars as pl
import pytest

import secim
from secim.testing import training_data
from tests.studies import mixed_frame, spec_of


def select(**table):
    frame = mixed_frame()
    return training_data(frame.drop("y"), frame["y"]).select(secim.Selector.named(table))


def fixed(*columns):
    return {"use": "fixed", "columns": columns}


def test_each_step_of_a_chain_sees_what_the_last_one_kept():
    wrapper = {"use": "forward", "k": 1}
    chosen = select(use="chain", steps=[fixed("noise", "colour"), wrapper])
    assert chosen.columns == ("colour",)
    assert chosen.claimed > 0.7
    assert select(use="chain", steps=[fixed(), wrapper]).columns == ()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ("day", "flag", "noise")),
        ({"min_votes": 3}, ("day",)),
        ({"k": 4}, ("day", "flag", "noise", "gappy")),
    ],
)
def test_votes_then_places_decide(options, expected):
    voters = [fixed("flag", "noise", "day"), fixed("flag", "day", "noise"), fixed("day", "gappy")]
    assert select(use="vote", selectors=voters, **options).columns == expected


def test_best_of_picks_the_better_candidate_and_on_a_tie_the_smaller():
    assert select(use="best-of", selectors=[fixed("noise"), fixed("signal")]).columns == ("signal",)
    y = np.arange(40) % 2
    tied = secim.Selector.named({"use": "best-of", "selectors": [fixed("a", "b"), fixed("b")]})
    assert training_data({"a": y, "b": y}, y).select(tied).columns == ("b",)


def test_best_of_on_noise_claims_more_than_its_honest_score():
    spec = spec_of({"best": {"use": "best-of", "selectors": [fixed(name) for name in "abcdefgh"]}})
    tables = np.random.default_rng(0).normal(size=(20, 60, 8))
    frames = [pl.DataFrame(X, list("abcdefgh")).with_columns(y=np.arange(60) % 2) for X in tables]
    rows = [secim.run(spec, frame, jobs=1)["best"] for frame in frames]
    assert np.mean([row.claimed for row in rows]) > 0.58
    assert np.mean([row.test for row in rows]) == pytest.approx(0.5, abs=0.04)
