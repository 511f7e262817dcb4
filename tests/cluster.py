"""A Dask cluster of separate processes, started as the docs tell users to."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from types import SimpleNamespace


@contextmanager
def local_cluster(folder, n_workers=2):
    """Yield the scheduler's `address`, the `scheduler` and `workers` as processes, and
    `add_worker`, which takes the environment variables of another."""
    from distributed import Client

    folder.mkdir()
    card, processes = folder / "scheduler.json", []

    def start(*arguments, **environment):
        loopback = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
        command = [sys.executable, "-m", "dask", *arguments, *loopback, "--scheduler-file", card]
        with (folder / f"{len(processes)}.log").open("w") as log:
            settings = {"cwd": folder, "env": os.environ | environment}
            processes.append(subprocess.Popen(command, stdout=log, stderr=log, **settings))
        return processes[-1]

    def add_worker(**environment):
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", folder]
        return start("worker", *options, **environment)

    try:
        start("scheduler", "--port", "0")
        for _ in range(n_workers):
            add_worker()
        deadline = time.monotonic() + 120
        while not (card.exists() and card.read_text().endswith("}")):
            assert time.monotonic() < deadline, "the scheduler did not start"
            time.sleep(0.05)
        address = json.loads(card.read_text())["address"]
        with Client(address, set_as_default=False) as client:
            if n_workers:
                client.wait_for_workers(n_workers, timeout=120)
        yield SimpleNamespace(
            address=address, scheduler=processes[0], workers=processes[1:], add_worker=add_worker
        )
    finally:
        for process in processes:
            process.kill()
            process.wait()
