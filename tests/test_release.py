"""Run folders of format 1 still open, report, apply and run again.

``lesson`` has one fixed split and no report. ``kfold`` is as release 0.1.0 wrote it, except that
its table's path is relative and only two of its saved jobs are kept. That release's manual is run
by ``test_docs.py``.
"""

import json
import shutil

import pytest

import secim


@pytest.fixture
def runs(root):
    return root / "tests/fixtures/run-format-1"


@pytest.fixture
def kfold(runs, tmp_path):
    """A copy, beside its table, in the folder where commands run."""
    shutil.copy(runs / "plots.csv", tmp_path)
    return shutil.copytree(runs / "kfold", tmp_path / "kfold")


@pytest.mark.parametrize("name", ["lesson", "kfold"])
def test_it_opens(runs, name):
    saved = json.loads((runs / name / "result.json").read_text("utf-8"))
    opened = secim.Result.load(runs / name).model_dump(mode="json", exclude_unset=True)
    for row in saved["results"]:
        row["model"] = saved["model"]
        row["metrics"] = {saved["metric"]: [split["test"] for split in row["splits"]]}
    assert opened == saved


def test_the_lesson_gives_the_same_scores_again(runs):
    saved, again = secim.Result.load(runs / "lesson"), secim.run(runs / "lesson/spec.toml")
    assert [row.splits for row in again.results] == [row.splits for row in saved.results]
    assert round(saved["sarmalayici"].inflation, 4) == 0.0833


def test_it_reports(cli, kfold):
    wrapper = secim.Result.load(kfold)["wrapper"]
    cli("report", "kfold", "--markdown")
    page = (kfold / "report.html").read_text("utf-8")
    figures = (wrapper.test, wrapper.claimed, wrapper.leak, wrapper.p_value)
    assert all(f"{figure:.4f}" in page for figure in figures)
    assert f"{wrapper.test:.4f}" in (kfold / "scores.md").read_text("utf-8")


def test_it_applies(cli, kfold):
    done = cli("apply", "kfold", "plots.csv", "--selector=filter", "--keep=plot", "--out=new.tsv")
    assert 'with { decimal = ",", skip_rows = 1 }' in done.stderr
    rows = [line.split(";") for line in (kfold.parent / "plots.csv").read_text().splitlines()[1:]]
    written = (kfold.parent / "new.tsv").read_text().splitlines()
    assert written == ["\t".join([*row[:3], row[-1]]) for row in rows]


def test_it_runs_again_in_its_own_folder(cli, kfold):
    saved = secim.Result.load(kfold)
    spec = (kfold / "spec.toml").read_text("utf-8").replace("../plots.csv", "plots.csv")
    (kfold.parent / "study.toml").write_text(spec, "utf-8")
    cli("run", "study.toml", "--out", "kfold", "--jobs", 1)
    for old, new in zip(saved.results, secim.Result.load(kfold).results, strict=True):
        assert (new.name, new.columns, new.splits) == (old.name, old.columns, old.splits)
        assert (new.leak, new.p_value) == (old.leak, old.p_value)
    assert secim.Result.load(kfold / "earlier/1") == saved
    assert (kfold / "earlier/1/report.html").is_file()


def test_it_gives_a_model(cli, kfold):
    done = cli("fit", "kfold", "--selector=filter", "--out=model.secim")
    assert "not the table" not in done.stderr
    model, row = secim.load(kfold.parent / "model.secim"), secim.Result.load(kfold)["filter"]
    assert (model.columns_, model.honest_score_.test) == (row.columns, row.test)
