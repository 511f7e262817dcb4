import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pydantic import TypeAdapter

import secim
from secim.data.build import assemble, features_of
from secim.data.encoder import Encoder
from secim.data.one_hot import MAX_INDICATORS
from secim.reducts.decision_table.encoding import decision_table
from secim.reducts.options import EncodingOptions
from secim.testing import training_data
from tests.studies import mixed_frame


def test_medians_and_codes_come_from_the_training_rows_alone():
    table = assemble(
        {"n": [1, None, 3, 100, None], "c": ["z", None, "a", "new", "a"]}, [0, 1, 0, 1, 0]
    )
    encoder = Encoder.fit(table.features, np.arange(3))
    X, missing = encoder.transform(table.features, np.arange(5))
    assert X.tolist() == [[1, 0], [2, 1], [3, 2], [100, -1], [2, 2]]
    assert np.argwhere(missing).tolist() == [[1, 0], [1, 1], [4, 0]]
    assert encoder.columns.levels.tolist() == [0, 3]


def through_json(encoder):
    adapter = TypeAdapter(Encoder)
    return adapter.validate_json(adapter.dump_json(encoder))


def test_a_saved_encoder_reads_another_table_by_its_names_and_labels():
    sizes = pl.Series(["high", "low", None, "high"], dtype=pl.Enum(["low", "mid", "high"]))
    first = {"n": [1, None, 3, 8], "c": ["z", None, "a", "a"], "size": sizes, "code": [7, 5, 7, 5]}
    encoder = through_json(Encoder.fit(features_of(first, ["code"]), np.arange(4)))
    other = {
        "code": ["5", "6", "7"],
        "size": ["mid", "huge", "low"],
        "extra": [0, 0, 0],
        "c": pd.Categorical(["a", "new", None]),
        "n": [None, 2.5, 0],
    }
    X, _ = encoder.transform(features_of(other, encoder.levels), np.arange(3))
    assert X.tolist() == [[3, 2, 1, 1], [2.5, -1, 2, -1], [0, 1, 0, 0]]


@pytest.mark.parametrize("method", ["exact", "mdl", "quantile", "width"])
def test_the_encoder_of_a_decision_table_tells_the_same_rows_apart(method):
    frame = mixed_frame()
    table = decision_table(frame, "y", EncodingOptions(discretise=method))
    encoder = through_json(table.encoder)
    X, _ = encoder.transform(features_of(frame, encoder.levels), table.rows)
    for ours, theirs in zip(X.T, table.codes, strict=True):
        assert np.array_equal(ours[:, None] == ours, theirs[:, None] == theirs)


def test_cuts_lie_midway_between_the_values_that_they_part():
    X = {"a": [4.0, 1.0, None, 2.0, 8.0], "b": list("pqpqp")}
    assert secim.Discernibility(X, discretise="quantile", bins=2).cuts == {"a": [3.0]}
    assert secim.Discernibility(X).cuts == {}


def test_training_data_cannot_be_written_to():
    data = training_data(np.eye(4), [0, 1, 0, 1])
    for array in (data.X, data.y, data.keep([1]).X, data.take(np.arange(2)).y):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 9


def test_pandas_and_polars_frames_give_the_same_data():
    frame = mixed_frame()
    theirs = pd.DataFrame(frame.to_dict(as_series=False)).astype(
        {"colour": "category", "gappy": "Float64", "flag": "boolean", "day": "datetime64[ns]"}
    )
    first, second = (training_data(each, frame["y"]) for each in (frame, theirs))
    assert first.kinds == second.kinds
    assert np.array_equal(first.X, second.X)


def test_zoned_times_and_durations_are_days():
    X = pd.DataFrame(
        {
            "at": pd.date_range("2024-01-01", periods=2, tz="Europe/Istanbul"),
            "for": [dt.timedelta(hours=12), dt.timedelta(hours=36)],
        }
    )
    assert np.diff(training_data(X, [0, 1]).X, axis=0).tolist() == [[1, 1]]


def test_only_the_commonest_levels_get_indicators():
    levels = [f"id{row}" for row in range(500)] + ["common"] * 5
    data = training_data({"c": levels, "n": np.arange(505)}, np.arange(505) % 2)
    numbers = data.as_numbers()
    assert numbers.X.shape == (505, MAX_INDICATORS + 1)
    assert data.indicators.fold_back(numbers.X.sum(axis=0)).tolist() == [5, sum(range(505))]


@pytest.mark.parametrize(
    ("y", "options", "classes"),
    [
        (["b", "a", "b", "a"] * 3, {}, ("a", "b")),
        (["b", "a", "b", "a"] * 3, {"positive": "a"}, ("b", "a")),
        ([True, False] * 6, {}, ("false", "true")),
        ([10, 9, 2.0] * 4, {}, ("2", "9", "10")),
        ([10, 9, 2] * 4, {"task": "regression"}, ()),
        ([0.5, 1.5, 2.5] * 4, {}, ()),
        (list(range(12)), {}, ()),
    ],
)
def test_what_a_target_is_taken_for(y, options, classes):
    table = assemble(np.zeros((12, 1)), y, **options)
    assert table.classes == classes
    assert not classes or classes[table.y[0]] == str(y[0]).lower()


@pytest.mark.parametrize(
    ("X", "y", "options", "message"),
    [
        ({"a": [1, np.inf]}, [0, 1], {}, "column 'a' holds inf in data row 2"),
        ({"a": [1, 2]}, [0, 1, 0], {}, "X has 2 rows, but y has 3"),
        ({"a": [1, 2]}, ["u", "v"], {"task": "regression"}, "regression needs numbers"),
        ({"a": [1, 2]}, [0, 1], {"times": [1, None]}, "every row needs a time"),
        ({"a": [1, 2]}, [0, 1], {"times": ["May", "June"]}, "time needs dates or numbers"),
        (pl.DataFrame({"a": [[1], [2]]}), [0, 1], {}, "not single values"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), [0], {}, "more than one column is named 'a'"),
    ],
)
def test_a_table_that_cannot_be_used_is_refused(X, y, options, message):
    with pytest.raises(secim.InputError, match=message):
        assemble(X, y, **options)
