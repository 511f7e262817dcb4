"""The spec that ``secim init`` writes."""

import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import tomli
from hypothesis import given
from hypothesis import strategies as st

import secim
from secim.api.registry import installed
from secim.authoring.starter import starter_spec
from secim.io.toml_text import toml_value
from secim.study.plan import make_plan
from secim.study.spec.loading import validated
from tests.studies import mixed_frame

ROWS = np.arange(120)


@pytest.fixture
def start(tmp_path):
    """Write a spec for a frame, and plan it. `turn_on` makes the suggested keys count."""

    def call(frame, target="y", file="table.parquet", turn_on=()):
        with (tmp_path / file).open("wb") as table:
            frame.write_parquet(table)
        text = starter_spec(tmp_path / file, target, {}, tmp_path, installed())
        for key in turn_on:
            assert f"\n# {key} = " in text
            text = text.replace(f"\n# {key} = ", f"\n{key} = ", 1)
        (tmp_path / "spec.toml").write_text(text, encoding="utf-8")
        return make_plan(tmp_path / "spec.toml", None, installed()).spec, text

    return call


@pytest.mark.parametrize(
    ("y", "task", "metric"),
    [
        (ROWS % 2, "classification", "roc_auc"),
        (ROWS % 10 == 0, "classification", "roc_auc"),
        ((ROWS % 10).clip(0, 2), "classification", "roc_auc_ovr"),
        (ROWS.clip(0, 1), "classification", "accuracy"),
        (ROWS / 7, "regression", "r2"),
    ],
)
def test_task_and_metric_suit_the_target(start, y, task, metric):
    spec, _ = start(mixed_frame(120).with_columns(y=y))
    assert (spec.data.task, spec.metric.name) == (task, metric)


def test_ids_and_nested_cells_are_ignored(start):
    ids = {"no": ROWS + 1000, "ref": [f"r{row * 7 % 120}" for row in ROWS], "tags": [[1]] * 120}
    spec, text = start(mixed_frame(120).hstack(pl.DataFrame(ids)))
    assert spec.data.ignore == ("no", "ref", "tags")
    assert "group" not in text


def test_the_only_column_is_not_ignored(start):
    assert start(pl.DataFrame({"x": ROWS, "y": ROWS % 2}))[0].data.ignore == ()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("patient", ROWS // 6),
        ("subject#", ROWS // 12),
        ("Hasta No", ROWS % 10),
        ("customerID", [f"c{row}" for row in ROWS.clip(3)]),
        ("loan_id", ROWS // 3 * 977),
    ],
)
def test_a_plain_group_is_turned_on(start, name, values):
    spec, _ = start(mixed_frame(120).with_columns(pl.Series(name, values), valid=ROWS % 7))
    assert (spec.data.group, spec.data.ignore) == (name, ())


@pytest.mark.parametrize("values", [ROWS // 4 * 7919, [f"p{row // 4}" for row in ROWS]])
def test_a_group_with_any_name_is_turned_on_if_its_rows_are_alike(start, values):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 5))[ROWS // 4] + rng.normal(0, 0.05, (120, 5))
    frame = pl.DataFrame(X).with_columns(pl.Series("kim", values), y=ROWS // 4 % 2)
    assert start(frame)[0].data.group == "kim"


def test_a_quantity_that_the_other_columns_follow_is_no_group(start):
    X = np.outer(ROWS // 4, [1.5, 2.5, -0.5]) + np.random.default_rng(0).normal(0, 0.01, (120, 3))
    assert "group" not in start(pl.DataFrame(X).with_columns(step=ROWS // 4, y=ROWS % 2))[1]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("siteId", ROWS // 20),
        ("household", ROWS % 6),
        ("customer", ROWS % 5),
        ("who", [f"p{row // 3}" for row in ROWS]),
    ],
)
def test_a_possible_group_is_pointed_out(start, name, values):
    frame = mixed_frame(120).with_columns(pl.Series(name, values), valid=ROWS % 7)
    assert start(frame)[0].data.group is None
    assert start(frame, turn_on=["group"])[0].data.group == name


def test_ids_are_judged_on_all_rows(start):
    """In a sample of a tall table, nearly every patient and every income comes once."""
    rng, rows = np.random.default_rng(0), np.arange(120_000)
    frame = pl.DataFrame(
        {
            "patient_id": (rows // 4).astype(str),
            "pay": rng.integers(20_000, 120_000, len(rows)),
            "line": rng.permutation(rows),
            "y": rows // 4 % 2,
        }
    )
    data = start(frame)[0].data
    assert (data.group, data.ignore) == ("patient_id", ("line",))


@pytest.mark.parametrize("name", ["pay", "price_index", "cell number"])
@pytest.mark.parametrize("order", [np.array, np.sort])
def test_a_measurement_is_no_id_for_being_sorted_or_varied(start, name, order):
    values = order(np.random.default_rng(0).choice(10**6, 120, replace=False))
    frame = mixed_frame(120).with_columns(pl.Series(name, values), year=1900 + ROWS, rpm=400 + ROWS)
    assert start(frame)[0].data.ignore == ()


def test_the_other_suggestions_work_when_turned_on(start):
    assert start(mixed_frame(), turn_on=["time"])[0].data.time == "day"
    assert start(mixed_frame(), turn_on=["leak", "permutations"])[0].checks.leak


def test_names_stay_text_in_values_and_comments(start):
    odd = 'x"\n[checks]\nleak = true # \\ \x1b[2J\x7f\u202e İ'
    frame = mixed_frame(120).rename({"y": odd, "day": f"{odd} day"})
    frame = frame.with_columns(pl.Series(f"{odd} id", ROWS // 4), pl.Series(f"{odd} row", ROWS))
    spec, text = start(frame, odd, "~ 'a' \"b\" #1.parquet")
    assert (spec.data.target, spec.data.group) == (odd, f"{odd} id")
    assert spec.data.ignore == (f"{odd} row",)
    assert not spec.checks.leak
    assert text.replace("\n", "").isprintable()


@given(st.text() | st.lists(st.text()) | st.dictionaries(st.text(), st.booleans() | st.integers()))
def test_any_value_is_spelled_as_toml(value):
    assert tomli.loads(f"# {toml_value(value)}\nkey = {toml_value(value)}") == {"key": value}


def test_the_path_is_seen_from_the_spec_and_reader_options_carry_over(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mixed_frame().write_csv("table.dump", separator=";")
    reading = {"use": "csv", "separator": ";", "na_values": ["-", ""], "header": True}
    text = starter_spec(Path("table.dump"), "y", reading, Path("specs"), installed())
    assert tomli.loads(text)["data"].items() >= {"path": "../table.dump", **reading}.items()


def test_it_writes_auto_and_its_commented_keys_can_be_turned_on(start):
    spec, text = start(mixed_frame(120))
    assert (spec.model.name, list(spec.selectors)) == ("auto", ["auto"])
    turned_on = re.sub(r"^# (?=[\w.]+ =|\[)", "", text, flags=re.MULTILINE)
    assert len(validated(tomli.loads(turned_on), installed(), "spec").selectors) == 3


def test_a_tall_table_is_split_once(start):
    frame = pl.DataFrame(np.random.default_rng(0).normal(size=(120_000, 20)))
    assert start(frame, "column_0")[0].split.name == "holdout"


@pytest.mark.parametrize(
    ("columns", "file", "message"),
    [
        ({"x": [1, 2], "Y": [0, 1]}, "a.parquet", "--target: unknown column 'y'. Did you mean 'Y'"),
        ({"y": [0, 1]}, "a.parquet", "no column to select from"),
        ({"x": [1, 2], "y": [1, 1]}, "a.parquet", "every row has the same 'y'"),
        ({"x": [1, 2], "y": [0, 1]}, "a\\b.parquet", "cannot spell this path"),
    ],
)
def test_a_hopeless_table_is_refused(start, columns, file, message):
    with pytest.raises(secim.InputError, match=message):
        start(pl.DataFrame(columns), file=file)


@pytest.mark.parametrize("name", ["uric_acid", "months_paid"])
def test_a_name_that_only_ends_in_the_letters_of_id_is_no_group(start, name):
    assert "group" not in start(mixed_frame(120).with_columns(pl.Series(name, ROWS % 30)))[1]


def test_the_coarser_of_two_nested_groups_is_turned_on(start):
    frame = mixed_frame(120).with_columns(trip_id=ROWS // 2, truck_id=ROWS // 4)
    assert start(frame)[0].data.group == "truck_id"


def test_dummies_and_a_skewed_target_are_pointed_out(tmp_path):
    rng = np.random.default_rng(0)
    frame = pl.DataFrame(
        {"şehir adı": rng.choice(list("abc"), 200), "has": rng.choice(list("pq"), 200)}
    )
    frame = frame.to_dummies().with_columns(
        has_area=rng.normal(size=200),
        is_a=rng.integers(2, size=200),
        is_b=rng.integers(2, size=200),
    )
    frame.with_columns(price=rng.lognormal(size=200)).write_csv(tmp_path / "t.csv")
    text = starter_spec(tmp_path / "t.csv", "price", {}, tmp_path, installed())
    assert not tomli.loads(text)["data"].keys() & {"families", "transform"}
    data = tomli.loads(text.replace("# families", "families").replace("# transform", "transform"))[
        "data"
    ]
    assert data["families"] == {"şehir adı": ["şehir adı_*"], "has": ["has_p", "has_q"]}
    assert data["transform"] == "log"
    frame.with_columns(price=rng.normal(9, size=200)).write_csv(tmp_path / "t.csv")
    assert "transform" not in starter_spec(tmp_path / "t.csv", "price", {}, tmp_path, installed())
