"""``secim init`` and ``secim new-plugin``: the commands that write files to start from."""

import json
import shlex

import pytest
import tomli

from tests.studies import mixed_frame


def test_the_command_that_it_suggests_runs(cli, tmp_path):
    mixed_frame().write_csv(tmp_path / "-my $table.csv", separator="|")
    done = cli("init", "./-my $table.csv", "--separator", "|")
    assert "the last column, 'y'" in done.stderr
    assert "90 rows, 6 columns" in done.stderr
    program, *arguments = shlex.split(done.stdout.partition("Next: ")[2])
    assert program == "secim"
    result = json.loads(cli(*arguments, "--json", "--no-report", "--jobs", 1).stdout)
    assert len(result["results"]) == 2
    assert all("signal" in row["columns"] for row in result["results"][2:])


def test_it_never_overwrites(cli, tmp_path):
    mixed_frame().write_csv(tmp_path / "table.csv")
    (tmp_path / "table.toml").write_text("mine")
    assert "table.toml exists" in cli("init", "table.csv", status=2).stderr
    assert (tmp_path / "table.toml").read_text() == "mine"


def test_the_example_comes_whole_or_not_at_all(cli, root, tmp_path):
    cli("init", "--example", "ders", "--out", "lesson")
    for name in ("ders.toml", "gurultu.py", "data/ders.csv", "data/README.md"):
        assert (tmp_path / "lesson" / name).read_bytes() == (root / "specs" / name).read_bytes()
    (tmp_path / "lesson/ders.toml").unlink()
    cli("init", "--example", "ders", "--out", "lesson", status=2)
    assert not (tmp_path / "lesson/ders.toml").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["init"], "give a table"),
        (["init", "gone.csv"], "no such file"),
        (["init", "--example", "dres"], "Did you mean 'ders'?"),
        (["init", "table.csv", "--example", "ders"], "brings its own table"),
        (["new-plugin", "../up"], "cannot name a plugin"),
        (["new-plugin", "forward"], "secim-wrappers offers a selector 'forward'"),
        (["new-plugin", "plugins"], "secim_plugins is installed"),
        (["new-plugin", "spread", "--out", "."], "exists already"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(cli, tmp_path, arguments, message):
    assert message in cli(*arguments, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_a_new_plugin_pulls_no_package_called_secim(cli, tmp_path):
    cli("new-plugin", "secim-my-filter")
    project = tomli.loads((tmp_path / "secim-my-filter/pyproject.toml").read_text())["project"]
    assert project["entry-points"] == {"secim": {"secim-my-filter": "secim_my_filter"}}
    assert project["dependencies"] + project["optional-dependencies"]["test"] == ["pytest"]


def test_an_ambiguous_target_is_settled_by_an_option(cli, tmp_path):
    rows = [
        f"{row % 7}.{'10' if row % 2 else '1'},{row * 37 % 11},{row % 12}" for row in range(120)
    ]
    (tmp_path / "t.csv").write_text("\n".join(["code,x,y", *rows]))
    assert "--task" in cli("init", "t.csv", status=2).stderr
    assert "Did you mean 'regression'" in cli("init", "t.csv", "--task", "regres", status=2).stderr
    cli("init", "t.csv", "--task", "classification", "--categorical", "code")
    checked = cli("check", "t.toml")
    assert "12 classes" in checked.stdout
    assert "1 categorical" in checked.stderr
