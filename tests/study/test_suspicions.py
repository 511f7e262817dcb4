"""A leak that is still suspected is said in the verdict."""

import numpy as np
import polars as pl
import pytest

import secim
from tests.studies import mixed_frame, spec_of

ROWS = np.arange(300)
SUM = pl.col("noise") + pl.col("signal")


def verdict(frame, **tables):
    return secim.run(spec_of({"it": {"use": "forward", "k": 2}}, **tables), frame, jobs=1).verdict


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_sound_table_is_under_no_suspicion(classes):
    sound = verdict(mixed_frame(300, 0, classes))
    assert sound.recommended
    assert (sound.suspicions, "leak" in sound.text) == ((), False)


@pytest.mark.parametrize(
    ("columns", "tables", "words"),
    [
        ({"it": pl.col("y") * 5}, {}, "given away by column 'it' alone"),
        ({"y": SUM}, {}, "sum or product of columns 'noise', 'signal'"),
        ({"y": SUM}, {"model": "tree"}, "sum or product of columns 'noise', 'signal'"),
        ({"y": SUM > 1}, {}, "near perfect from columns"),
        ({"y": SUM > 1}, {"metric": "roc_auc"}, "near perfect from columns"),
        (
            {"y": SUM + pl.Series(ROWS % 7 / 30)},
            {"metric": "mean_absolute_error"},
            "near perfect from col",
        ),
        (
            {"y": 20 * pl.col("noise") ** 2 + ROWS, "line": ROWS},
            {},
            "looks like an id, column 'line'",
        ),
        ({"patient": ROWS // 5}, {"data": {"ignore": ["patient"]}}, "rows that share 'patient'"),
    ],
)
def test_a_suspected_leak(columns, tables, words):
    suspected = verdict(mixed_frame(300).with_columns(**columns), **tables)
    [suspicion] = suspected.suspicions
    assert words in suspicion
    assert f"Beware of a leak: {suspicion}" in suspected.text
