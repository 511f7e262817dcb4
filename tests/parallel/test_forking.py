"""secim inside the user's own pool of processes."""

import subprocess
import sys

import pytest

from tests.studies import mixed_frame

SCRIPT = """
import multiprocessing, sys
from concurrent.futures import ProcessPoolExecutor

def work(what):
    import secim
    from secim.parallel import processes
    from tests.studies import mixed_frame, spec_of

    processes._WORKER_START_SECONDS = 0
    try:
        if what == "reducts":
            return secim.find_reducts({"a": [0, 1, 1], "b": [0, 1, 2]}, [0, 1, 1]).count
        spec = spec_of(data={"path": sys.argv[4]})
        return secim.run(spec, jobs=2)["top"].test
    except secim.SecimError as error:
        return error

if __name__ == "__main__":
    method, pool, parent = sys.argv[1:4]
    if parent == "polars":
        import polars
        polars.read_csv(sys.argv[4])
    context = multiprocessing.get_context(method)
    with context.Pool(1) if pool == "daemons" else ProcessPoolExecutor(1, context) as workers:
        print(*workers.map(work, ["run", "reducts"]), sep="\\n")
    print(*map(work, ["run", "reducts"]), sep="\\n")
"""


@pytest.fixture
def answers(tmp_path, root, monkeypatch):
    """What a pool's worker answers, and what its parent answers afterwards."""
    monkeypatch.setenv("PYTHONPATH", str(root), prepend=":")
    mixed_frame().write_csv(tmp_path / "t.csv")
    (tmp_path / "script.py").write_text(SCRIPT)

    def call(*settings):
        command = [sys.executable, "script.py", *settings, "t.csv"]
        lines = subprocess.check_output(command, cwd=tmp_path, text=True, timeout=300).splitlines()
        return lines[:2], lines[2:]

    return call


@pytest.mark.parametrize(
    "settings", ["spawn daemons polars", "spawn executor polars", "fork daemons nothing"]
)
def test_a_worker_gives_the_answers_of_its_parent(answers, settings):
    in_worker, in_parent = answers(*settings.split())
    assert list(map(float, in_worker)) == list(map(float, in_parent))


def test_a_fork_after_polars_was_used_is_an_error_with_the_way_out(answers):
    in_worker, _ = answers("fork", "daemons", "polars")
    assert all('get_context("spawn")' in answer for answer in in_worker)
