"""No command writes over an input or another output, or leaves half a file."""

import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest
import tomli_w

import secim
from secim.io import files
from secim.io.files import write_text
from tests.full_disk import python_on_a_full_disk
from tests.studies import mixed_frame, spec_of

PLUGIN = "import secim\n@secim.hookimpl\ndef secim_models():\n    return []\n"


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A finished run with its table, spec and plugin; another table; and a file of clauses."""
    monkeypatch.chdir(tmp_path)
    for name in ("t.csv", "new.csv"):
        mixed_frame().write_csv(name)
    Path("s.toml").write_text(tomli_w.dumps(spec_of(data={"path": "t.csv"})))
    Path("p.py").write_text(PLUGIN)
    Path("c.hg").write_text("".join(f"{2 * pair} {2 * pair + 1}\n" for pair in range(12)))
    secim.run("s.toml", out="run", plugins=["p.py"], report=False, jobs=1)
    return tmp_path


def spelled(file, spelling):
    other = Path("other.csv")
    match spelling:
        case "symbolic link":
            other.symlink_to(file)
        case "hard link":
            other.hardlink_to(file)
        case "detour":
            return Path("run", "..", file)
        case _:
            return file
    return other


APPLY = "apply run new.csv --selector top --out"


@pytest.mark.parametrize(
    ("command", "victim", "spelling"),
    [
        (APPLY, "new.csv", "hard link"),
        (APPLY, "t.csv", "detour"),
        (APPLY, "s.toml", "symbolic link"),
        (APPLY, "p.py", "symbolic link"),
        (APPLY, "run/scores.csv", "plain"),
        ("reducts t.csv --out", "t.csv", "symbolic link"),
        ("reducts c.hg --report", "c.hg", "hard link"),
        ("reducts c.hg --plugin p.py --out", "p.py", "plain"),
    ],
)
def test_an_input_is_never_an_output(cli, project, command, victim, spelling):
    out = spelled(victim, spelling)
    before = contents(project)
    assert "it is the input" in cli(*command.split(), out, status=2).stderr
    assert contents(project) == before


def test_a_runs_table_is_still_known_after_the_project_is_moved(cli, project):
    (project / "moved").mkdir()
    for name in ("run", "t.csv"):
        Path(name).rename(f"moved/{name}")
    cli("apply", "moved/run", "new.csv", "--selector=top", "--out=moved/t.csv", status=2)


@pytest.mark.parametrize("question", ["reducts", "clauses", "greedy"])
def test_python_does_not_write_over_its_file_of_clauses(project, question):
    with pytest.raises(secim.InputError, match="it is the input"):
        getattr(secim.Discernibility("c.hg"), question)(out=project / "c.hg")


@pytest.mark.parametrize("spelling", ["symbolic link", "detour"])
def test_two_outputs_of_one_name_are_refused(cli, project, spelling):
    done = cli("reducts", "c.hg", "--out", "x", "--report", spelled("x", spelling), status=2)
    assert "two outputs" in done.stderr
    assert not Path("x").exists()


def test_two_specs_do_not_share_a_folder(cli, project):
    specs = ["s.toml", "run/../s.toml", "s-1.toml"]
    Path("s-1.toml").write_bytes(Path("s.toml").read_bytes())
    assert "two outputs" in cli("run", *specs, status=2).stderr


@pytest.mark.parametrize(
    ("command", "out"),
    [
        ("reducts c.hg --out", "old.txt"),
        ("reducts c.hg --report", "old.html"),
        (APPLY, "old.csv"),
        (APPLY, "old.parquet"),
        (APPLY, "old.xlsx"),
        ("init --example ders --out", "lesson/first"),
        ("new-plugin mine --out", "package"),
        ("report --svg", "run"),
    ],
)
def test_a_full_disk_leaves_everything_as_it_was(project, command, out):
    if out.startswith("old"):
        Path(out).write_text("old")
    before = contents(project), set(project.iterdir())
    done = python_on_a_full_disk(500, "-m", "secim", *command.split(), out, cwd=project)
    assert done.returncode == 1
    assert "error: cannot write" in done.stderr
    assert "Traceback" not in done.stderr
    assert (contents(project), set(project.iterdir())) == before


def test_a_solver_that_fails_leaves_the_old_file(project):
    class Failing(secim.ReductSolver):
        name = "failing"

        def solve(self, clauses, query):
            yield clauses.pack([range(0, 24, 2)])
            raise ZeroDivisionError

    Path("old.txt").write_text("old")
    before = contents(project)
    with pytest.raises(ZeroDivisionError):
        secim.find_reducts("c.hg", solver=Failing(), out="old.txt")
    assert contents(project) == before


def test_reducts_can_go_to_standard_output(cli, root):
    done = cli("reducts", root / "specs/data/cars.csv", "--out", "/dev/stdout")
    assert done.stdout.startswith("Weight Size\nWeight Cylinder\n")


def test_standard_output_may_be_a_file_with_content(root, tmp_path):
    (log := tmp_path / "log").write_text("old\n")
    command = ["-m", "secim", "reducts", root / "specs/data/cars.csv", "--out", "/dev/stdout"]
    with log.open("r+") as output:
        output.seek(0, os.SEEK_END)
        subprocess.run([sys.executable, *command], stdout=output, check=True)
    assert log.read_text().startswith("old\nWeight Size\nWeight Cylinder\nTarget")


def test_a_pipe_is_written_to_and_stays_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text(pipe, "new")
        assert (reader.read(), pipe.is_fifo()) == ("new", True)


def test_a_replaced_file_keeps_its_link_and_permissions_whatever_its_name(tmp_path):
    (file := tmp_path / ("n" * 255)).touch(0o600)
    (link := tmp_path / "link").symlink_to(file)
    write_text(link, "new")
    assert (link.is_symlink(), file.read_text()) == (True, "new")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_a_file_that_appears_after_the_check_is_not_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "require_absent", lambda path: path.write_text("mine"))
    with pytest.raises(secim.SecimError, match="exists"):
        files.create({tmp_path / "s.toml": b"new"})
    assert contents(tmp_path) == {tmp_path / "s.toml": b"mine"}
