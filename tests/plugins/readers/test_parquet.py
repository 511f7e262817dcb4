import math

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from secim import InputError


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


def test_faults(read, tmp_path):
    pl.DataFrame({"a": [1.0, math.inf]}).write_parquet(path := tmp_path / "t.parquet")
    with pytest.raises(InputError, match=r"t\.parquet: column 'a' holds inf in row 2"):
        read(path)
    with pytest.raises(InputError, match=r"t\.parquet: cannot be read as Parquet"):
        read(path.read_bytes()[:-20], "t.parquet")
