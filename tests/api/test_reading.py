import gzip
import subprocess
import sys

import polars as pl
import pytest

import secim
from secim.api.reading import read_frame, reader_for, reader_name
from secim.api.registry import installed
from secim.data.build import assemble
from secim.io import limits
from secim.notes import collecting_notes


def read(path, **options):
    return read_frame(path, reader_for(path, options, installed()))


@pytest.mark.parametrize(
    ("name", "reader"),
    [("a.CSV", "csv"), ("a.arff.gz", "arff"), ("a.data", "uci"), ("a.csv.xlsx", "excel")],
)
def test_the_ending_picks_the_reader(tmp_path, name, reader):
    assert reader_name(tmp_path / name, installed()) == reader


def test_paths_that_hold_no_table(tmp_path):
    with pytest.raises(secim.InputError, match=r"no reader is known for a\.doc.*--reader"):
        read(tmp_path / "a.doc")
    with pytest.raises(secim.InputError, match=r"a\.csv: no such file"):
        read(tmp_path / "a.csv")
    with pytest.raises(secim.InputError, match="a folder, not a file"):
        read(tmp_path, use="csv")


@pytest.mark.parametrize(
    ("unit", "limit"), [("rows", 99), ("columns", 1), ("cells", 199), ("bytes", 400)]
)
@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.parquet"])
def test_limits(tmp_path, monkeypatch, unit, limit, name):
    frame = pl.DataFrame({"a": [1] * 100, "b": [2] * 100})
    frame.write_csv(tmp_path / "t.csv")
    frame.write_parquet(tmp_path / "t.parquet")
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(frame.write_csv().encode()))
    assert read(tmp_path / name).equals(frame)
    monkeypatch.setitem(limits.LIMITS, unit, limit)
    with pytest.raises(secim.InputError, match=f"{name}: .* {unit}, and the limit is {limit}"):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("outcome", "message"),
    [
        (KeyError("offset"), "cannot be read as a table: 'offset'"),
        (pl.exceptions.PanicException("out of bounds"), "cannot be read as a table: out of bounds"),
        (secim.InputError("line 3 is odd"), "line 3 is odd"),
        ([1, 2], "reader 'odd' gave list"),
        (pl.DataFrame(), "the table has no rows"),
    ],
)
def test_any_failure_of_a_plugin_names_the_file(tmp_path, outcome, message):
    class Odd(secim.Reader):
        name = "odd"

        def read(self, path):
            if isinstance(outcome, BaseException):
                raise outcome
            return outcome

    (path := tmp_path / "t.odd").write_text("x")
    with pytest.raises(secim.InputError) as caught:
        read_frame(path, Odd())
    assert str(caught.value).startswith(f"{path}: {message}")


def test_a_plugins_declared_columns_keep_their_spelling_and_its_text_stays_text(tmp_path):
    class Pairs(secim.Reader):
        name = "pairs"

        def read(self, path):
            return pl.DataFrame({"code": [1.1, 1.1, None], "text": ["007", "7", "?"]})

        def read_verbatim(self, path):
            return self.read(path).with_columns(code=pl.Series(["1.1", "1.10", "x"]))

    (path := tmp_path / "t.pairs").write_text("x")
    frame = read_frame(path, Pairs(), categorical=["code"])
    assert frame.rows() == [("1.1", "007"), ("1.10", "7"), (None, "?")]
    features = assemble(frame, [0, 1, 0]).features
    assert features.kinds == (secim.Kind.CATEGORICAL,) * 2
    assert sorted(features.values[:, 1]) == [0, 1, 2]


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("t.arff", "@relation r\n@attribute a {1,01,2}\n@data\n1\n01\n2\n", {}),
        ("t.csv", "a,b\n1,0\n?,0\n2,0\n", {"na_values": ["-9"]}),
        ("t.csv", "a,b\n1,0\nx,0\nX,0\n", {}),
    ],
)
def test_what_a_reader_left_as_text_is_not_typed_again(tmp_path, name, text, options):
    (tmp_path / name).write_text(text)
    frame = read(tmp_path / name, **options)
    with collecting_notes() as notes:
        features = assemble(frame, [0, 1, 0]).features
    assert (features.kinds[0], notes) == (secim.Kind.CATEGORICAL, [])
    assert sorted(features.values[:, 0]) == [0, 1, 2]


def test_a_clean_csv_loads_no_other_formats_libraries(root):
    script = f"""
import sys, pathlib, secim
secim.Reader.named("csv").read(pathlib.Path({str(root / "specs/data/ders.csv")!r}))
assert not {{"fastexcel", "xlsxwriter", "pandas", "numba"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
