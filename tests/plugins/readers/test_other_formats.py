"""SPSS, Stata, MATLAB, LIBSVM, zips, and tables with a column for each sample."""

import gzip
import sys
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from polars.testing import assert_frame_equal
from scipy import sparse
from scipy.io import savemat

import secim
from secim.api.reading import read_frame, reader_for
from secim.api.registry import installed
from secim.notes import collecting_notes

X = np.array([[1.5, 0], [0, 2], [3, np.nan]])
GENES = "gene,s1,s2,s3\nclass,ALL,AML,ALL\nTP53,1.5,2,3\nMYC,4,NA,6\n"
SAMPLES = [("s1", "ALL", 1.5, 4), ("s2", "AML", 2.0, None), ("s3", "ALL", 3.0, 6)]


def read(path, categorical=(), **options):
    return read_frame(path, reader_for(path, options, installed()), categorical=categorical)


def test_spss_labels_orders_and_missing_values(tmp_path):
    frame = pd.DataFrame(
        {"şık": [2, 1, 9], "level": [3, 1, 2], "age": [30, 99, 41], "note": ["a", "", "b"]}
    )
    labels = {
        "şık": {1: "no", 2: "yes"},
        "level": {1: "low", 2: "mid", 3: "high"},
        "age": {30: "x"},
    }
    pyreadstat.write_sav(
        frame,
        tmp_path / "t.sav",
        variable_value_labels=labels,
        missing_ranges={"şık": [9], "age": [99]},
        variable_measure={"level": "ordinal"},
    )
    table = read(tmp_path / "t.sav")
    assert table.rows() == [
        ("yes", "high", 30, "a"),
        ("no", "low", None, None),
        (None, "mid", 41, "b"),
    ]
    assert table["level"].dtype == pl.Enum(["low", "mid", "high"])
    assert read(tmp_path / "t.sav", value_labels=False)["level"].to_list() == [3, 1, 2]


def test_stata_as_pandas_writes_it(tmp_path):
    days = pd.to_datetime(["2024-01-31", None])
    frame = pd.DataFrame({"sex": pd.Categorical(["f", "m"]), "dose": [0.5, None], "day": days})
    frame.to_stata(tmp_path / "t.dta", write_index=False, convert_dates={"day": "td"})
    assert read(tmp_path / "t.dta").rows() == [("f", 0.5, days[0].date()), ("m", None, None)]


def test_without_the_extra_the_error_gives_the_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    (tmp_path / "t.sav").write_text("x")
    with pytest.raises(secim.SecimError, match="pip install pyreadstat"):
        read(tmp_path / "t.sav")


@pytest.mark.parametrize(
    ("variables", "options"),
    [
        ({"X": X, "Y": [[1], [2], [1]]}, {}),
        ({"fea": sparse.csc_array(X), "Y": np.uint8([1, 2, 1]), "seed": 3, "about": "text"}, {}),
        ({"X": X.T, "Y": [1, 2, 1]}, {"transpose": True}),
        ({"X": X, "X_test": X, "Y": [1, 2, 1]}, {"variables": ["X", "Y"]}),
    ],
)
def test_matlab(variables, options, tmp_path):
    savemat(tmp_path / "t.mat", variables)
    table = read(tmp_path / "t.mat", **options)
    assert (table.columns, table.rows()) == (
        ["x0", "x1", "Y"],
        [(1.5, 0, 1), (0, 2, 2), (3, None, 1)],
    )


def test_matlab_names_and_labels_in_cells(tmp_path):
    cells = {"genes": np.array(["TP53", "MYC"], object), "kind": np.array(["a", "bb", "a"], object)}
    savemat(tmp_path / "t.mat", {"X": X, **cells})
    assert read(tmp_path / "t.mat").row(1, named=True) == {"TP53": 0, "MYC": 2, "kind": "bb"}
    savemat(tmp_path / "t.mat", {"A": X, "B": X})
    with pytest.raises(
        secim.InputError, match=r"has 2 among A, B\. Choose with the `variables` key"
    ):
        read(tmp_path / "t.mat")


def test_libsvm_names_columns_by_their_index_and_new_rows_may_be_narrower(tmp_path):
    (tmp_path / "t.svm.gz").write_bytes(gzip.compress(b"+1 1:0.5 3:2 # first\r-1 2:1\r\n"))
    table = read(tmp_path / "t.svm.gz")
    assert table.rows(named=True)[0] == {"x1": 0.5, "x2": 0, "x3": 2, "label": 1}
    (tmp_path / "new.svm").write_text("1 2:7\n")
    wide = secim.Reader.named("libsvm").completed(read(tmp_path / "new.svm"), ["x3", "age"])
    assert wide.rows(named=True) == [{"x1": 0, "x2": 7, "label": 1, "x3": 0}]


@pytest.mark.parametrize("name", ["t.sav", "t.dta", "t.mat", "t.svm", "t.zip"])
def test_a_file_of_another_kind_is_named(name, tmp_path):
    (tmp_path / name).write_text("a,b\n1,2\n" * 40)
    with pytest.raises(secim.InputError, match=f"{name}: cannot be read as"):
        read(tmp_path / name)


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def test_a_zip_gives_its_one_table_with_that_tables_options(tmp_path):
    others = {"README.txt": "x", "__MACOSX/._t.csv": "x", "data/": "", "t.names": "x"}
    path = zipped(tmp_path / "t.zip", others | {"../data/t.v1.csv": "a;b\n1,234;yok\n"})
    assert read(path, decimal=",", na_values=["yok"]).rows() == [(1.234, None)]
    with pytest.raises(secim.InputError, match=r"t\.zip: .*decimal"):
        read(path)
    assert list(tmp_path.iterdir()) == [path]


def test_a_zip_of_two_tables_is_refused(tmp_path):
    with pytest.raises(secim.InputError, match=r"holds 'a\.csv', 'b\.csv'\. Unpack it"):
        read(zipped(tmp_path / "t.zip", {"a.csv": "x\n1", "b.csv": "x\n1"}))


@pytest.mark.parametrize(
    "text",
    [
        GENES,
        GENES.replace(",", ";").replace(".", ","),
        GENES.replace("gene,", ","),
        GENES.replace("gene,", ""),
        "gene,about,s1,s2,s3\nclass,,ALL,AML,ALL\nTP53,tumour,1.5,2,3\nMYC,proto,4,NA,6\n",
    ],
)
def test_transpose(text, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    table = read(tmp_path / "t.csv", transpose=True)
    assert (table.columns, table.rows()) == (["sample", "class", "TP53", "MYC"], SAMPLES)


def test_transpose_in_other_formats_and_with_a_long_file(tmp_path):
    values = np.random.default_rng(0).normal(size=(1500, 4)).round(3)
    genes = pl.DataFrame(values, list("abcd")).insert_column(0, pl.Series("gene", ["g"] * 1500))
    labelled = pl.concat(
        [pl.DataFrame([["y", *"pqpq"]], genes.columns, orient="row"), genes.cast(pl.String)]
    )
    labelled.write_csv(tmp_path / "t.tsv", separator="\t")
    labelled.write_excel(tmp_path / "t.xlsx")
    genes.write_parquet(tmp_path / "t.parquet")
    with collecting_notes() as notes:
        text, sheet, typed = (
            read(tmp_path / f"t.{e}", transpose=True) for e in ("tsv", "xlsx", "parquet")
        )
    assert_frame_equal(text, sheet)
    assert_frame_equal(text.drop("y"), typed)
    assert np.array_equal(typed[:, 1:].to_numpy(), values.T)
    assert any("'g_1', 'g_2'" in note for note in notes)


def test_a_pattern_in_categorical_keeps_the_spelling(tmp_path):
    (tmp_path / "t.csv").write_text("icd_1,icd_2,dose\n250.1,01,1.0\n250.10,1,1.00\n")
    assert read(tmp_path / "t.csv", ["icd_*"]).rows() == [("250.1", "01", 1), ("250.10", "1", 1)]
