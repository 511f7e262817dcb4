import math
import os
from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from secim import InputError
from secim_plugins.readers.parquet import parser


def test_declared_types_stay_and_nan_is_missing(read, tmp_path):
    frame = pl.DataFrame(
        {"code": ["007", "8"], "*": [math.nan, 1.5], "small": pl.Series([1, 2], dtype=pl.Int8)}
    )
    frame.write_parquet(path := tmp_path / "a [1].parquet")
    assert read(path).rows() == [("007", None, 1), ("8", 1.5, 2)]
    assert read(path, verbatim=True).dtypes == frame.dtypes


def test_a_clean_frame_comes_back(read, tmp_path):
    frame = pl.DataFrame({"a": [1.5, None], "b": [True, False]})
    frame.write_parquet(path := tmp_path / "t.parquet")
    assert_frame_equal(read(path), frame)


def test_a_zone_that_is_an_offset(read, tmp_path):
    moments = pd.date_range("2024-01-01 12:00", periods=1, tz="+05:30")
    pd.DataFrame({"at": moments}).to_parquet(path := tmp_path / "t.parquet")
    before = dict(os.environ)
    assert read(path).item() == datetime(2024, 1, 1, 6, 30, tzinfo=UTC)
    assert dict(os.environ) == before


def test_only_an_unnamed_index_is_left_out(read, notes, tmp_path):
    frame, path = pd.DataFrame({"a": [1, 2, 3]}, index=[7, 3, 4]), tmp_path / "t.parquet"
    frame.to_parquet(path)
    assert read(path).columns == read(path, verbatim=True).columns == ["a"]
    assert "index of a pandas frame" in notes[0]
    frame.rename_axis("id").to_parquet(path)
    assert read(path).columns == ["a", "id"]


def test_ordered_levels_keep_their_order(read, notes, tmp_path, monkeypatch):
    sizes = pd.Categorical(["M", "L", None, "S"], ["S", "M", "L"], ordered=True)
    pd.DataFrame({"size": sizes}).to_parquet(path := tmp_path / "t.parquet", row_group_size=2)
    assert read(path)["size"].to_physical().to_list() == [1, 2, None, 0]
    monkeypatch.setattr(parser, "find_spec", lambda name: None)
    assert read(path)["size"].to_list() == ["M", "L", None, "S"]
    assert "'size' is read only with pyarrow" in notes[0]


def test_levels_spelled_in_two_ways_are_named(read, notes, tmp_path):
    pl.DataFrame({"il": ["Van", "van"]}).write_parquet(path := tmp_path / "t.parquet")
    assert read(path)["il"].to_list() == ["Van", "van"]
    assert "'Van', 'van'" in notes[0]


def test_faults(read, tmp_path):
    pl.DataFrame({"a": [1.0, math.inf]}).write_parquet(path := tmp_path / "t.parquet")
    with pytest.raises(InputError, match=r"t\.parquet: column 'a' holds inf in row 2"):
        read(path)
    with pytest.raises(InputError, match=r"t\.parquet: cannot be read as Parquet"):
        read(path.read_bytes()[:-20], "t.parquet")
