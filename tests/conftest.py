"""Fixtures that the whole suite shares."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.cluster import local_cluster

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A background job ignores Ctrl-C, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def public_data():
    """The folder of public tables with known answers."""
    if not os.environ.get("SECIM_DATA"):
        pytest.skip("set SECIM_DATA to the folder of public tables to run this test")
    return Path(os.environ["SECIM_DATA"]).resolve()


@pytest.fixture
def cli(tmp_path):
    """Run the real command in a scratch folder, and check its exit status."""

    def call(*arguments, status=0, **environment):
        done = subprocess.run(
            [sys.executable, "-m", "secim", *map(str, arguments)],
            cwd=tmp_path,
            env={**os.environ, "COLUMNS": "160", **environment},
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return call


@pytest.fixture
def dask_cluster(tmp_path):
    """A real scheduler and two worker processes, on the loopback address alone."""
    with local_cluster(tmp_path / "cluster") as cluster:
        yield cluster
