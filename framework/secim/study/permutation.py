"""The same plan with its target shuffled, so that no column can predict it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from secim.api.splitting import is_uniform, units_of
from secim.arrays import IntArray
from secim.errors import InputError
from secim.study.plan import Plan
from secim.study.spec.splits import ByColumn
from secim.study.study import Study


def permuted(plan: Plan, shuffle: int) -> Plan:
    """Shuffle the target and split again. Raises `InputError` if the result cannot be scored."""
    rng = np.random.default_rng([plan.spec.seed, shuffle, 1])
    table = plan.study.table
    study = replace(plan.study, table=replace(table, y=table.y[_permutation(plan.study, rng)]))
    if not isinstance(plan.spec.split, ByColumn):
        return replace(plan, study=study, splits=plan.spec.split.splits(study, plan.spec.seed))
    for part in (plan.splits[0].validation, plan.splits[0].test):
        if len(part) and not study.metric.is_defined(study.y[part], study.n_classes):
            raise InputError(f"{study.metric.name} is undefined on the shuffled rows")
    return replace(plan, study=study)


def _permutation(study: Study, rng: np.random.Generator) -> IntArray:
    """For each row, the row whose target it gets.

    The targets of a group, or of a set of copies, stay together. They go to any other such unit if
    each has a single target, and otherwise, in a new order, to a unit of the same size.
    """
    units = units_of(study)
    if is_uniform(units, study.y):
        return rng.permutation(np.unique(units, return_index=True)[1])[units]
    sizes, donors = np.bincount(units), np.empty(len(units), dtype=np.int64)
    row_sizes, lots = sizes[units], rng.permutation(len(sizes))[units]
    receivers = np.lexsort((units, row_sizes))
    donors[receivers] = np.lexsort((rng.random(len(units)), lots, row_sizes))
    return donors
