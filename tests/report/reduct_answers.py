"""Answers with any counts, for the page of reducts."""

import numpy as np

import secim


def answer_of(target, columns, core, by_size, by_column, complete):
    sizes = [by_size.get(size, 0) for size in range(len(columns) + 1)]
    holding = [by_column.get(name, 0) for name in columns]
    return secim.Reducts(
        columns=columns,
        target=target,
        core=core,
        stopped=None if complete else "timeout",
        tally=secim.Tally(np.array(sizes, object), np.array(holding, object)),
        **dict.fromkeys(["clauses", "conflicts", "route", "seconds", "listing"]),
    )
