"""What a reader sees: the direction of a change, the digits, and the names."""

import numpy as np
import polars as pl
import pytest

import secim
from secim.report.figures.labels import row_labels
from secim.report.tables import size_text, tables_of
from secim.study.result import SelectorResult, SplitResult
from secim.text import score_format
from tests.studies import mixed_frame, spec_of


def cells(table, name):
    return dict(zip(table.header, next(row for row in table.rows if row[0] == name), strict=True))


def test_under_a_loss_a_gain_is_positive_if_better_and_inflation_if_promised_too_much():
    rng = np.random.default_rng(0)
    frame = pl.DataFrame(rng.normal(size=(60, 40))).with_columns(y=2 * pl.nth(0) + pl.nth(1).sin())
    selectors = {
        "bad": {"use": "fixed", "columns": ["column_9"]},
        "good": {"use": "fixed", "columns": ["column_0", "column_1"]},
        "search": {"use": "forward", "k": 12},
    }
    result = secim.run(spec_of(selectors, metric="mean_squared_error"), frame, jobs=1)
    tables = tables_of(result)
    assert result["good"].gain < 0 < result["bad"].gain
    assert [cells(tables["scores"], name)["Gain"][0] for name in ("good", "bad")] == ["+", "-"]
    low, high = map(float, cells(tables["scores"], "bad")["Gain interval"].split(" to "))
    assert low < high < 0
    assert result["search"].inflation < 0
    assert cells(tables["claims"], "search")["Inflation"][0] == "+"
    assert "lower is better" in tables["scores"].title


@pytest.mark.parametrize(
    ("scores", "texts"),
    [
        ([0.00021343, 0.00021981], ["0.0002134", "0.0002198"]),
        ([23456.789, 9876.5], ["23,457", "9,876"]),
        ([1.0, 0.99996], ["1.0000", "1.0000"]),
        ([3.2e-12, 4.51e-11], ["3.200e-12", "4.510e-11"]),
    ],
)
def test_a_table_has_one_format_with_about_four_digits(scores, texts):
    assert list(map(score_format(scores), scores)) == texts


def test_the_size_beside_a_score_is_that_of_the_splits():
    splits = [
        SplitResult(columns=[*each], train=1, test=1, claimed=None)
        for each in ("ab", "abc", "abcdefg")
    ]
    assert size_text(SelectorResult(name="s", columns=["a"], splits=splits)) == "4 (2–7)"


def test_every_chosen_column_is_on_the_page_by_its_whole_name(tmp_path):
    rng = np.random.default_rng(0)
    names = [f"a_long_family_of_genes_{place:04}_with_one_and_the_same_end" for place in range(300)]
    frame = pl.DataFrame(rng.normal(size=(40, 300)), names).with_columns(y=np.arange(40) % 2)
    selectors = {"s": {"use": "f-test", "grid": {"k": [*range(1, 14), 100]}}}
    result = secim.run(spec_of(selectors), frame, out=tmp_path, jobs=1)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert [name for name in result["s[k=100]"].columns if name not in page] == []
    assert "Nothing is recommended" in page
    assert "to use" not in page


@pytest.mark.parametrize(
    "names",
    [
        [f"a_long_family_of_genes_{place:04}_with_one_and_the_same_long_end" for place in range(9)],
        [f"{'x' * 40}{place}{'y' * 40}" for place in range(9)],
        [f"{'x' * 40}{a}{'y' * 40}{b}{'z' * 40}" for a in "12" for b in "12"],
    ],
)
def test_long_names_never_shorten_to_the_same_label(names):
    assert len({tuple(lines) for lines in row_labels(names, 124)}) == len(names)


def test_a_name_breaks_only_between_words():
    assert row_labels(["resting_electrocardiographic_results"], 160) == [
        ["resting_electrocardiographic_", "results"]
    ]
    assert len(row_labels(["ENSG00000141510ENST00000269305"], 124)[0]) == 1


def test_a_notebook_shows_the_figures():
    html = secim.run(spec_of(), mixed_frame(), jobs=1)._repr_html_()
    assert '<img alt="Honest score by number of columns" src="data:image/svg+xml;base64,' in html
