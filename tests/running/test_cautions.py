import numpy as np
import polars as pl
import pytest

from secim.registry import installed
from secim.running.plan import make_plan
from tests.studies import mixed_frame, spec_of

ROWS = np.arange(200)


def notes(frame, **data):
    return " | ".join(make_plan(spec_of(data=data), frame, installed()).notes)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_sound_table_gets_no_note_even_when_sorted_by_its_target(classes):
    income = np.random.default_rng(0).integers(10**6, size=200)
    assert notes(mixed_frame(200, 0, classes).with_columns(income=income).sort("y")) == ""


@pytest.mark.parametrize("values", [ROWS + 1000, ROWS * 77 % 200, ROWS.astype(str)])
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


def test_duplicates_across_folds_unless_a_group_keeps_them_together():
    twice = pl.concat([mixed_frame(200).with_columns(g=ROWS)] * 2)
    assert "exact duplicate among the training rows" in notes(twice, ignore=["g"])
    assert notes(twice, group="g") == ""


def test_a_very_rare_class():
    frame = mixed_frame(200).with_columns(y=np.where(ROWS < 4, "ill", "well"))
    assert "very rare class 'ill' (4 of 200 rows)" in notes(frame)


def test_a_gap_hides_no_id_and_a_rare_class_no_copy():
    frame = mixed_frame(200).with_columns(y=ROWS < 5, copy=np.where(ROWS < 5, 7, 3))
    found = notes(frame.with_columns(it=pl.Series(ROWS).scatter(3, None)))
    assert "column 'it': a different value" in found
    assert "column 'copy': alone enough" in found
