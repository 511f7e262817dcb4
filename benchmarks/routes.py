"""Both routes from rows to reducts on the public tables, and how near secim's own pick comes.

python -m benchmarks.routes [TABLE ...]
"""

import csv
import logging
import math
import sys
from functools import partial

import polars as pl

import secim
from benchmarks.harness import print_table, public_data, race

ROUTES = ("auto", "pairs", "sampled")
MAX_STEPS = 60
"""Forced on millions of reducts, the sampled route is stopped here, and shows as `inf`."""


def measure(known):
    frame = pl.read_csv(public_data() / known["file"], infer_schema_length=None)
    count = partial(secim.find_reducts, frame, frame.columns[-1], count=True, jobs=1)
    count()
    contenders = {route: partial(count, route=route) for route in ROUTES}
    contenders["sampled"] = partial(count, route="sampled", effort=MAX_STEPS)
    results = race(*contenders.values(), rounds=9, patience=0.3)
    for _, found in results:
        expected = int(known["clauses"]), int(known["reducts"])
        assert not found.complete or (found.clauses, found.count) == expected
    auto, pairs, sampled = (1000 * took if found.complete else math.inf for took, found in results)
    name = known["file"].removeprefix("uci/").removesuffix(".csv")
    return name, frame.height, pairs, sampled, auto, results[0][1].route, auto / min(pairs, sampled)


def main(names):
    logging.getLogger("secim").setLevel(logging.ERROR)
    with (public_data() / "expected.csv").open() as file:
        tables = [row for row in csv.DictReader(file) if row["rows"]]
    tables = [row for row in tables if not names or any(name in row["file"] for name in names)]
    header = ["Table", "Rows", "All pairs, ms", "Sampled, ms", "Auto, ms", "Pick", "Auto / faster"]
    print_table(header, map(measure, tables))


if __name__ == "__main__":
    main(sys.argv[1:])
