"""Studies and reducts on a real cluster that loses workers, or differs from the client."""

import json
import os
import re
import shutil
from importlib.metadata import version

import numpy as np
import pytest
from distributed import Client

import secim
from secim.api.registry import Registry
from secim.parallel import dask as clusters
from secim.parallel import threads
from tests.cluster import local_cluster
from tests.studies import mixed_frame, spec_of, timeless

CELLS = np.random.default_rng(0).integers(3, size=(100, 640))

PLUGIN = """
import time
from pathlib import Path
import secim

class Gated(secim.Selector):
    "After its first selection, it waits for a file."

    name = "gated"
    folder: Path

    def select(self, data):
        while (self.folder / "begun").exists() and not (self.folder / "go").exists():
            time.sleep(0.01)
        (self.folder / "begun").touch()
        return secim.Selection(data.columns[:2])

@secim.hookimpl
def secim_selectors():
    return [Gated]
"""

# What Python does on Windows with a path from Linux, and the other way round.
FOREIGN_PATHS = """
import sys

def refuse(event, arguments):
    if event == "pickle.find_class" and arguments[1] in ("PosixPath", "WindowsPath"):
        raise NotImplementedError(f"cannot instantiate {arguments[1]} on your system")

sys.addaudithook(refuse)
"""


@pytest.fixture
def cluster(tmp_path):
    """A scheduler with no worker yet."""
    with local_cluster(tmp_path / "cluster", n_workers=0) as cluster:
        yield cluster


@pytest.fixture
def ask(tmp_path, monkeypatch):
    """Run a study or list reducts, here or on a cluster; call `midway` once, after a first part."""
    # Few reducts are then fetched ahead, so that most of the search is still to do at `midway`.
    monkeypatch.setattr(threads, "_MAX_BYTES", 1)
    monkeypatch.setattr(threads, "_AHEAD_OF_READER", 1)
    mixed_frame().write_csv(tmp_path / "t.csv")
    (plugin := tmp_path / "gated.py").write_text(PLUGIN)

    def study(address, midway):
        def progress(done, total):
            if done == 1:
                midway()
                (tmp_path / "go").touch()

        spec = spec_of({"it": {"use": "gated", "folder": tmp_path}}, {"path": tmp_path / "t.csv"})
        options = {"plugins": [plugin], "progress": progress, "report": False, "jobs": 1}
        result = secim.run(spec, scheduler=address, out=address and tmp_path / "run", **options)
        return timeless(json.loads(result.to_json()))

    def reducts(address, midway):
        if address is None:
            return hash(
                tuple(secim.Discernibility(CELLS[:, 1:], CELLS[:, 0]).stream(limit=400_000))
            )
        with Client(address, set_as_default=False, timeout=clusters.SECONDS_TO_CONNECT) as client:
            table = secim.Discernibility(CELLS[:, 1:], CELLS[:, 0], cluster=client)
            first = next(stream := table.stream(limit=400_000))
            midway()
            return hash((first, *stream))

    def call(what, address=None, midway=lambda: None):
        return {"study": study, "reducts": reducts}[what](address, midway)

    return call


both = pytest.mark.parametrize("what", ["study", "reducts"])


def search_path(monkeypatch, folder):
    """A value for PYTHONPATH under which `folder` comes first."""
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        return os.environ["PYTHONPATH"]


def with_version(folder, name):
    """Make it seem that version 0.0.7 of a package is installed in a folder."""
    (record := folder / f"{name.replace('-', '_')}-0.0.7.dist-info").mkdir()
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 0.0.7\n")
    return folder


@both
def test_the_work_of_the_only_worker_is_redone_when_it_restarts(cluster, ask, what):
    worker = cluster.add_worker()

    def restart():
        worker.kill()
        cluster.add_worker()

    assert ask(what, cluster.address, restart) == ask(what)


@both
def test_losing_every_worker_is_an_error(cluster, ask, monkeypatch, what):
    worker = cluster.add_worker()

    def kill():
        monkeypatch.setattr(clusters, "SECONDS_FOR_A_WORKER", 1)
        worker.kill()

    with pytest.raises(secim.SecimError, match="has lost every worker"):
        ask(what, cluster.address, kill)


@both
def test_losing_the_scheduler_is_an_error(cluster, ask, what):
    cluster.add_worker()
    with pytest.raises(secim.SecimError, match=re.escape(f"{cluster.address} is lost")):
        ask(what, cluster.address, cluster.scheduler.kill)


def test_a_worker_with_other_versions_is_refused(cluster, ask, tmp_path, monkeypatch):
    names = ["secim", "scikit-learn", "numba"]
    for name in names:
        with_version(tmp_path, name)
    cluster.add_worker(PYTHONPATH=search_path(monkeypatch, tmp_path))
    for what in ("study", "reducts"):
        with pytest.raises(secim.SecimError) as refusal:
            ask(what, cluster.address)
        for name in names:
            assert re.search(f"{name} [^,]*0.0.7[^,]* has {version(name)}", str(refusal.value))
    assert not (tmp_path / "begun").exists()


def test_a_worker_that_joins_later_is_checked_too(cluster, ask, tmp_path, monkeypatch):
    worker = cluster.add_worker()

    def replace():
        worker.kill()
        cluster.add_worker(PYTHONPATH=search_path(monkeypatch, with_version(tmp_path, "numba")))

    with pytest.raises(secim.SecimError, match=r"a worker has numba .*0\.0\.7"):
        ask("study", cluster.address, replace)


@pytest.mark.parametrize("change", ["edited", "without the check"])
def test_other_source_under_the_same_version_is_refused(cluster, tmp_path, monkeypatch, change):
    copy = tmp_path / "copy/secim"
    shutil.copytree(secim.__path__[0], copy, ignore=shutil.ignore_patterns("__pycache__"))
    if change == "edited":
        (copy / "errors.py").write_text((copy / "errors.py").read_text() + "LIMIT = 1\n")
    else:
        (copy / "parallel/versions.py").unlink()
    cluster.add_worker(PYTHONPATH=search_path(monkeypatch, copy.parent))
    refused = pytest.raises(secim.SecimError, match=r"a worker has secim .*source")
    with refused, clusters.connect(cluster.address, (), Registry):
        pass


def test_no_path_travels_as_the_class_of_one_system(cluster, ask, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(FOREIGN_PATHS)
    cluster.add_worker(PYTHONPATH=search_path(monkeypatch, tmp_path))
    assert ask("study", cluster.address) == ask("study")


OUTSIDE_PACKAGE = """
import secim

class Outside({base}):
    "It calls an outside package."
    name = "outside"
    def code_modules(self):
        return ["openpyxl"]

@secim.hookimpl
def secim_{kind}s():
    return [Outside]
"""


@pytest.mark.parametrize(("kind", "like"), [("metric", "accuracy"), ("split", "holdout")])
def test_the_packages_of_a_metric_or_a_split_are_checked(
    cluster, tmp_path, monkeypatch, kind, like
):
    base = f"type(secim.{'Metric' if kind == 'metric' else 'Splitter'}.named({like!r}))"
    (plugin := tmp_path / "outside.py").write_text(OUTSIDE_PACKAGE.format(base=base, kind=kind))
    cluster.add_worker(PYTHONPATH=search_path(monkeypatch, with_version(tmp_path, "openpyxl")))
    spec = spec_of() | {kind: "outside"}
    with pytest.raises(secim.SecimError, match=r"a worker has openpyxl 0\.0\.7"):
        secim.run(spec, mixed_frame(), scheduler=cluster.address, plugins=[plugin])
