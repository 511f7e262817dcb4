"""secim, and plugins that it generates, work once installed away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pytest

pytestmark = pytest.mark.slow

SOURCES = ["pyproject.toml", "README.md", "LICENSE", ".gitignore", "framework", "plugins", "specs"]


def call(*command, cwd):
    variables = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    done = subprocess.run(
        command, cwd=cwd, env=variables, capture_output=True, encoding="utf-8", check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@dataclass
class Environment:
    """A new virtual environment that borrows the dependencies, and nothing else, of this one."""

    folder: Path

    def __post_init__(self):
        venv.create(self.folder, symlinks=os.name != "nt")
        # Python reads no .pth file in a folder that a .pth file adds, so the checkout stays hidden.
        (self.path("purelib") / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    def path(self, name):
        return Path(sysconfig.get_path(name, "venv", {"base": self.folder}))

    def run(self, program, *arguments, cwd):
        return call(self.path("scripts") / program, *arguments, cwd=cwd)

    def install(self, *sources):
        offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-compile"]
        pip = ["-m", "pip", "install", "--ignore-installed", *offline]
        self.run("python", *pip, *sources, cwd=self.folder)


@pytest.fixture(scope="module")
def repository(root, tmp_path_factory):
    """A git repository of the sources as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    for name in SOURCES:
        if (root / name).is_dir():
            shutil.copytree(
                root / name, folder / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        else:
            shutil.copy(root / name, folder)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Test"]):
        call("git", *arguments, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def from_wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    # This builds the source distribution, and the wheel from that.
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, cwd=repository)
    environment = Environment(folder / "venv")
    environment.install(*folder.glob("*.whl"))
    return environment


@pytest.fixture
def from_git(repository, tmp_path):
    environment = Environment(tmp_path / "venv")
    environment.install(f"git+{repository.as_uri()}")
    return environment


@pytest.mark.parametrize("source", ["from_wheel", "from_git"])
def test_it_runs_the_lesson_and_finds_reducts(source, request, root, tmp_path):
    environment = request.getfixturevalue(source)
    script = "import secim, secim_plugins; print(secim.__file__, secim_plugins.__file__, sep='\\n')"
    for file in environment.run("python", "-c", script, cwd=tmp_path).splitlines():
        assert Path(file).is_relative_to(environment.folder)

    environment.run("secim", "init", "--example", "ders", cwd=tmp_path)
    assert "CC BY-SA 4.0" in (tmp_path / "data/README.md").read_text(encoding="utf-8")
    lesson = json.loads(environment.run("secim", "run", "ders.toml", "--json", cwd=tmp_path))
    scores = [round(row["test"], 4) for row in lesson["results"]]
    assert scores == [0.8135, 0.8056, 0.7579, 0.8254, 0.8254]
    assert (tmp_path / "runs/ders/report.html").is_file()

    cars = root / "specs/data/cars.csv"
    found = json.loads(environment.run("secim", "reducts", cars, "--json", cwd=tmp_path))
    assert sorted(found["reducts"]) == [["Weight", "Cylinder"], ["Weight", "Size"]]


def test_an_upgrade_that_changes_one_constant_gets_new_machine_code(from_git, repository, tmp_path):
    script = """
import numpy as np, secim

class Probe(secim.Selector):
    name = "probe"

    def select(self, data):
        tree = secim.Model.named("tree").fit(data)
        print(tree.trees.nodes["column"].min(), *tree.predict(data.X).argmax(axis=1))
        return secim.Selection(())

secim.Select(Probe()).fit(np.c_[0:4, 0:4].astype(float), [0, 0, 1, 1])
"""
    # The column number that marks a leaf: one file defines it, and kernels in two others use it.
    assert from_git.run("python", "-c", script, cwd=tmp_path) == "-1 0 0 1 1\n"
    assert list(from_git.path("purelib").rglob("builder.*.nbc"))
    upgrade = shutil.copytree(repository, tmp_path / "upgrade")
    file = upgrade / "plugins/secim_plugins/models/trees/splitter.py"
    file.write_text(file.read_text().replace("\nLEAF = -1\n", "\nLEAF = -7\n"))
    from_git.install(upgrade)
    assert from_git.run("python", "-c", script, cwd=tmp_path) == "-7 0 0 1 1\n"


def test_the_wheel_ships_its_types(from_wheel, root):
    stubs = [path.relative_to(root / "framework") for path in root.glob("framework/**/*.pyi")]
    for file in ["secim/py.typed", "secim_plugins/py.typed", "secim/__init__.pyi", *stubs]:
        assert (from_wheel.path("purelib") / file).is_file()


def test_generated_plugins_install_pass_their_tests_and_run(from_wheel, root, tmp_path):
    names = {"selector": "spread", "model": "centres", "solver": "branching", "reader": "lines"}
    names |= {"metric": "worst-recall", "split": "fifths"}
    for kind, name in names.items():
        from_wheel.run("secim", "new-plugin", name, "--kind", kind, cwd=tmp_path)
    projects = [tmp_path / f"secim-{name}" for name in names.values()]
    from_wheel.install(*projects)
    assert "15 passed" in from_wheel.run("python", "-m", "pytest", *projects, cwd=tmp_path)

    pl.read_csv(root / "specs/data/ders.csv").write_ndjson(tmp_path / "ders.jsonl")
    (tmp_path / "study.toml").write_text(
        """
        model = "centres"
        metric = "worst-recall"
        split = "fifths"
        data = { path = "ders.jsonl", target = "supheli", ignore = ["no"] }
        selectors.mine = { use = "spread", k = 4 }
        """
    )
    result = json.loads(from_wheel.run("secim", "run", "study.toml", "--json", cwd=tmp_path))
    assert [len(row["columns"]) for row in result["results"]] == [26, 4]

    versions = json.loads((tmp_path / "runs/study/run.json").read_text())["versions"]
    page = (tmp_path / "runs/study/report.html").read_text(encoding="utf-8")
    for kind, project in zip(names, projects, strict=True):
        declared = tomllib.loads((project / "pyproject.toml").read_text())["project"]["version"]
        is_used = kind != "solver"
        assert (versions.get(project.name) == declared) == is_used
        assert (f"<dt>{project.name}</dt><dd>{declared}</dd>" in page) == is_used

    cars = [root / "specs/data/cars.csv", "--solver", "branching", "--json"]
    found = json.loads(from_wheel.run("secim", "reducts", *cars, cwd=tmp_path))
    assert (found["count"], found["cross_check"]) == (2, "passed")
