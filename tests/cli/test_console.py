"""Results go to standard output, and nothing else does."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import tomli_w

from tests.studies import mixed_frame, spec_of

TALKATIVE = """
import atexit, ctypes, os, sys
import secim

def talk():
    print("from print")
    print("from the first stream", file=sys.__stdout__)
    ctypes.CDLL(None).puts(b"from C")
    os.system("echo from a child")

class Talker(secim.Model):
    name = "talker"

    def fit(self, data):
        talk()
        return secim.Model.named("logistic").fit(data)

class Solver(secim.ReductSolver):
    name = "talker"

    def solve(self, clauses, query):
        talk()
        return secim.ReductSolver.named("bitset").solve(clauses, query)

@secim.hookimpl
def secim_models():
    return [Talker]

@secim.hookimpl
def secim_reduct_solvers():
    return [Solver]

talk()
atexit.register(talk)
"""


@pytest.mark.parametrize(
    "command",
    ["run a.toml b.toml --json --no-report", "reducts c.hg --solver talker --json", "schema"],
)
def test_json_stays_valid_however_a_plugin_prints(cli, tmp_path, command):
    (tmp_path / "p.py").write_text(TALKATIVE)
    (tmp_path / "c.hg").write_text("1 2\n")
    mixed_frame().write_csv(tmp_path / "t.csv")
    spec = tomli_w.dumps(spec_of(data={"path": "t.csv"}, model="talker"))
    for name in ("a.toml", "b.toml"):
        (tmp_path / name).write_text(spec)
    done = cli(*command.split(), "--plugin", "p.py")
    documents = done.stdout.splitlines() if "--json" in command else [done.stdout]
    assert len(list(map(json.loads, documents))) == max(command.count(".toml"), 1)
    for source in ("print", "the first stream", "C", "a child"):
        assert f"from {source}\n" in done.stderr


def test_nothing_is_printed_after_the_closing_message():
    script = """
import os, threading
from multiprocessing import get_context
from secim.cli.console import exit_at_once

semaphore = get_context("spawn").Semaphore()
real_exit = os._exit

def slow_exit(status):
    thread = threading.Thread(target=os.write, args=(2, b"late"))
    thread.start()
    thread.join()
    real_exit(status)

os._exit = slow_exit
exit_at_once("last", 130)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "last\n")


def test_a_reader_that_leaves_early_causes_no_traceback(root):
    command = [sys.executable, "-m", "secim", "reducts", root / "specs/data/clauses.hg"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert b"Error" not in process.stderr.read()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("command", ["schema", "--help"])
def test_output_to_a_full_disk_is_a_clear_error(command):
    with Path("/dev/full").open("w") as full:
        words = [sys.executable, "-m", "secim", command]
        done = subprocess.run(words, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "No space left" in done.stderr
