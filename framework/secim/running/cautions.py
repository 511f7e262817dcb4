"""Notes, before any fit, on what silently spoils a study. They change nothing in it."""

from __future__ import annotations

import re

import numpy as np

from secim.arrays import BoolArray, FloatArray, IntArray
from secim.errors import listed
from secim.experiment.splitting import Split
from secim.experiment.study import Study
from secim.notes import note
from secim.table.kinds import Kind
from secim.table.preparation import take
from secim.table.table import Features, Table

_ROWS_SAMPLED = 2000
_FEWEST_ROWS = 20
_RARE_ROWS, _RARE_SHARE = 10, 0.01
_NAMES_SHOWN = 8
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|no|nr|key|index|number)$|^id[\W_])|[a-z]I[dD]$")


def caution(study: Study, splits: list[Split]) -> None:
    """Note id-like and telltale columns, duplicates across a split, and very rare classes."""
    table = study.table
    if ids := id_like(table.features):
        note(f"{_names(ids)}: a different value in nearly every row, like an id. See data.ignore")
    if telltales := _telltales(table):
        note(
            f"{_names(telltales)}: alone enough to give the target away, so it may leak the target"
        )
    if twins := _rows_with_twins_in_training(table, splits):
        note(
            f"{twins:,} test rows have an exact duplicate among the training rows. If these are "
            "repeated records, the scores are too high: remove them, or set data.group"
        )
    sizes = np.bincount(table.y).tolist() if table.classes else []
    rare = [
        f"{label!r} ({size:,} of {len(table):,} rows)"
        for label, size in zip(table.classes, sizes, strict=True)
        if size < max(_RARE_ROWS, _RARE_SHARE * len(table))
    ]
    if rare:
        blind = ", and accuracy hardly sees it" if study.metric.name == "accuracy" else ""
        note(f"very rare class {listed(rare, _NAMES_SHOWN)}: its scores rest on few rows{blind}")


def id_like(features: Features) -> list[str]:
    """Columns that look like ids: nearly all different, and text, a counter or named like one."""
    sample = take(features.values, _sample(len(features.values)))
    if len(sample) < _FEWEST_ROWS:
        return []
    whole = np.flatnonzero(~(sample % 1 > 0).any(axis=0))
    steps = np.diff(np.sort(sample[:, whole], axis=0), axis=0)
    return [
        features.columns[position]
        for position in whole[(steps > 0).mean(axis=0) >= 0.95]
        if _is_id(features, position)
    ]


def _is_id(features: Features, position: int) -> bool:
    kind, values = features.kinds[position], features.values[:, position]
    values = values[~np.isnan(values)]
    if kind is not Kind.NUMERIC:
        return kind is Kind.CATEGORICAL
    is_counter = (np.diff(values) > 0).all() or np.ptp(values) < 2 * len(values)
    return bool(is_counter or _ID_NAME.search(features.columns[position]))


def _telltales(table: Table) -> list[str]:
    """Columns in whose order neighbouring rows almost always share their target."""
    rows = np.random.default_rng(0).permutation(_sample(len(table)))
    y, sample = table.y[rows], take(table.features.values, rows)
    orders = np.argsort(sample, axis=0)
    if table.classes:
        by_chance = len(y) * (1 - ((np.bincount(y) / len(y)) ** 2).sum())
        changes = np.count_nonzero(np.diff(y[orders], axis=0), axis=0) - (len(np.unique(y)) - 1)
        telling = (changes <= 0.02 * by_chance) & (by_chance >= _FEWEST_ROWS / 2)
    else:
        jumps = np.abs(np.diff(y[orders], axis=0)).sum(axis=0) - np.ptp(y)
        telling = (jumps <= 0.05 * np.abs(np.diff(y)).sum()) & (len(y) >= _FEWEST_ROWS)
    for position, kind in enumerate(table.features.kinds):
        if kind is Kind.CATEGORICAL:
            telling[position] = _levels_tell(sample[:, position], y, table)
    telling |= _copies(sample, y, table)
    return [table.features.columns[position] for position in np.flatnonzero(telling)]


def _copies(sample: FloatArray, y: FloatArray, table: Table) -> BoolArray:
    """Columns that are the target under other labels, which needs no test against chance."""
    _, first_rows, codes = np.unique(y, return_index=True, return_inverse=True)
    labels = sample[first_rows] if table.classes else y[first_rows, np.newaxis]
    distinct = (np.diff(np.sort(labels, axis=0), axis=0) > 0).all(axis=0) & (len(labels) > 1)
    return np.asarray(distinct & (sample == labels[codes]).all(axis=0))


def _levels_tell(codes: FloatArray, y: FloatArray, table: Table) -> bool:
    """Whether rows of the same level almost always share their target. Levels have no order."""
    order = np.argsort(codes, kind="stable")
    same_level = np.diff(np.nan_to_num(codes[order], nan=-1)) == 0
    within, by_chance = np.abs(np.diff(y[order]))[same_level], np.abs(np.diff(y))
    if table.classes:
        within, by_chance = within > 0, by_chance > 0
    enough = same_level.sum() >= max(_FEWEST_ROWS, len(y) // 2)
    return bool(enough and within.mean() < 0.02 * by_chance.mean())


def _rows_with_twins_in_training(table: Table, splits: list[Split]) -> int:
    digests = np.zeros(len(table), dtype=np.uint64)
    for column in [*table.features.values.T, table.y]:
        digests = (digests ^ column.view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        digests ^= digests >> np.uint64(32)
    distinct, kinds = np.unique(digests, return_inverse=True)
    twinned: BoolArray = np.zeros(len(table), dtype=np.bool_)
    for split in splits if len(distinct) < len(table) else []:
        twinned[split.test] |= np.isin(kinds[split.test], kinds[split.train])
    return int(twinned.sum())


def _sample(n_rows: int) -> IntArray:
    return np.sort(np.random.default_rng(0).permutation(n_rows)[:_ROWS_SAMPLED])


def _names(columns: list[str]) -> str:
    return f"{'columns' if columns[1:] else 'column'} {listed(map(repr, columns), _NAMES_SHOWN)}"
