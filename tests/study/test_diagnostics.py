import numpy as np
import polars as pl
import pytest

import secim
from secim.api.registry import installed
from secim.notes import collecting_notes
from secim.study.plan import make_plan
from tests.studies import mixed_frame, spec_of

ROWS = np.arange(200)


def notes(frame, **data):
    """All but the one that counts the missing cells, which every table here has."""
    found = make_plan(spec_of(data=data), frame, installed()).notes
    return " | ".join(each for each in found if "cells are missing" not in each)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_sound_table_gets_no_note_even_when_sorted_by_its_target(classes):
    income = np.random.default_rng(0).integers(10**6, size=200)
    assert notes(mixed_frame(200, 0, classes).with_columns(income=income).sort("y")) == ""


@pytest.mark.parametrize(
    "values", [ROWS + 1000, ROWS * 77 % 200, np.char.add("r", ROWS.astype(str))]
)
def test_an_id_like_column(values):
    assert "column 'it': a different value" in notes(mixed_frame(200).with_columns(it=values))


@pytest.mark.parametrize(
    ("classes", "leak"),
    [
        (2, pl.col("y")),
        (3, pl.col("y") * 100 + pl.col("noise")),
        (3, pl.col("y").cast(pl.String)),
        (2, pl.when(pl.col("y") == 1).then("noise")),
        (0, pl.col("y").exp()),
    ],
)
def test_a_column_that_gives_the_target_away(classes, leak):
    found = notes(mixed_frame(200, 0, classes).with_columns(it=leak))
    assert found.startswith("column 'it': alone enough to give the target away")


def test_copies_are_counted():
    assert notes(pl.concat([mixed_frame(200)] * 2)).startswith("200 of 400 rows repeat an earlier")


def test_a_target_that_is_a_sum_of_columns():
    rng = np.random.default_rng(0)
    cost, profit = rng.normal(100, 30, 200), rng.normal(size=200)
    frame = pl.DataFrame(rng.normal(size=(200, 40)))
    found = notes(frame.with_columns(cost=cost, sales=cost + profit, y=profit))
    assert found.startswith("columns 'cost', 'sales': the target is their weighted sum")


@pytest.mark.parametrize("ignore", [[], ["patient"]])
def test_a_plain_group_that_the_splits_part(ignore):
    frame = mixed_frame(200).with_columns(patient=ROWS // 4)
    assert "rows that share 'patient' seem to belong together" in notes(frame, ignore=ignore)
    assert notes(frame, group="patient") == notes(frame, time="day") == ""


def test_an_extreme_cell():
    frame = mixed_frame(200).with_columns(pl.col("noise").replace(mixed_frame(200)[3, 0], -9e36))
    assert notes(frame).startswith("column 'noise': a cell is over 1e+20 times the usual size")
    assert notes(mixed_frame(200).with_columns(pl.col("noise") * 1e40)) == ""


def test_small_classes_of_one_size_are_not_rare():
    assert "rare" not in notes(mixed_frame(17))


def test_a_very_rare_class():
    frame = mixed_frame(200).with_columns(y=np.where(ROWS < 4, "ill", "well"))
    assert "very rare class 'ill' (4 of 200 rows)" in notes(frame)


def test_a_gap_hides_no_id_and_a_rare_class_no_copy():
    frame = mixed_frame(200).with_columns(y=ROWS < 5, copy=np.where(ROWS < 5, 7, 3))
    found = notes(frame.with_columns(it=pl.Series(ROWS).scatter(3, None)))
    assert "column 'it': a different value" in found
    assert "column 'copy': alone enough" in found


def test_a_row_with_no_group_is_a_group_by_itself():
    frame = mixed_frame(200).with_columns(g=pl.Series(ROWS // 4).scatter([0, 9, 50], None))
    plan = make_plan(spec_of(data={"group": "g"}), frame, installed())
    assert plan.notes[0] == "3 of 200 rows have no 'g'; each is a group by itself"
    assert np.bincount(plan.study.rows.groups)[plan.study.rows.groups[[0, 9, 50]]].tolist() == [
        1,
        1,
        1,
    ]


def test_notes_are_not_lost_with_a_refusal():
    frame = mixed_frame(200).with_columns(y=pl.Series([1] * 200).scatter(0, None))
    with collecting_notes() as raised, pytest.raises(secim.InputError, match="the same 'y'"):
        notes(frame)
    assert raised == ["1 of 200 rows have no 'y' and are left out"]


@pytest.mark.parametrize("y", [pl.col("a") - 2 * pl.col("b"), pl.col("a") * pl.col("b")])
def test_a_sum_or_a_product_of_columns_with_missing_cells(y):
    frame = pl.DataFrame(np.random.default_rng(0).uniform(1, 9, (200, 5)), schema=list("abcde"))
    frame = frame.with_columns(y=y, a=pl.when(pl.col("c") > 3).then("a"))
    assert notes(frame).startswith("columns 'a', 'b': the target is their weighted sum or product")


def test_a_group_that_is_coarser_than_the_one_that_is_set():
    frame = mixed_frame(200).with_columns(patient=ROWS // 8, visit=ROWS // 2)
    assert "rows that share 'patient'" in notes(frame, group="visit")
