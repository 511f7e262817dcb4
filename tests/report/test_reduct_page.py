"""The page of a table's reducts."""

import html
import re

import pytest

from secim.report.reduct_page import write_reduct_page
from tests.report.reduct_answers import answer_of

CARS = {
    "target": "Mileage",
    "columns": ["Weight", "Door", "Size", "Cylinder"],
    "core": ["Weight"],
    "by_size": {1: 0, 2: 2},
    "by_column": {"Cylinder": 1, "Size": 1, "Weight": 2, "Door": 0},
    "complete": True,
}


@pytest.fixture
def words(tmp_path):
    """The text of the page, for the worked example with some changes."""

    def read(scope=None, **changes):
        write_reduct_page(tmp_path / "page.html", answer_of(**CARS | changes), "cars.csv", scope)
        page = (tmp_path / "page.html").read_text(encoding="utf-8")
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())

    return read


def test_the_core_the_sizes_and_the_shares(words):
    text = words()
    assert "2 reducts" in text
    assert "tells them apart. Weight" in text
    assert "Size Reducts Share 2 2 100.0%" in text
    assert "Weight 2 100.0% Size 1 50.0% Cylinder 1 50.0% In no reduct Door" in text


def test_counts_past_floats_and_shares_that_would_round_to_all_or_none(words):
    total = 2 * 10**5000
    counts = {"Weight": total, "Size": total - 1, "Cylinder": 2**70}
    text = words(by_size={2: total}, by_column=counts)
    assert "2.0000e+5000 reducts" in text
    assert "Size 2.0000e+5000 >99.9% Cylinder 1,180,591,620,717,411,303,424 <0.1%" in text


def test_a_partial_answer_claims_no_more_than_it_knows(words):
    text = words(complete=False, core=None)
    assert "At least 2 reducts" in text
    assert "before the core was known" in text
    assert "In no reduct found Door" in text
    assert "Counted here: the shortest only." in words(scope="the shortest only")


def test_no_reduct_and_the_empty_reduct(words):
    assert "No reduct was found" in words(by_size={}, by_column={})
    assert "1 reduct A reduct" in words(by_size={0: 1}, by_column={}, core=[])
