"""A function that is mapped in processes, one of which dies; and work that nobody waits for."""

import os
import threading
import time
from functools import partial

import pytest

from secim.parallel import processes
from secim.parallel.budget import Budget

SETTINGS = {"bytes_per_call": 0, "initializer": dict, "if_killed": "killed"}


def kill_the_first_worker(parent, folder, item):
    """The parent waits until a second worker has made a call."""
    if os.getpid() == parent:
        deadline = time.monotonic() + 120
        while not (folder / "replaced").exists() and time.monotonic() < deadline:
            time.sleep(0.01)
    elif (folder / "died").exists():
        (folder / "replaced").touch()
    else:
        (folder / "died").touch()
        os._exit(1)
    return item


def test_a_worker_that_dies_fails_one_call_and_is_replaced(tmp_path, root, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(root), prepend=os.pathsep)
    monkeypatch.setattr(processes, "_WORKER_START_SECONDS", 0)
    function = partial(kill_the_first_worker, os.getpid(), tmp_path)
    results = dict(processes.map_in_processes(function, range(6), 2, **SETTINGS))
    assert [results[item] for item in range(6) if results[item] != item] == ["killed"]
    assert (tmp_path / "replaced").exists()


def test_a_search_is_cancelled_when_nobody_waits_for_it():
    begun, cancelled = threading.Event(), threading.Event()

    def search(is_endless):
        if is_endless:
            begun.set()
            with pytest.raises(KeyboardInterrupt):  # noqa: PT012
                while True:
                    Budget().check()
            cancelled.set()

    results = processes.map_in_processes(search, [False, True], 1, **SETTINGS)
    next(results)
    assert begun.wait(60)
    results.close()
    assert cancelled.wait(60)
