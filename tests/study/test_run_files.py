"""In a run folder, secim replaces and deletes only what it wrote."""

import shutil
from pathlib import Path

import pytest
import tomli_w

import secim
from secim.report.page import write_report
from tests.studies import mixed_frame, spec_of

RUN = Path("run")
EXPORTS = {"svg": True, "markdown": True, "latex": True}


def run(**tables):
    return secim.run(spec_of(**tables), mixed_frame(), out=RUN, jobs=1)


def run_every_task_again():
    """The result differs in its times, and so the old views are out of date."""
    shutil.rmtree(RUN / ".secim")
    run()


def run_another_experiment():
    run(seed=1)


def export():
    return write_report(RUN, **EXPORTS)


def kept_files():
    return sorted(file.name for file in RUN.rglob("*.kept-*"))


@pytest.fixture(autouse=True)
def finished(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run()


@pytest.mark.parametrize("action", [run_every_task_again, run_another_experiment])
def test_the_users_files_stay_where_they_are(action):
    names = ["figures/mine.png", "figures/gains.svg", "scores.md", ".partial-1-draft", "notes.txt"]
    (RUN / "figures").mkdir()
    for name in names:
        (RUN / name).write_text(name)
    action()
    assert [(RUN / name).read_text() for name in names] == names


@pytest.mark.parametrize("action", [run, run_every_task_again, run_another_experiment, export])
def test_no_edit_to_a_file_of_secims_is_lost(action):
    edited = [*export(), RUN / "scores.csv", RUN / "spec.toml"]
    for file in edited:
        file.write_bytes(file.read_bytes() + f"\n# my note on {file.name}".encode())
    action()
    everything = b"".join(file.read_bytes() for file in RUN.rglob("*") if file.is_file())
    assert [file for file in edited if f"my note on {file.name}".encode() not in everything] == []


def test_a_link_in_the_place_of_a_file_is_not_followed(caplog):
    Path("thesis.html").write_text("mine")
    (RUN / "report.html").unlink()
    (RUN / "report.html").symlink_to("../thesis.html")
    run()
    assert Path("thesis.html").read_text() == "mine"
    assert "kept as report.kept-1.html" in caplog.text


def test_unchanged_views_go_with_their_result_and_leave_no_copies():
    export()
    run_every_task_again()
    assert not [*RUN.glob("figures"), *RUN.glob("scores.md")]
    views = export()
    run_another_experiment()
    assert not (RUN / "figures").exists()
    assert all((RUN / "earlier/1" / view.relative_to(RUN)).is_file() for view in views)
    write_report(RUN / "earlier/1", **EXPORTS)
    assert kept_files() == []


def test_a_run_does_not_replace_its_own_spec_or_table(cli):
    mixed_frame().write_csv(RUN / "splits.csv")
    mixed_frame().write_csv("t.csv")
    for name, table in [("s", "run/splits.csv"), ("good", "t.csv"), ("run/spec", "../t.csv")]:
        Path(f"{name}.toml").write_text(tomli_w.dumps(spec_of(data={"path": table})))
    for spec in ("s.toml", "run/spec.toml"):
        with pytest.raises(secim.InputError, match="it is the input"):
            secim.run(spec, out=RUN)
    Path("good.toml").rename("run.toml")
    assert "it is the input" in cli("run", "run.toml", "s.toml", "--out", ".", status=2).stderr


def test_another_programs_folder_with_the_same_file_names_is_refused():
    Path("theirs").mkdir()
    for name in ("run.json", "result.json"):
        Path("theirs", name).write_text('{"experiment": "a"}')
    with pytest.raises(secim.InputError, match="in use for something else"):
        secim.run(spec_of(), mixed_frame(), out="theirs")


def test_a_folder_with_no_manifest_reports_and_runs_again(root):
    shutil.rmtree(RUN)
    shutil.copytree(root / "tests/fixtures/run-format-1/lesson", RUN)
    saved = secim.Result.load(RUN)
    export()
    (RUN / ".written.json").unlink()
    (RUN / "figures/mine.png").touch()
    run()
    assert secim.Result.load(RUN / "earlier/1") == saved
    assert (RUN / "earlier/1/scores.md").is_file()
    assert [file.name for file in (RUN / "figures").iterdir()] == ["mine.png"]
    assert kept_files() == []
