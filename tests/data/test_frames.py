"""A frame gets the types that its file would."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import secim
from secim import InputError, Kind
from secim.api.reading import read_frame, reader_for
from secim.api.registry import installed
from secim.data.build import assemble

Y = ["u", "v", "u", "v"]
SIZES = ["S", "M", "L"]
FRAMES = [dict, pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table]


def column(X, **options):
    features = assemble(X, Y, **options).features
    return features.kinds[0], [None if np.isnan(each) else each for each in features.values[:, 0]]


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["1.5", "?", " 2 ", "NA"], Kind.NUMERIC),
        (["$1,200", "$5", "", "$7.50"], Kind.NUMERIC),
        (["31.01.2024", "01.02.2024", "-", "02.02.2024"], Kind.DATE),
        (["9:30", "10:00", "23:15", "?"], Kind.DATE),
        (["TRUE", "false", "True", ""], Kind.BOOLEAN),
        (["p", " p", "?", "q"], Kind.CATEGORICAL),
    ],
)
def test_text_is_typed_as_in_a_file(tmp_path, frame, cells, kind):
    pl.DataFrame({"a": cells, "y": Y}).write_csv(path := tmp_path / "t.csv")
    by_path = read_frame(path, reader_for(path, {}, installed()))
    assert column(frame({"a": cells})) == column(by_path)
    assert column(by_path)[0] is kind


def test_numbers_beside_question_marks_in_a_column_of_objects():
    assert column(pd.DataFrame({"a": [1.5, "?", 2, None]})) == (Kind.NUMERIC, [1.5, None, 2, None])


@pytest.mark.parametrize("frame", FRAMES)
def test_a_column_of_floats_settles_the_decimal_mark(frame):
    assert column(frame({"a": ["1,200", "5"] * 2, "b": [0.5] * 4}))[1] == [1200, 5] * 2


def test_what_the_cells_leave_open_names_a_remedy_for_frames():
    with pytest.raises(InputError, match=r"'01/02/2024' in data row 1.*Convert the column first"):
        column({"a": ["01/02/2024"] * 4})


def test_codes_keep_their_spelling_if_declared_or_of_a_categorical_type():
    codes, apart = ["1.1", "1.10", "2", "1.1"], (Kind.CATEGORICAL, [0, 1, 2, 0])
    assert column({"a": codes}, categorical=["a"]) == apart
    assert column(pd.DataFrame({"a": codes}, dtype="category")) == apart
    assert column(pl.DataFrame({"a": codes}).cast(pl.Categorical)) == apart


def test_reducts_type_text_too():
    X = pd.DataFrame({"a": ["1.1", "1.10", "2", "3"], "b": [0, 1, 0, 1]})
    assert set(secim.find_reducts(X, Y)) == {("b",)}
    assert set(secim.find_reducts(X, Y, categorical=["a"])) == {("a",), ("b",)}


def ordered(cells):
    return pd.Series(pd.Categorical(cells, SIZES, ordered=True))


@pytest.mark.parametrize(
    "frame",
    [
        lambda cells: pd.DataFrame({"a": ordered(cells)}),
        lambda cells: pa.table({"a": ordered(cells)}),
        lambda cells: pl.DataFrame({"a": cells}, schema={"a": pl.Enum(SIZES)}),
    ],
)
def test_an_ordered_categorical_keeps_its_order(frame):
    X = frame(["L", "S", None, "M"])
    assert column(X) == (Kind.ORDINAL, [2, 0, None, 1])
    assert column(X, categorical=["a"])[0] is Kind.CATEGORICAL


def test_ordered_classes_keep_their_order():
    assert assemble(np.eye(4), ordered(["L", "S", "M", "S"])).classes == tuple(SIZES)


@pytest.mark.parametrize("frame", [*FRAMES, lambda columns: np.array([columns["a"]]).T])
@pytest.mark.parametrize("base", [10**18, -(10**18)])
def test_huge_integers_stay_apart_and_in_order(frame, base):
    assert column(frame({"a": [base + step for step in (2, 0, 1, 0)]})) == (
        Kind.NUMERIC,
        [2, 0, 1, 0],
    )


@pytest.mark.parametrize("huge", [10**18, 10**50])
def test_huge_integers_beside_small_ones_are_levels(huge):
    kind, values = column({"a": [huge, huge + 1, 0, huge]})
    assert (kind, len(set(values))) == (Kind.CATEGORICAL, 3)


@pytest.mark.parametrize("frame", [pd.DataFrame, pa.table])
def test_a_zone_that_is_an_offset(frame):
    moments = pd.date_range("1970-01-01 05:30", periods=4, tz="+05:30")
    assert column(frame({"a": moments})) == (Kind.DATE, [0, 1, 2, 3])


@pytest.mark.parametrize("frame", FRAMES[1:])
@pytest.mark.parametrize("name", ["name", "columns", "dtype"])
def test_the_target_may_be_a_frame_of_one_column(frame, name):
    assert assemble(np.eye(4), frame({name: Y})).y.tolist() == [0, 1, 0, 1]
    with pytest.raises(InputError, match="y should be one column, but has 2"):
        assemble(np.eye(4), frame({name: Y, "other": Y}))
