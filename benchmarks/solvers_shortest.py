"""One proved shortest reduct, beside python-sat's Hitman. Both start from clauses in memory.

python -m benchmarks.solvers_shortest
"""

from functools import partial

from pysat.examples.hitman import Hitman

from benchmarks.harness import print_table, race
from benchmarks.solver_inputs import public_files
from secim.reducts import Discernibility


def hitman(clauses):
    with Hitman(bootstrap_with=clauses, htype="sorted") as solver:
        return solver.get()


def measure(path):
    clauses = [list(map(int, line.split())) for line in path.read_text().splitlines()]
    shortest = partial(Discernibility(path, jobs=1).reducts, shortest=True, limit=1)
    shortest()
    (peer, theirs), (ours, [reduct]) = race(partial(hitman, clauses), shortest, rounds=3)
    assert len(theirs) == len(reduct)
    return path.stem, len(reduct), peer, ours, peer / ours


if __name__ == "__main__":
    paths = public_files(["student-mat", "satimage", "landsat-binned"])
    print_table(["Shortest", "Size", "Hitman", "secim", "×"], map(measure, paths))
