"""What the report says, and that `secim report` rebuilds it."""

import html
import json
import re
import shlex
import shutil
from xml.etree import ElementTree

import matplotlib
import pytest

import secim
from secim.report.page import Report
from secim.study.result import SelectorResult, Verdict
from tests.report.samples import AWKWARD, awkward, result, row, saved, search, wide

COLUMNS = list("abcde")
NOTHING = Verdict(beats_baseline=False, best=None, recommended=None, text="Nothing beats it.")


def plain():
    return result([row("all", COLUMNS, 0.7), row("filter", COLUMNS[:2], 0.8)])


def command_in(page):
    return html.unescape(re.search(r'<pre id="command">(.*?)</pre>', page, re.DOTALL)[1])


def test_what_does_not_apply_is_left_out_or_explained(tmp_path):
    report = Report.load(saved(tmp_path, plain()))
    page = report.html()
    assert list(report.charts) == ["scores", "sizes", "frequencies"]
    assert 'id="claims"' not in page
    assert 'id="paths"' not in page
    for text in ["leak = true", "permutations = 100", "f00d", "9.8.7"]:
        assert text in page


def test_a_run_in_which_everything_failed_gives_each_error_once(tmp_path):
    rows = [SelectorResult(name=name, error="out of memory") for name in ["all", "one", "two"]]
    report = Report.load(saved(tmp_path, result(rows, verdict=NOTHING)))
    page = report.html()
    assert report.charts == {}
    assert "Nothing is recommended" in page
    assert "3 selectors failed" in page
    assert page.count("out of memory") == 1


def test_selectors_are_shown_when_the_model_failed_on_all_columns(tmp_path):
    rows = [SelectorResult(name="all", error="too wide"), row("filter", ["a"], 0.8)]
    assert "Use <bdi>filter</bdi>" in Report.load(saved(tmp_path, result(rows))).html()


def test_an_empty_selection_and_a_loss(tmp_path):
    rows = [row("all", COLUMNS, 0.7), row("none", [], 0.5)]
    loss = result(rows, metric="error", greater_is_better=False, verdict=NOTHING)
    page = Report.load(saved(tmp_path, loss)).html()
    assert "no column" in page
    assert "error (lower is better)" in page
    assert "higher is better" not in page


def test_a_large_result_is_bounded_but_every_score_is_there(tmp_path):
    large = wide()
    page = Report.load(saved(tmp_path, large)).html()
    assert len(page) < 400_000
    assert "Shown are 20 of 313" in page
    assert all(f"<bdi>{each.name}</bdi>" in page for each in large.results)


def test_points_of_a_grid_with_long_names_stay_distinct_in_figures(tmp_path):
    names = [f"genetic[population=50,generations={n},mutation_rate=0.1]" for n in (20, 30)]
    rows = [row(name, COLUMNS, 0.7) for name in ["all", *names]]
    charts = Report.load(saved(tmp_path, result(rows))).charts
    for name in ["scores", "frequencies"]:
        assert ">genetic[50,20,0.1]<" in charts[name].svg
        assert ">genetic[50,30,0.1]<" in charts[name].svg


def test_the_users_matplotlib_settings_neither_matter_nor_change(tmp_path):
    folder = saved(tmp_path, plain())
    page = Report.load(folder).html()
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "axes.facecolor": "red"}):
        before = matplotlib.rcParams.copy()
        assert Report.load(folder).html() == page
        assert dict.__eq__(matplotlib.rcParams, before)


def test_the_command_survives_a_shell(tmp_path):
    plugins = ["/my files/it's $(here).py", "/a;b/<c>.py"]
    words = shlex.split(command_in(Report.load(saved(tmp_path, plain(), plugins)).html()))
    assert words == ["secim", "run", "spec.toml", "--plugin", plugins[0], "--plugin", plugins[1]]


def test_a_run_on_a_frame_is_repeated_from_python(tmp_path):
    page = Report.load(saved(tmp_path, plain(), path=None)).html()
    assert command_in(page) == "secim.run('spec.toml', frame)"


@pytest.mark.parametrize("name", ["result.json", "run.json", "spec.toml"])
@pytest.mark.parametrize("content", [None, b"", b"[]", b"\xff{"])
def test_a_missing_or_damaged_file_is_named(tmp_path, name, content):
    (saved(tmp_path, plain()) / name).unlink()
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(secim.InputError, match=name):
        Report.load(tmp_path)


def test_the_report_repeats_its_run_and_is_rebuilt_without_table_or_plugin(cli, root, tmp_path):
    specs = shutil.copytree(root / "specs", tmp_path / "my specs")
    first = cli("run", specs / "ders-sizinti.toml", "--plugin", specs / "gurultu.py", "--json")
    folder = (tmp_path / "runs" / "ders-sizinti").rename(tmp_path / "moved")
    page = (folder / "report.html").read_bytes()

    shutil.copy(folder / "spec.toml", tmp_path)
    again = cli(*shlex.split(command_in(page.decode()))[1:], "--json", "--no-report")
    scores = [
        [each["test"] for each in json.loads(run.stdout)["results"]] for run in (first, again)
    ]
    assert scores[0] == scores[1]

    shutil.rmtree(specs)
    (folder / "report.html").unlink()
    cli("report", folder, PYTHONHASHSEED="7")
    assert (folder / "report.html").read_bytes() == page
    assert not (folder / "figures").exists()


def test_exports_are_listed_and_hold_honest_scores_alone(cli, tmp_path):
    folder = saved(tmp_path / "run", awkward())
    done = cli("report", "run", "--svg", "--markdown", "--latex")
    assert done.stderr == ""
    assert {tmp_path / line for line in done.stdout.splitlines()} == {
        *(folder / name for name in ["report.html", "scores.md", "scores.tex"]),
        *(folder / "figures").iterdir(),
    }
    for name in ["scores.md", "scores.tex"]:
        table = (folder / name).read_text(encoding="utf-8")
        assert "0.8000" in table
        assert not re.search(r"0\.9\d99", table)
    texts = {
        file.stem: {each.text for each in ElementTree.parse(file).iterfind(".//{*}text")}
        for file in (folder / "figures").iterdir()
    }
    assert set(AWKWARD[2:6]) <= texts["scores"]
    assert "claimed (optimistic)" in texts["claims"]
    assert "leaky (do not report)" in texts["leaks"]
    assert "inner score (optimistic)" in texts["path-1"]


def test_a_folder_with_no_run_is_refused(cli):
    assert "holds no finished run" in cli("report", "nowhere", status=2).stderr


def test_a_long_path_shows_its_ends_and_the_choice(tmp_path):
    columns = [f"c{number}" for number in range(1, 13)]
    chosen = search("forward", columns, 0.8).model_copy(update={"columns": tuple(columns[:7])})
    page = Report.load(saved(tmp_path, result([row("all", columns, 0.7), chosen]))).html()
    assert re.findall(r"<bdi>(\d+\. .*?|⋮)</bdi>", page) == [
        *("1. start with c1", "2. add c2", "3. add c3", "4. add c4", "⋮", "7. add c7 (chosen)"),
        *(f"{number}. add c{number}" for number in range(8, 13)),
    ]
