"""Two threads against one, by the wall clock. It needs two idle cores.

python -m benchmarks.solvers_threads
"""

import time

from benchmarks.harness import print_table, race
from benchmarks.solver_inputs import HEADLINE, public_files
from secim.reducts import Discernibility


def measure(path):
    tables = [Discernibility(path, jobs=jobs) for jobs in (1, 2)]
    tables[0].count()
    (one, first), (two, second) = race(
        *(table.count for table in tables), rounds=9, clock=time.perf_counter
    )
    assert (first.by_size, first.by_column) == (second.by_size, second.by_column)
    return path.stem, one, two, one / two


if __name__ == "__main__":
    print_table(["Counting", "One thread", "Two", "×"], map(measure, public_files(HEADLINE)))
