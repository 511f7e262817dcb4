"""The run folder: what it holds, what is reused, and what is never lost."""

import csv
import errno
import json
import logging
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

import secim
from secim.io.files import locked
from tests.studies import mixed_frame, spec_of, timeless

TOP = {"use": "f-test", "k": 2}
PLUGIN = """
import secim

class Mine(secim.Selector):
    name = "mine"

    def select(self, data):
        return secim.Selection([{choice}])

@secim.hookimpl
def secim_selectors():
    return [Mine]
"""


@pytest.fixture
def run(tmp_path):
    """Run into one folder; give the result and the number of tasks that had to be done."""

    def call(spec=None, frame=None, **options):
        totals = []
        result = secim.run(
            spec or spec_of(),
            mixed_frame() if frame is None else frame,
            out=tmp_path / "run",
            report=False,
            progress=lambda done, total: totals.append(total),
            **options,
        )
        return result, totals[0]

    return call


def test_a_folder_holds_the_result_and_a_spec_that_repeats_it(tmp_path, root):
    result = secim.run(root / "specs/ders.toml", out=tmp_path / "run", report=False)
    assert secim.Result.load(tmp_path / "run") == result
    again = secim.run(tmp_path / "run/spec.toml")
    assert [row.splits for row in again.results] == [row.splits for row in result.results]
    record = json.loads((tmp_path / "run/run.json").read_text())
    assert record["data_fingerprint"]
    assert record["versions"].keys() >= {"python", "secim", "numpy"}


def test_the_same_run_does_nothing_twice(run):
    (first, did), (second, redid) = run(), run()
    assert (did, redid) == (3 + 3 + 1, 0)
    assert first == second


def test_adding_or_renaming_a_selector_reuses_the_rest(run):
    run()
    assert run(spec_of({"renamed": TOP, "new": {**TOP, "k": 1}}))[1] == 3 + 1


@pytest.mark.parametrize(
    ("spec", "frame", "redone"),
    [
        (spec_of({"top": {**TOP, "k": 3}}), None, 4),
        (spec_of(checks={"leak": True}), None, 1),
        (spec_of(seed=1), None, 7),
        (spec_of(metric="f1"), None, 7),
        (spec_of(model="lda"), None, 7),
        (spec_of(data={"positive": 0}), None, 7),
        (spec_of(), mixed_frame().with_columns(noise=mixed_frame()["noise"].scatter(7, 0.0)), 7),
    ],
)
def test_a_change_redoes_what_it_touches_and_keeps_the_earlier_result(
    run, tmp_path, spec, frame, redone
):
    first, _ = run()
    second, did = run(spec, frame)
    assert did == redone
    assert secim.Result.load(tmp_path / "run") == second
    assert secim.Result.load(tmp_path / "run/earlier/1") == first


def test_edited_plugin_code_is_run_again(run, tmp_path):
    for column in ("noise", "signal"):
        (tmp_path / "mine.py").write_text(PLUGIN.format(choice=repr(column)))
        result, _ = run(spec_of({"m": "mine"}), plugins=[tmp_path / "mine.py"])
        assert result["m"].columns == (column,)


def test_an_edit_to_a_module_that_a_plugin_imports_is_noticed(run, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    late_import = PLUGIN.replace(
        "        return secim.S", "        import knobs\n        return secim.S"
    )
    (tmp_path / "mine.py").write_text(late_import.format(choice="knobs.COLUMN"))
    for column in ("noise", "signal"):
        (tmp_path / "knobs.py").write_text(f"COLUMN = {column!r}")
        result, _ = run(spec_of({"m": "mine"}), plugins=[tmp_path / "mine.py"], jobs=1)
        assert result["m"].columns == (column,)
        del sys.modules["knobs"]


def test_a_damaged_task_file_is_redone(run, tmp_path):
    first, _ = run()
    for file in (tmp_path / "run/.secim").glob("*.json"):
        file.write_bytes(file.read_bytes()[:20])
    second, did = run()
    assert (did, second["top"].splits) == (7, first["top"].splits)


def test_a_formula_stays_text_in_the_tables(run, tmp_path):
    run(spec_of({"@top": TOP}), mixed_frame().rename({"signal": "=1+1"}))
    with (tmp_path / "run/columns.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file))[1][:2] == ["'@top", "'=1+1"]


def test_a_folder_with_other_files_is_left_alone(run, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run/spec.toml").write_text("mine")
    with pytest.raises(secim.InputError, match="in use for something else"):
        run()
    assert [file.read_text() for file in (tmp_path / "run").iterdir()] == ["mine"]


def test_a_second_run_on_a_busy_folder_is_refused(run, tmp_path):
    first, _ = run()
    with locked(tmp_path / "run/.secim/lock", ""), pytest.raises(secim.SecimError, match="another"):
        run(spec_of(seed=1))
    assert secim.Result.load(tmp_path / "run") == first


def test_a_full_disk_is_a_clear_error_and_loses_nothing(run, tmp_path, monkeypatch):
    def half_written(path, content, **options):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    first, _ = run()
    with monkeypatch.context() as full:
        full.setattr(Path, "write_bytes", half_written)
        with pytest.raises(secim.SecimError, match=r"cannot write .*No space left"):
            run()
    assert secim.Result.load(tmp_path / "run") == first
    assert not list((tmp_path / "run").glob(".partial*"))


@pytest.mark.parametrize(
    ("choice", "error"),
    [("1 / 0", "ZeroDivisionError: division by zero (mine.py"), ("'y'", "unknown columns: 'y'")],
)
def test_a_failing_selector_is_named_and_the_others_finish(run, tmp_path, caplog, choice, error):
    (tmp_path / "mine.py").write_text(PLUGIN.format(choice=choice))
    with caplog.at_level(logging.ERROR):
        result, _ = run(spec_of({"bad": "mine", "top": TOP}), plugins=[tmp_path / "mine.py"])
    assert error in result["bad"].error
    assert "bad failed" in caplog.text
    assert result["top"].test > 0.7


def test_run_json_names_the_outside_package_of_a_model(run, tmp_path):
    run(spec_of(model={"use": "sklearn", "estimator": "lightgbm.LGBMClassifier"}))
    record = json.loads((tmp_path / "run/run.json").read_text())
    assert record["versions"]["lightgbm"] == version("lightgbm")


def test_a_folder_of_a_later_format_is_refused(tmp_path):
    (tmp_path / "result.json").write_text('{"format": 99}')
    with pytest.raises(secim.InputError, match="format 99: upgrade secim"):
        secim.Result.load(tmp_path)


def test_a_selection_is_reused_by_a_model_that_it_does_not_depend_on(tmp_path, monkeypatch):
    selectors = {"a": "f-test", "b": "forward", "c": {"use": "forward", "model": "lda"}}
    secim.run(spec_of(selectors, model="lda"), mixed_frame(), out=tmp_path, report=False, jobs=1)
    spec, select, made = spec_of(selectors, model="tree"), secim.TrainingData.select, []
    fresh = secim.run(spec, mixed_frame(), jobs=1)
    monkeypatch.setattr(
        secim.TrainingData, "select", lambda data, it: made.append(it) or select(data, it)
    )
    again = secim.run(spec, mixed_frame(), out=tmp_path, report=False, jobs=1)
    assert made == [secim.Selector.named("forward")] * 4
    assert timeless(again.model_dump()) == timeless(fresh.model_dump())
