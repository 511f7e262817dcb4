"""``secim rules``, and the rough-set questions of ``secim reducts``."""

import json

import polars as pl
import pytest
from typer.testing import CliRunner

import secim
from secim.cli import app
from tests.reducts.test_rough_sets import HIRING


@pytest.fixture
def ask(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    HIRING.write_csv("hiring.csv")
    pl.DataFrame({"=x<b>": [1, 2, 4, 8, None], "y": ["=a", "=a", "-1", "-1", "c"]}).write_csv(
        "odd.csv"
    )
    return lambda line: CliRunner().invoke(app, line.split(), catch_exceptions=False).stdout


def test_rules_as_json_text_and_a_stream(ask):
    found = json.loads(ask("rules hiring.csv --json"))
    assert found["count"] == len(found["rules"]) == 16
    assert found["rules"][0] == {
        "conditions": [{"column": "Experience", "value": "High"}],
        "class": "Accept",
        "support": 3,
        "confidence": 1,
        "coverage": 0.75,
    }
    streamed = list(map(json.loads, ask("rules hiring.csv --stream --json").splitlines()))
    assert sorted(streamed, key=str) == sorted(found["rules"], key=str)
    assert "75.0%  Experience = Low -> Reject" in ask("rules hiring.csv --cover --class Reject")


def test_saved_rules_cuts_and_the_page_keep_text_as_text(ask, tmp_path):
    ask("rules odd.csv --discretise discernibility --out r.csv --save-cuts c.csv --report r.html")
    assert pl.read_csv("r.csv").select("conditions", "class").rows() == [
        ("'=x<b> <= 3", "'=a"),
        ("'=x<b> > 3", "-1"),
        ("'=x<b> is missing", "c"),
    ]
    assert pl.read_csv("c.csv").rows() == [("'=x<b>", 3)]
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "=x&lt;b&gt; &lt;= 3" in page
    assert "=x<b>" not in page


def test_the_reduct_page_says_what_produced_it(ask, tmp_path):
    ask("reducts odd.csv --shortest --missing any --discretise quantile --bins 2 --report r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    for text in ("1; each matches any value", "cut by quantile", "1, proved", "The first reducts"):
        assert text in page


def test_the_other_questions(ask):
    found = json.loads(ask("reducts hiring.csv --dependency Experience --json"))["dependency"]
    assert (found["degree"], found["upper"]["Accept"]) == (0.75, [1, 2, 3, 4, 7])
    assert "Lower  3 rows: 5, 6, 8" in ask("reducts hiring.csv --dependency Experience")
    assert ["Experience"] in json.loads(ask("reducts hiring.csv --row 2 --json"))["reducts"]
    found = json.loads(ask("reducts hiring.csv --estimate --json"))
    assert (found["estimate"], found["estimate_interval"]) == (2, [2, 2])
    assert "93.75% of the discernible" in ask(
        "reducts hiring.csv --greedy johnson --approximate 0.1"
    )
    orders = "--order Decision=Reject,Accept --order Experience=Low,Medium,High"
    assert (
        "Experience" in json.loads(ask(f"reducts hiring.csv --dominance {orders} --json"))["core"]
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("reducts hiring.csv --row 9", "no data row 9"),
        ("reducts hiring.csv --precision 0.1", "needs --estimate"),
        ("reducts hiring.csv --estimate --shortest", "all the reducts"),
        ("reducts hiring.csv --estimate --solver sympy", "cannot estimate"),
        ("rules hiring.csv --class Acept", "Did you mean 'Accept'"),
        ("rules hiring.csv --save-cuts c.csv", "needs --discretise"),
        ("rules hiring.csv --out hiring.csv", "hiring.csv"),
    ],
)
def test_a_question_that_cannot_be_answered_is_refused(ask, line, message):
    with pytest.raises(secim.InputError, match=message):
        ask(line)
