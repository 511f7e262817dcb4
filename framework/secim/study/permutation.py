"""The same plan with its target shuffled, so that no column can predict it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from secim.arrays import IntArray
from secim.data.metadata import Rows
from secim.study.plan import Plan


def permuted(plan: Plan, shuffle: int) -> Plan:
    """Shuffle the target and split again. Raises `InputError` if the result cannot be scored."""
    rng = np.random.default_rng([plan.spec.seed, shuffle, 1])
    rows, spec = plan.study.rows, plan.spec
    study = plan.study.with_rows(target=rows.target.take(_permutation(rows, rng)))
    splits = spec.split.checked_splits(study.rows, study.metric, spec.seed)
    return replace(plan, study=study, splits=splits)


def _permutation(rows: Rows, rng: np.random.Generator) -> IntArray:
    """For each row, the row whose target it gets.

    The targets of a group, or of a set of copies, stay together. They go to any other such unit if
    each has a single target, and otherwise, in a new order, to a unit of the same size.
    """
    units = rows.units
    if (firsts := rows.one_of_each_unit()) is not None:
        return rng.permutation(firsts)[units]
    sizes, sources = np.bincount(units), np.empty(len(units), dtype=np.int64)
    row_sizes, unit_order = sizes[units], rng.permutation(len(sizes))[units]
    places = np.lexsort((units, row_sizes))
    sources[places] = np.lexsort((rng.random(len(units)), unit_order, row_sizes))
    return sources
