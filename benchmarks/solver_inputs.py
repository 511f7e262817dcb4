"""The clause files on which the reduct solvers are timed."""

import numpy as np

from benchmarks.harness import public_data

HEADLINE = ["lung-cancer", "promoters", "student-mat", "satimage", "landsat-binned"]
OTHERS = [
    *["ozone", "ac_130k", "win100", "SDFP30", "SDTH202", "TH200"],
    *["dualmatching28", "matching46"],
]
# Columns, clauses, and the columns in each clause.
RANDOM = [
    *[(65, 200, 40), (80, 3000, 66), (128, 400, 100), (256, 1000, 236), (500, 500, 470)],
    *[(65, 36, 3), (90, 1400, 2), (150, 7000, 2), (200, 10, 7), (500, 6, 15)],
]


def public_files(names):
    return [public_data() / "clauses" / f"{name}.hg" for name in names]


def random_files(folder, seed=2027):
    """Write clauses of one size, so that none absorbs another; their columns count from 1."""
    rng = np.random.default_rng(seed)
    for n_columns, n_clauses, size in RANDOM:
        drawn = (np.sort(rng.choice(n_columns, size, replace=False)) + 1 for _ in range(n_clauses))
        lines = dict.fromkeys(" ".join(map(str, clause)) + "\n" for clause in drawn)
        path = folder / f"{len(lines)} of {size} in {n_columns}.hg"
        path.write_text("".join(lines))
        yield path
