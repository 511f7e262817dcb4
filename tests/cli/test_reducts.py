import json
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from typer.testing import CliRunner

import secim
from secim.cli import app


@pytest.fixture
def cars(root):
    return root / "specs/data/cars.csv"


def run(*arguments):
    """The command in this process, which is much quicker to start."""
    return CliRunner().invoke(app, ["reducts", *map(str, arguments)], catch_exceptions=False)


def answer(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def test_the_first_worked_example(cli, cars):
    done = cli("reducts", cars, "--json")
    document = json.loads(done.stdout)
    assert set(document.pop("seconds")) == {"read", "clauses", "search"}
    assert {key: document[key] for key in list(document)[:9]} == {
        "format": 1,
        "target": "Mileage",
        "clauses": 2,
        "core": ["Weight"],
        "count": 2,
        "complete": True,
        "shortest_size": 2,
        "reducts": [["Weight", "Size"], ["Weight", "Cylinder"]],
        "cross_check": "passed",
    }
    assert "7 rows, 4 columns" in done.stderr


def test_the_second_worked_example(root):
    reducts = answer(root / "specs/data/clauses.hg")["reducts"]
    assert sorted(map("".join, reducts)) == ["14", "24", "25", "34", "46"]


@pytest.mark.parametrize(
    ("options", "expected", "shown"),
    [
        ("--count", {"count": 2, "reducts": None, "by_size": {"2": 2}}, "Weight (2), Size (1)"),
        ("--shortest", {"count": 2, "lower_bound": 2}, "2, proved"),
        ("--cost Size=5,Door=0", {"reducts": [["Weight", "Cylinder"]], "cost": 2}, "Cheapest"),
        ("--hold Weight,Size", {"count": 1}, "  Weight, Size"),
        ("--avoid Size --avoid Cylinder", {"reducts": [], "complete": True}, "Reducts"),
        ("--max-size 0", {"count": 0, "shortest_size": None}, "Reducts"),
        ("--limit 1", {"count": 1, "complete": False}, "stopped by the limit"),
        ("--core", {"core": ["Weight"], "count": None}, "Core"),
        ("--clauses", {"clause_list": [["Weight"], ["Size", "Cylinder"]]}, "  Size, Cylinder"),
        ("--check Weight,Size", {"clauses": 2}, "A reduct"),
        ("--check Weight,Size,Door", {"clauses": 2}, "could spare any one of Door"),
        ("--check Size", {"clauses": 2}, "data rows 3 and 5 must be told apart"),
        ("--greedy johnson", {"reducts": [["Weight", "Cylinder"]]}, "Greedy reducts"),
        ("--greedy quickreduct --approximate 0.5", {"count": 1}, "Approximate reducts"),
        ("--dynamic --fraction 1", {"stability": [1, 1]}, "100%  Weight, Size"),
        ("--keys --ignore Mileage", {"target": None, "count": 2}, "Keys"),
        ("--ignore Weight", {"conflicts": 2}, "2 rows match a row of another class"),
        ("--target Door --preserve positive --missing any", {"target": "Door"}, "Door"),
        ("--discretise width --bins 2 --route sampled", {"route": "sampled"}, "passed"),
    ],
)
def test_each_question(cars, options, expected, shown):
    assert expected.items() <= answer(cars, *options.split()).items()
    assert shown in run(cars, *options.split()).stdout


def test_files_are_written(cars, tmp_path):
    document = answer(cars, "--out", tmp_path / "out.txt", "--report", tmp_path / "page.html")
    assert (document["count"], document["reducts"]) == (2, None)
    assert (tmp_path / "out.txt").read_text() == "Weight Size\nWeight Cylinder\n"
    assert "Cylinder" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_mistake_leaves_an_earlier_file_alone(cars, tmp_path):
    (out := tmp_path / "out.txt").write_text("kept")
    with pytest.raises(secim.InputError):
        run(cars, "--hold", "Wait", "--out", out)
    assert out.read_text() == "kept"


def test_names_stay_text_on_the_terminal(tmp_path):
    (table := tmp_path / "t.csv").write_text('"[red]a,b\x1b[2J",y\nu,0\nv,1\n')
    assert "  '[red]a,b\\x1b[2J'" in run(table, "--hold", "[red]a,b\x1b[2J").stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--target Milage", "Did you mean 'Mileage'"),
        ("--target Door --ignore Door", "leaves out the target"),
        ("--keys --target Door", "--target does not go with --keys"),
        ("--count --out x", "--out does not go with --count"),
        ("--core --count", "--count does not go with --core"),
        ("--samples 3", "--samples needs --dynamic"),
        ("--greedy jonson", "Did you mean 'johnson'"),
        ("--cost Door", "such as age=2.5"),
        ("--timeout 0", "timeout: should be greater than 0"),
        ("--out CARS", "is the input itself"),
        ("--out no/such/folder", "there is no folder"),
    ],
)
def test_bad_options(cars, options, message):
    with pytest.raises(secim.InputError, match=message):
        run(cars, *(cars if word == "CARS" else word for word in options.split()))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\ufeff7  1000000000000\r\n\r\n7 7\t1000000000000 3", [["7"], ["1000000000000"]]),
        ("1 2\n3 -4\n", "line 2: '-4' is not a column"),
        ("1 " + "9" * 30, "line 1: '999"),
        ("", "f.hg: the file is empty"),
        (" \n\n", "f.hg: the file is empty"),
    ],
)
def test_clause_files(tmp_path, text, expected):
    (file := tmp_path / "f.hg").write_bytes(text.encode())
    if isinstance(expected, str):
        with pytest.raises(secim.InputError, match=expected):
            run(file)
    else:
        assert sorted(answer(file)["reducts"]) == sorted(expected)


def test_a_wrong_plugin_fails_the_command(cli, cars, root):
    plugin = root / "tests/reducts/solvers.py"
    done = cli("reducts", cars, "--plugin", plugin, "--solver", "forgetful", status=1)
    assert "missing: {Weight, Size}" in done.stderr
    assert not done.stdout


def test_ctrl_c_keeps_whole_lines_and_counts_them(tmp_path):
    table, out = tmp_path / "t.csv", tmp_path / "out.txt"
    cells = np.random.default_rng(0).integers(3, size=(100, 150))
    np.savetxt(table, cells, "%d", ",", header=",".join(f"c{n}" for n in range(150)), comments="")
    command = [sys.executable, "-m", "secim", "reducts", table, "--out", out, "--json"]
    with subprocess.Popen([*command, "--timeout", "120"], stdout=subprocess.PIPE) as process:
        while process.poll() is None and not any(
            scratch.stat().st_size for scratch in tmp_path.glob(".partial-*")
        ):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        document = json.loads(process.stdout.read())
    assert (process.returncode, document["stopped"]) == (130, "interrupt")
    assert out.read_bytes().count(b"\n") == document["count"] > 0
