"""The thesis's solvers beside the default one, on the thesis's tables.

python -m benchmarks.solvers_thesis
"""

import csv
import time
from functools import partial

import polars as pl

import secim
from benchmarks.harness import print_table, public_data, race
from secim.reducts import Discernibility
from secim_plugins.solvers.bitset.search import MMCS
from secim_plugins.solvers.thesis import Terms

PATIENCE = 5
"""CPU seconds, after which a solver is stopped."""


def count(name, clauses):
    """The number of reducts, or None if the solver is stopped; and its longest list of terms."""
    solver, terms = secim.ReductSolver.named(name), Terms(clauses.masks.shape[1], megabytes=64)
    if name == "bitset":
        batches = solver.solve(clauses, secim.Query())
    else:
        batches = solver.solve_in(terms, clauses)
    n_reducts, deadline = 0, time.process_time() + PATIENCE
    try:
        for batch in batches:
            n_reducts += len(batch)
            if time.process_time() > deadline:
                return None, terms.peak
    except secim.InputError:
        return None, terms.peak
    return n_reducts, terms.peak


def most_nodes(clauses):
    """The most partial sets that `bitset` holds at once: its path, and its sweep's stack."""
    search, most = MMCS(clauses, secim.Query()), 1
    while not search.is_over:
        search.advance(budget=1)
        most = max(most, search.at["depth"] + 1 + search.at["waiting"])
    return int(most)


def measure(known):
    frame = pl.read_csv(public_data() / known["file"], infer_schema_length=None)
    table = Discernibility(frame, frame.columns[-1])
    sets = (map(table.columns.index, clause) for clause in table.clauses())
    clauses = secim.Clauses.of(sets, len(table.columns))
    names = ["expand", "partition", "bitset"]
    results = race(*(partial(count, name, clauses) for name in names), rounds=3)
    peaks, times = [], []
    for seconds, (n_reducts, peak) in results:
        assert n_reducts in (None, int(known["reducts"]))
        peaks.append(peak if n_reducts else f"over {peak:,}")
        times.append(1000 * seconds if n_reducts else "stopped")
    name = known["file"].removeprefix("uci/").removesuffix(".csv")
    sizes = int(known["clauses_in_thesis"]), len(clauses), int(known["reducts"])
    return name, *sizes, *peaks[:2], most_nodes(clauses), *times


if __name__ == "__main__":
    with (public_data() / "expected.csv").open() as file:
        tables = [row for row in csv.DictReader(file) if row["clauses_in_thesis"]]
    header = ["Table", "Its clauses", "Ours", "Reducts", "Terms: expand", "partition", "bitset"]
    print_table([*header, "ms: expand", "partition", "bitset"], map(measure, tables))
