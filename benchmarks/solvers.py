"""The default solver on one thread beside RUNC-M and SHD, counting or writing all reducts.

python -m benchmarks.solvers RUNC_M SHD {headline,others,random,write} [NAME ...]
"""

import argparse
import itertools
import math
import resource
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import secim
from benchmarks.harness import print_table, race
from benchmarks.solver_inputs import HEADLINE, OTHERS, public_files, random_files
from secim.reducts import Discernibility

LONG_RUN = 30
"""If SHD's first variant is stopped after this many seconds, its second is not tried."""


def run(*command, most_seconds=math.inf):
    """What a command prints; None if it is stopped for passing a limit of CPU time."""

    def limit():
        if most_seconds < math.inf:
            seconds = math.ceil(most_seconds)
            resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit, check=False)
    if done.returncode == -9 and most_seconds < math.inf:
        return None
    done.check_returncode()
    return done.stdout


def time_peers(peers, path, count, *out):
    """The times of RUNC-M and of SHD's better variant, each stopped once it cannot be the best."""
    commands = {"RUNC-M": [peers.runc_m], "SHD": [peers.shd, "0"], "SHD D": [peers.shd, "D"]}
    times = dict.fromkeys(commands, math.inf)
    for name in dict.fromkeys([likely_fastest(path), *commands]):
        most_seconds = min(times.values())
        if name == "SHD D" and times["SHD"] == math.inf and LONG_RUN < most_seconds < math.inf:
            break
        call = partial(run, *commands[name], path, *out, most_seconds=most_seconds)
        [(seconds, printed)] = race(call, rounds=3, patience=1)
        if printed is not None:
            assert int(printed.split()[0]) == count, (name, path)
            times[name] = seconds
    return times["RUNC-M"], min(times["SHD"], times["SHD D"])


def likely_fastest(path):
    """A guess at the fastest peer, which goes first. It only shortens the benchmark."""
    if len(path.read_text().partition("\n")[0].split()) <= 3:
        return "SHD D"
    return "SHD" if path.stem == "satimage" else "RUNC-M"


def shown(seconds):
    return "slower" if seconds == math.inf else seconds


def counting(peers, path):
    table = Discernibility(path, jobs=1)
    table.count()
    from_file = partial(secim.find_reducts, path, count=True, jobs=1)
    (search, _), (ours, found) = race(table.count, from_file)
    runc_m, shd = time_peers(peers, path, found.count)
    return path.stem, found.count, shown(runc_m), shown(shd), ours, search, min(runc_m, shd) / ours


def peak_megabytes(*arguments):
    """The peak memory of a secim command, as a parent with no other children sees it."""
    parent = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True, "
        "check=True); print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    printed = run(sys.executable, "-c", parent, sys.executable, "-m", "secim", *arguments)
    return int(printed) // 1024


def writing(peers, folder, path):
    out = folder / "reducts.txt"

    def afresh(write):
        out.unlink(missing_ok=True)
        return write()

    arguments = ["reducts", path, "--jobs", "1", "--out", out]
    call = partial(secim.find_reducts, path, jobs=1, out=out)
    command = partial(run, sys.executable, "-m", "secim", *arguments)
    (ours, found), (whole, _) = race(partial(afresh, call), partial(afresh, command), rounds=2)
    with out.open("rb") as lines:
        assert sum(1 for _ in lines) == found.count
    megabytes = afresh(partial(peak_megabytes, *arguments))
    peer = min(time_peers(peers, path, found.count, out))
    return path.stem, peer, ours, whole, peer / ours, peer / whole, megabytes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runc_m")
    parser.add_argument("shd")
    parser.add_argument("job", choices=["headline", "others", "random", "write"])
    parser.add_argument("names", nargs="*", help="clause files, in place of the job's own")
    given = parser.parse_args()
    paths = public_files(given.names or (OTHERS if given.job == "others" else HEADLINE))
    with tempfile.TemporaryDirectory() as scratch:
        if given.job == "write":
            header = ["Writing", "Peer", "Call", "Command", "Call ×", "Command ×", "Peak MB"]
            print_table(header, map(partial(writing, given, Path(scratch)), paths))
            for path in public_files(["win100", "landsat-binned"]):
                print(f"\nCounting {path.stem}: {peak_megabytes('reducts', path, '--count')} MB")
        else:
            paths = random_files(Path(scratch)) if given.job == "random" else paths
            printed, rows = itertools.tee(counting(given, path) for path in paths)
            print_table(["Counting", "Reducts", "RUNC-M", "SHD", "secim", "Search", "×"], printed)
            print(f"\nGeometric mean: {statistics.geometric_mean(row[-1] for row in rows):.1f}×")


if __name__ == "__main__":
    main()
