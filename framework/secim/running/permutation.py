"""The same plan with its target shuffled, so that no column can predict it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from secim.arrays import IntArray
from secim.errors import InputError
from secim.running.plan import Plan
from secim.spec.splits import ByColumn
from secim.table.table import Table


def permuted(plan: Plan, shuffle: int) -> Plan:
    """Shuffle the target and split again. Raises `InputError` if the result cannot be scored."""
    rng = np.random.default_rng([plan.spec.seed, shuffle, 1])
    table = plan.study.table
    study = replace(plan.study, table=replace(table, y=table.y[_donors(table, rng)]))
    if not isinstance(plan.spec.split, ByColumn):
        return replace(plan, study=study, splits=plan.spec.split.splits(study, plan.spec.seed))
    for part in (plan.splits[0].validation, plan.splits[0].test):
        if len(part) and not study.metric.is_defined(study.y[part], study.n_classes):
            raise InputError(f"{study.metric.name} is undefined on the shuffled rows")
    return replace(plan, study=study)


def _donors(table: Table, rng: np.random.Generator) -> IntArray:
    """For each row, the row whose target it gets.

    A group's targets stay together. They go to any other group if each group has a single target,
    and otherwise, in a new order, to a group of the same size.
    """
    if table.groups is None:
        return rng.permutation(len(table))
    if (first_rows := table.one_row_of_each_uniform_group()) is not None:
        return rng.permutation(first_rows)[table.groups]
    sizes, donors = np.bincount(table.groups), np.empty(len(table), dtype=np.int64)
    row_sizes, group_lots = sizes[table.groups], rng.permutation(len(sizes))[table.groups]
    receivers = np.lexsort((table.groups, row_sizes))
    donors[receivers] = np.lexsort((rng.random(len(table)), group_lots, row_sizes))
    return donors
