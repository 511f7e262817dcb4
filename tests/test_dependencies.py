"""A use of each dependency, with no other package. ``make test-lowest`` runs these."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import secim
from secim.parallel import processes
from tests.studies import mixed_frame, spec_of

SPECS = Path(__file__).parent.parent / "specs"


@pytest.fixture
def command(tmp_path):
    def call(*arguments):
        words = [sys.executable, "-m", "secim", *map(str, arguments)]
        done = subprocess.run(words, cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    return call


def test_the_lesson_runs_and_its_columns_go_through_a_workbook(command, tmp_path):
    assert "sarmalayici" in command("run", SPECS / "ders.toml", "--out", "run")
    result = secim.Result.load(tmp_path / "run")
    assert result["all"].test > result.baseline
    assert "<svg" in (tmp_path / "run/report.html").read_text(encoding="utf-8")
    command("apply", "run", SPECS / "data/ders.csv", "--selector=sarmalayici", "--out=few.xlsx")
    command("init", "few.xlsx")
    assert result.target in command("check", "few.toml")


def test_the_commands_that_describe_secim(command):
    assert "--scheduler" in command("run", "--help")
    assert "f-test" in command("plugins")
    assert "selectors" in json.loads(command("schema"))["properties"]


def test_reducts_pass_the_cross_check(command):
    found = json.loads(command("reducts", SPECS / "data/cars.csv", "--json"))
    assert found["cross_check"] == "passed"


def test_a_legacy_encoding_is_recognised(tmp_path):
    lines = ["ilçe;ağırlık", *(f"Şişli;{row}" for row in range(20))]
    (tmp_path / "t.csv").write_bytes("\n".join(lines).encode("cp1254"))
    assert secim.Reader.named("csv").read(tmp_path / "t.csv").columns == ["ilçe", "ağırlık"]


def test_a_worker_process_can_be_started(monkeypatch):
    monkeypatch.setattr(processes, "_WORKER_START_SECONDS", 0)
    assert not secim.run(spec_of(), mixed_frame(), jobs=2).failed


def test_select_goes_by_the_names_of_a_polars_frame():
    frame = mixed_frame()
    X = frame.select("noise", "signal")
    select = secim.Select("f-test", k=1).fit(X, frame["y"])
    assert list(select.get_feature_names_out()) == select.transform(X).columns == ["signal"]
    with pytest.raises(ValueError, match="order"):
        select.transform(X.select("signal", "noise"))


def test_select_can_be_tuned_in_a_pipeline():
    frame = mixed_frame()
    pipeline = make_pipeline(secim.Select("f-test"), LogisticRegression())
    search = GridSearchCV(pipeline, {"select__k": [1, 2]}, error_score="raise")
    search.fit(frame.select(pl.col("noise", "signal")), frame["y"].to_numpy())
    assert "signal" in search.best_estimator_[0].get_feature_names_out()


def test_the_default_selector_finds_an_interaction():
    X = np.random.default_rng(0).normal(size=(400, 5))
    assert secim.Select(k=2).fit(X, X[:, 1] * X[:, 3] > 0).support_.nonzero()[0].tolist() == [1, 3]
