"""Tables as people pass them, and the answer as they use it."""

import csv
import datetime
import json
import re
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

import secim
from secim.api.reading import read_frame, reader_for
from secim.api.registry import installed
from secim.notes import collecting_notes

DAY = datetime.datetime(2024, 1, 1)


def test_every_known_answer(public_data):
    with (public_data / "expected.csv").open() as file:
        for known in csv.DictReader(file):
            path = public_data / known["file"]
            if path.suffix == ".hg":
                table = secim.Discernibility(path)
            else:
                frame = read_frame(path, reader_for(path, {}, installed()))
                table = secim.Discernibility(frame, frame.columns[-1])
            counted = table.count()
            found = {"columns": len(table.columns), "clauses": counted.clauses}
            found |= {"reducts": counted.count, "shortest_size": counted.shortest_size}
            found["shortest_count"] = counted.by_size[counted.shortest_size]
            assert all(known[key] in ("", str(found[key])) for key in found), (known, found)


@pytest.mark.parametrize(
    ("cells", "differ"),
    [
        ([2**63 - 1, 2**63 - 2], True),
        (pl.Series([2**60, 2**60 + 1, None]), True),
        (pl.Series([2**100, 2**100 + 2**64], dtype=pl.Int128), True),
        ([Decimal("0.50"), Decimal("0.5")], False),
        ([0.0, -0.0], False),
        (pl.Series([float("nan"), None]), False),
        ([1.0, np.nextafter(1.0, 2)], True),
        (["007", "7"], False),
        (pl.Series(["007", "7"], dtype=pl.Categorical), True),
        (["", None], False),
        ([True, None], True),
        ([None, None], False),
        ([DAY, DAY + datetime.timedelta(microseconds=1)], True),
        (pd.Series(["a", "b"], dtype="category"), True),
        (pl.Series(["a", "b"], dtype=pl.Enum(["b", "a"])), True),
        (list(map(str, range(70_000))), True),
    ],
)
def test_cells_compare_by_value(cells, differ):
    assert secim.Discernibility({"x": cells}).core() == (("x",) if differ else ())
    assert secim.Discernibility({"x": cells}).overview().conflicts == (0 if differ else 2)


def test_pandas_rows_match_by_position_and_a_row_without_a_target_is_left_out():
    X = pd.DataFrame({"a": [9, 0, 0, 1], "b": [9, 0, 1, 1]}, index=[3, 2, 1, 0])
    with collecting_notes() as notes:
        table = secim.Discernibility(X, pd.Series([None, "no", "yes", "yes"], name="sick"))
    assert (list(table.reducts()), table.check("a").witness) == ([("b",)], (1, 2))
    assert notes == ["1 of 4 rows have no 'sick' and are left out"]


def test_a_table_with_no_columns_has_the_empty_reduct():
    assert list(secim.find_reducts({"y": [0, 1]}, "y")) == [()]


@pytest.mark.parametrize("method", ["mdl", "quantile", "width"])
@pytest.mark.parametrize("missing", ["value", "any"])
def test_numbers_are_cut_but_gaps_and_categorical_columns_are_not(method, missing):
    X = np.random.default_rng(0).random((200, 5))
    y = (X[:, :3].sum(axis=1) > 1.5).astype(int)
    X[:, 4] = X[:, 4] * 12 // 1
    X[::7, 1] = np.nan
    cut = X.copy()
    for column in range(4):
        known = ~np.isnan(X[:, column])
        cut[known, column] = secim.discretise(X[known, column, None], y[known], method, 3)[:, 0]
    rules = {"discretise": method, "bins": 3, "categorical": "x4", "missing": missing}
    ours, theirs = secim.find_reducts(X, y, **rules), secim.find_reducts(cut, y, missing=missing)
    assert (list(ours), ours.conflicts) == (list(theirs), theirs.conflicts)


def test_nearly_unique_columns_get_a_note():
    with collecting_notes() as notes:
        secim.find_reducts({"id": range(40), "a": [0, 1] * 20}, [0, 0, 1, 1] * 10)
    assert "'id', which makes short reducts trivial" in notes[0]


def test_the_answer_reads_like_a_list(root):
    found = secim.find_reducts(pl.read_csv(root / "specs/data/cars.csv"), "Mileage")
    assert found.reducts == found[:] == [("Weight", "Size"), ("Weight", "Cylinder")]
    assert ("Weight", "Size") in found
    assert repr(found) == "<2 Reducts: ('Weight', 'Size'), ('Weight', 'Cylinder')>"
    assert found.to_frame().row(1) == (2, ["Weight", "Cylinder"])


def test_a_file_spells_every_name_so_that_it_can_be_read_back(tmp_path):
    names = ["yaş", "a b", 'say "x"', "two\nlines", "=1+1", "\x1b[2J", "n" * 100, "a\\"]
    X = dict(zip(names, np.eye(len(names) + 1)[1:], strict=True))
    found = secim.find_reducts(X, out=tmp_path / "keys.txt")
    [line] = (tmp_path / "keys.txt").read_text(encoding="utf-8").splitlines()
    words = re.findall(r'"(?:\\.|[^"])*"|\S+', line)
    assert [json.loads(word) if word[0] == '"' else word for word in words] == names
    assert (found.count, found.reducts) == (1, None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hold": "bb"}, "hold: unknown column 'bb'. Did you mean 'b'"),
        ({"shortes": True}, "Did you mean 'shortest'"),
        ({"missing": "all"}, "missing: unknown value 'all'"),
        ({"solver": "bitsett"}, "Did you mean 'bitset'"),
        ({"limit": 0}, "limit: should be greater than 0"),
        ({"costs": {"a": -1}}, "costs.a: should be greater than or equal to 0"),
        ({"hold": "a", "avoid": "a"}, "cannot also be avoided"),
        ({"y": [0]}, "X has 2 rows, but y has 1"),
        ({"discretise": "mdl"}, "'mdl' needs a target"),
        ({"discretise": "width"}, "column 'b' holds inf in data row 2"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(secim.InputError, match=message):
        secim.find_reducts({"a": [0, 1], "b": [0.0, np.inf]}, **options)


def test_the_target_may_be_declared_categorical():
    X = {"a": [0, 0, 1], "b": [0, 1, 1], "y": ["1.0", "1.00", "1.00"]}
    assert list(secim.find_reducts(X, "y", categorical=["y"])) == [("b",)]
