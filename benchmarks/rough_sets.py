"""Rules and fuzzy-rough reduction beside a peer, and estimates beside exact counts.

A peer is a command that takes a CSV file, and prints its answer's size and the seconds of its work.
"""

import argparse
import shlex
import subprocess
import time

import numpy as np
import polars as pl

import secim
from benchmarks.harness import print_table, public_data, race

COUNTED = ("lung-cancer", "promoters", "student-mat", "satimage", "landsat-binned")


def beside(peer, names, find):
    rows = []
    for name in names:
        frame = pl.read_csv(path := public_data() / "uci" / f"{name}.csv", infer_schema_length=None)
        find(frame)
        [(ours, found)] = race(lambda frame=frame: find(frame))
        size, theirs = subprocess.check_output([*shlex.split(peer), path], text=True).split()
        assert int(size) == len(found)
        rows.append([name, len(found), ours, float(theirs), float(theirs) / ours])
    print_table(["Table", "Found", "secim, s", "Peer, s", "Times as fast"], rows)


def rules(arguments):
    names = ("mushroom", "nursery", "tic-tac-toe", "lymphography")
    beside(arguments.peer, names, lambda each: secim.Discernibility(each, each.columns[-1]).rules())


def fuzzy(arguments):
    def find(frame):
        return secim.Select("fuzzy-rough").fit(frame[:, :-1], frame[:, -1]).selection_.columns

    beside(arguments.peer, ["heart"], find)


def estimates(arguments):
    rows = []
    for name in COUNTED:
        table = secim.Discernibility(public_data() / "clauses" / f"{name}.hg")
        count, errors, covered, seconds = table.count().count, [], [], []
        table.estimate()
        for seed in range(arguments.seeds):
            start = time.process_time()
            found = table.estimate(seed=seed)
            seconds.append(time.process_time() - start)
            errors.append(abs(found.estimate / count - 1))
            covered.append(found.interval[0] <= count <= found.interval[1])
        rows.append(
            [
                name,
                count,
                f"{max(errors):.1%}",
                f"{np.mean(covered):.0%}",
                np.mean(seconds),
                max(seconds),
            ]
        )
    print_table(["Input", "Reducts", "Worst error", "Covered", "Mean s", "Most s"], rows)


def main():
    parts = {part.__name__: part for part in (rules, fuzzy, estimates)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--peer", help="the peer's command")
    parser.add_argument("--seeds", type=int, default=100)
    arguments = parser.parse_args()
    parts[arguments.part](arguments)


if __name__ == "__main__":
    main()
