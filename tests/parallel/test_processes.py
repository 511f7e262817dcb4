"""The real command under worker processes, a cluster, kills and Ctrl-C: always the same result."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
import tomli_w

import secim
from secim.parallel import processes
from tests.studies import mixed_frame, spec_of, timeless

PLUGIN = Path(__file__).with_name("slow_plugin.py")
KILLS = int(os.environ.get("SECIM_KILLS", "3"))

# The thread that sends tasks to a worker holds semaphores, and nothing waits for it to end.
BUSY_MACHINE = """
import time
from joblib.externals.loky.backend.queues import Queue
import secim

feed = Queue._feed
Queue._feed = staticmethod(lambda *arguments: (feed(*arguments), time.sleep(3600)))

@secim.hookimpl
def secim_models():
    return []
"""


class Job:
    """A spec whose model is slow enough to interrupt, and its undisturbed result."""

    def __init__(self, folder, pause=0.02, selectors=None, split=None):
        self.folder, self.marks = folder, folder / "marks"
        self.marks.touch()
        mixed_frame().write_csv(folder / "t.csv")
        selectors = selectors or {"f": {"use": "forward", "k": 3}, "g": {"use": "f-test", "k": 2}}
        model = {"use": "slow", "marks": str(self.marks), "pause": pause}
        spec = spec_of(
            selectors, {"path": str(folder / "t.csv")}, **({"split": split} if split else {})
        )
        (folder / "s.toml").write_text(tomli_w.dumps({**spec, "model": model}))
        quick = secim.run({**spec, "model": {**model, "pause": 0}}, plugins=[PLUGIN], jobs=1)
        self.expected, self.n_fits = timeless(json.loads(quick.to_json())), len(self.fits())
        self.marks.write_text("")

    def fits(self):
        return self.marks.read_text().split()

    def start(self, *options):
        command = [sys.executable, "-m", "secim", "run", "s.toml", "--plugin", PLUGIN, "--json"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([*command, "--no-report", *options], cwd=self.folder, **pipes)

    def wait_for(self, process, condition):
        deadline = time.monotonic() + 300
        while not condition(self.fits()) and process.poll() is None:
            assert time.monotonic() < deadline
            time.sleep(0.005)

    def result(self, process):
        output, errors = process.communicate(timeout=300)
        assert process.returncode == 0, errors
        assert "Traceback" not in errors
        return timeless(json.loads(output))


def test_worker_processes_give_the_result_of_one(tmp_path):
    job = Job(tmp_path, pause=0.2)
    assert job.result(job.start("--jobs", "2")) == job.expected
    assert len(set(job.fits())) == 2


def test_a_class_that_cannot_travel_to_a_worker_runs_here(monkeypatch):
    class Local(secim.Selector):
        name = "local"

        def select(self, data):
            time.sleep(0.05)
            return secim.Selection(data.columns[:1])

    monkeypatch.setattr(processes, "_WORKER_START_SECONDS", 0)
    assert secim.run(spec_of({"it": Local()}), mixed_frame(), jobs=2)["it"].columns == ("noise",)


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_run_killed_at_any_moment_resumes_to_the_same_result(tmp_path, seed):
    job, rng = Job(tmp_path), np.random.default_rng(seed)
    process, moment = job.start("--jobs", str(1 + seed % 2)), rng.integers(1, job.n_fits + 1)
    job.wait_for(process, lambda fits: len(fits) >= moment)
    time.sleep(rng.uniform(0, 0.05))
    process.kill()
    process.communicate(timeout=60)
    assert job.result(job.start()) == job.expected


def test_a_killed_search_resumes_from_inside(tmp_path):
    job = Job(
        tmp_path, 0.1, {"f": {"use": "forward", "k": 5}}, {"use": "holdout", "inner_folds": 2}
    )
    process = job.start("--jobs", "1")
    job.wait_for(process, lambda fits: len(fits) >= job.n_fits - 8)
    process.kill()
    process.communicate(timeout=60)
    job.marks.write_text("")
    assert job.result(job.start("--jobs", "1")) == job.expected
    assert len(job.fits()) < job.n_fits * 2 / 3


@pytest.mark.parametrize("is_busy", [False, True])
def test_ctrl_c_stops_tasks_that_would_run_for_long_and_leaves_no_worker(tmp_path, is_busy):
    job = Job(tmp_path, pause=3600)
    (tmp_path / "busy.py").write_text(BUSY_MACHINE)
    process = job.start("--jobs", "2", *["--plugin", "busy.py"] * is_busy)
    job.wait_for(process, lambda fits: len(set(fits)) == 2)
    busy = [psutil.Process(int(pid)) for pid in job.fits()]
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate(timeout=60)
    assert process.returncode == 130
    assert errors.endswith("run the same command to go on.\n")
    assert not [each for each in busy if each.is_running()]


def test_a_cluster_gives_the_local_result_even_if_a_worker_is_killed(tmp_path, dask_cluster):
    job = Job(tmp_path, pause=0.05)
    pids = {str(worker.pid) for worker in dask_cluster.workers}
    assert job.result(job.start("--scheduler", dask_cluster.address)) == job.expected
    assert set(job.fits()) == pids

    job.marks.write_text("")
    process = job.start("--scheduler", dask_cluster.address, "--out", "again")
    job.wait_for(process, lambda fits: len(fits) > job.n_fits // 4 and set(fits) == pids)
    dask_cluster.workers[0].kill()
    assert job.result(process) == job.expected


def test_ctrl_c_ends_a_run_on_a_cluster(tmp_path, dask_cluster):
    job = Job(tmp_path, pause=3600)
    process = job.start("--scheduler", dask_cluster.address)
    job.wait_for(process, len)
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in errors) == (130, False)


def test_no_scheduler_is_a_clear_error(cli, root):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        done = cli("run", root / "specs/ders.toml", "--scheduler", address, status=1)
    assert f"no Dask scheduler answers at {address}" in done.stderr
