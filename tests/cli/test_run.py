import json

import pytest
import tomli_w

from tests.studies import mixed_frame, spec_of

HOSTILE = "[red]a\x1b[2J"


@pytest.fixture
def spec(tmp_path):
    def write(name="s.toml", **tables):
        mixed_frame().rename({"signal": HOSTILE}).write_parquet(tmp_path / "t.parquet")
        tables = spec_of(**tables, data={"path": "t.parquet"})
        (tmp_path / name).write_text(tomli_w.dumps(tables))
        return name

    return write


def test_a_run_says_what_it_read_keeps_names_as_text_and_writes_a_report(cli, spec, tmp_path):
    done = cli("run", spec(title=HOSTILE))
    assert (
        "90 rows, 6 columns (3 numeric, 1 categorical, 1 boolean, 1 date), target 'y'"
        in done.stderr
    )
    assert done.stdout.count("[red]a\\x1b[2J") == 2
    assert "\x1b" not in done.stdout + done.stderr
    assert (tmp_path / "runs/s/report.html").is_file()


def test_each_spec_gets_a_line_and_a_folder_and_a_failure_gives_status_1(cli, spec, tmp_path):
    failing = {"use": "sklearn", "estimator": "VarianceThreshold", "params": {"threshold": 1e99}}
    specs = spec("a.toml", selectors={"bad": failing}), spec("b.toml")
    done = cli("run", *specs, "--json", "--no-report", "--out", "both", status=1)
    first, second = map(json.loads, done.stdout.splitlines())
    assert (first["results"][1]["test"], second["results"][1]["error"]) == (None, None)
    assert "error: bad failed" in done.stderr
    assert sorted(path.parent.name for path in tmp_path.glob("both/*/result.json")) == ["a", "b"]


def test_bad_input_gives_status_2_and_writes_nothing(cli, spec, tmp_path):
    done = cli("run", spec(metric="r2"), status=2)
    assert "error: s.toml: metric: r2 cannot score two classes" in done.stderr
    assert not (tmp_path / "runs").exists()


def test_check_shows_the_plan_and_the_work_without_writing(cli, spec, tmp_path):
    done = cli("check", spec(checks={"leak": True, "permutations": 10}))
    assert "3 splits of 60 training and 30 test rows" in done.stdout
    assert "34 selections and at least 69 model fits" in done.stdout
    assert not (tmp_path / "runs").exists()
