"""What a run costs around its selectors: start-up, a second core, a cluster and memory.

Also what predicting costs around the bare model.
"""

import argparse
import os
import pickle
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import polars as pl
import psutil
import tomli_w
from lightgbm import LGBMClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import secim
from benchmarks.harness import print_table, race
from tests.cluster import local_cluster

SECIM = Path(sys.executable).with_name("secim")
LESSON = Path(__file__).parent.parent / "specs/ders.toml"
wall_race = partial(race, clock=time.perf_counter)
numbers = count()


def call(*command, **environment):
    """Run a command, and give its peak memory in MB."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(list(map(str, command)), env=os.environ | environment, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return usage.ru_maxrss / 1024


def run(folder, spec, *options, **environment):
    """`secim run` into a new folder, so that nothing is reused."""
    out = folder / f"run-{next(numbers)}"
    return call(SECIM, "run", spec, "--no-report", "--out", out, *options, **environment)


def frame_of(n_rows, n_columns):
    X = np.random.default_rng(0).normal(size=(n_columns, n_rows))
    return pl.DataFrame(X, orient="col").with_columns(y=X[0] + X[1] > X[2])


def write_spec(folder, frame, **tables):
    frame.write_parquet(folder / "table.parquet")
    spec = {"data": {"path": "table.parquet", "target": "y"}, **tables}
    (folder / "spec.toml").write_text(tomli_w.dumps(spec))
    return folder / "spec.toml"


def start_up(folder):
    commands = {
        "The four imports": lambda: call(
            sys.executable, "-c", "import numba, polars, pydantic, typer"
        ),
        "`secim --help`": lambda: call(SECIM, "--help"),
        "`secim plugins`": lambda: call(SECIM, "plugins"),
        "The lesson, warm": lambda: run(folder, LESSON),
        "The lesson, compiling": lambda: run(
            folder, LESSON, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=folder)
        ),
    }
    run(folder, LESSON)
    times = [seconds for seconds, _ in wall_race(*commands.values(), rounds=9, patience=12)]
    rows = [
        (name, seconds, seconds / times[0]) for name, seconds in zip(commands, times, strict=True)
    ]
    print_table(["Command", "Seconds", "Times the imports"], rows)


def cores(folder):
    def row(repeats):
        tables = {"model": "tree", "selectors": {"f": {"use": "forward", "k": 10}}}
        spec = write_spec(folder, frame_of(2000, 50), split={"repeats": repeats}, **tables)
        contenders = [partial(run, folder, spec, "--jobs", jobs) for jobs in (1, 2)]
        (one, _), (two, _) = wall_race(*contenders, patience=10)
        return 10 * repeats + 1, one, two, one / two

    run(folder, write_spec(folder, frame_of(100, 5), model="tree", selectors={"f": "forward"}))
    print_table(["Tasks", "One core, s", "Two cores, s", "Ratio"], map(row, [1, 10, 30]))


def cluster(folder):
    frame = frame_of(40, 3)

    def tasks(repeats, **where):
        spec = {"data": {"target": "y"}, "selectors": {"v": "variance"}}
        return partial(secim.run, {**spec, "split": {"repeats": repeats}}, frame, **where)

    with local_cluster(folder / "cluster") as dask:
        places = [{"jobs": 1}, {"scheduler": dask.address}]
        scheduler = psutil.Process(dask.scheduler.pid)
        tasks(1, **places[1])()
        clocks = {
            "Wall clock, in one process": (places[0], time.perf_counter),
            "Wall clock, on two Dask workers": (places[1], time.perf_counter),
            "CPU of the scheduler": (places[1], lambda: sum(scheduler.cpu_times()[:2])),
            "CPU of the command": (places[1], time.process_time),
        }
        rows = []
        for name, (where, clock) in clocks.items():
            (few, _), (many, _) = race(
                tasks(1, **where), tasks(201, **where), rounds=2, clock=clock
            )
            rows.append((name, (many - few) / 2000 * 1e3))
    print_table(["For each of 2,000 tiny tasks", "Milliseconds"], rows)


def memory(folder):
    def peak(frame, repeats, ks):
        selectors = {"f": {"use": "f-test", "grid": {"k": ks}}}
        tables = {"model": "naive-bayes", "selectors": selectors, "split": {"repeats": repeats}}
        return run(folder, write_spec(folder, frame, **tables), "--jobs", 1)

    frame, empty = frame_of(500_000, 100), min(peak(frame_of(100, 100), 1, [5]) for _ in range(2))
    size = frame.estimated_size("mb")
    runs = {"5 splits, 1 selector": (1, [5]), "20 splits, 4 selectors": (4, [5, 10, 20, 40])}
    rows = [(name, (peak(frame, *each) - empty) / size) for name, each in runs.items()]
    print_table([f"A table of {size:.0f} MB", "Peak memory, in tables"], rows)


BARE = """
import pickle, sys, polars as pl
model, columns = pickle.load(open(sys.argv[1], "rb"))
frame = pl.read_csv(sys.argv[2])
X = frame.select(pl.col(columns[:-1]), pl.col(columns[-1]).cast(pl.Enum(list("abc"))).to_physical())
probabilities = model.predict_proba(X.to_numpy())
labels = pl.Series("prediction", model.classes_[probabilities.argmax(axis=1)])
pl.DataFrame(probabilities).insert_column(0, labels).write_csv(sys.argv[3])
"""


def predicting(folder):
    """A million rows of 30 columns, of which a model uses nine of numbers and one of text."""
    rng, rows = np.random.default_rng(0), []
    frame = frame_of(1_000_000, 29).with_columns(pl.col(pl.Float64).round(4))
    frame = frame.with_columns(text=pl.Series(list("abc")).gather(rng.integers(3, size=len(frame))))
    columns, table = [*frame.columns[:9], "text"], folder / "new.csv"
    frame.drop("y").write_csv(table)
    train = frame[:5000]

    def as_numbers(rows):
        text = pl.col("text").cast(pl.Enum(list("abc"))).to_physical()
        return rows.select(*columns[:-1], text).to_numpy()

    peers = {
        "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
        "boosting": LGBMClassifier(
            num_leaves=23, learning_rate=0.08, max_bin=63, verbose=-1, n_jobs=1
        ),
        "forest": RandomForestClassifier(),
    }
    for name, peer in peers.items():
        model = secim.Classifier(None, model=name).fit(train.select(columns), train["y"])
        model.save(folder / "model.secim")
        peer.fit(as_numbers(train), train["y"])
        (folder / "peer.pickle").write_bytes(pickle.dumps((peer, columns)))
        model.predict_proba(train)
        commands = [
            [SECIM, "predict", folder / "model.secim", table, "--out", folder / "ours.csv"],
            [sys.executable, "-c", BARE, folder / "peer.pickle", table, folder / "theirs.csv"],
        ]
        timed = wall_race(
            lambda model=model: model.predict_proba(pl.read_csv(table)),
            lambda peer=peer: peer.predict_proba(as_numbers(pl.read_csv(table))),
            *(partial(call, *each) for each in commands),
            rounds=3,
            patience=20,
        )
        ours, theirs, command, script = (seconds for seconds, _ in timed)
        rows.append([name, ours, theirs, ours / theirs, command, script, command / script])
    header = ["Model", "Python, s", "Bare, s", "Ratio", "Command, s", "Bare script, s", "Ratio"]
    print_table(header, rows)


def main():
    parts = {part.__name__: part for part in (start_up, cores, cluster, memory, predicting)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    with tempfile.TemporaryDirectory() as folder:
        parts[parser.parse_args().part](Path(folder))


if __name__ == "__main__":
    main()
