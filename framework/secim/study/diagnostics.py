"""Notes, before any fit, on what silently spoils a study."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import polars as pl

from secim.api.splitter import Split
from secim.data.column import Column
from secim.data.diagnostics.identifiers import groupings, id_like
from secim.data.diagnostics.target_leaks import target_leaks, terms_of_target
from secim.data.table import Features
from secim.errors import join_names
from secim.fitting.study import Study
from secim.notes import note
from secim.text import column_names, counted

_RARE_ROWS, _RARE_SHARE = 10, 0.01
_RARE_RATIO = 3
"""A class is rare only beside one that is this many times as large."""
_NAMES_SHOWN = 8
_EXTREME = 1e20


@dataclass(frozen=True)
class Suspects:
    """The columns that may make a score too high."""

    ids: list[str]
    target_leaks: list[str]
    terms: list[str]
    """Columns of which the target is a weighted sum, or a product."""
    group: str | None
    """A column that plainly names groups of rows, which the splits do not keep together."""


def diagnose(study: Study, splits: list[Split], ignored: list[pl.Series]) -> Suspects:
    """Note each sign of a leak, and missing cells, extreme cells and very rare classes."""
    table = study.table
    if ids := id_like(table.features):
        note(
            f"{column_names(ids)}: a different value in nearly every row, like an id. "
            "See data.ignore"
        )
    if leaks := target_leaks(table):
        note(
            f"{column_names(leaks)}: alone enough to give the target away, "
            "so it may leak the target"
        )
    if terms := [] if leaks else terms_of_target(table):
        note(
            f"{column_names(terms)}: the target is their weighted sum or product, "
            "so they may leak the target"
        )
    if group := _parted_group(study, splits[0], ignored):
        note(f"rows that share {group!r} seem to belong together, but are split. See data.group")
    _note_missing_cells(table.features)
    _note_copies(study)
    _note_extreme_cells(table.features)
    _note_rare_classes(study)
    return Suspects(ids, leaks, terms, group)


def _parted_group(study: Study, split: Split, ignored: list[pl.Series]) -> str | None:
    if study.rows.times is not None:
        return None
    table = study.table
    found = groupings(table.features, table.features)
    for cells in ignored:
        if cells.dtype.is_integer() or cells.dtype in (pl.String, pl.Categorical):
            column = Column.of(cells, cells.name)
            values = column.values[table.kept, np.newaxis].astype(np.float64)
            found += groupings(Features(values, (column.name,), (column.kind,)), table.features)
    for each in found:
        if each.is_certain and np.isin(each.values[split.test], each.values[split.train]).any():
            return each.column
    return None


def _note_missing_cells(features: Features) -> None:
    positions = np.flatnonzero(features.has_missing)
    counts = np.isnan(features.values[:, positions]).sum(axis=0)
    if not counts.any():
        return
    note(
        f"{counts.sum():,} of {features.values.size:,} cells are missing, in "
        f"{counted(int((counts > 0).sum()), 'column')}. Being missing is "
        "information: among text it is a level, and a number gets the training rows' median and "
        "an indicator"
    )
    if empty := [features.columns[each] for each in positions[counts == len(features.values)]]:
        note(f"{column_names(empty)}: empty in every row, and so of no use")


def _note_copies(study: Study) -> None:
    if (originals := study.rows.copies) is None:
        return
    copies = np.count_nonzero(originals != np.arange(len(originals)))
    note(
        f"{copies:,} of {len(originals):,} rows {'repeats' if copies == 1 else 'repeat'} an "
        "earlier row in the candidate columns, ids aside. Each such copy stays on its original's "
        "side of a split, or is left out of that split"
    )


def _note_extreme_cells(features: Features) -> None:
    values = features.values
    sizes = np.fmax(np.fmax.reduce(values, axis=0), -np.fmin.reduce(values, axis=0))
    extreme = [
        features.columns[position]
        for position in np.flatnonzero(sizes > _EXTREME)
        if sizes[position] / _EXTREME
        > np.nanquantile(np.abs(values[:, position]), 0.5, method="lower")
    ]
    if extreme:
        note(
            f"{column_names(extreme)}: a cell is over {_EXTREME:g} times the usual size. "
            "If it stands for a missing value, add it to data.na_values"
        )


def _note_rare_classes(study: Study) -> None:
    table = study.table
    sizes = np.bincount(table.y).tolist() if table.classes else []
    rare = [
        f"{label!r} ({size:,} of {len(table):,} rows)"
        for label, size in zip(table.classes, sizes, strict=True)
        if size < max(_RARE_ROWS, _RARE_SHARE * len(table)) and size * _RARE_RATIO <= max(sizes)
    ]
    if rare:
        blind = ", and accuracy hardly sees it" if study.metric.name == "accuracy" else ""
        note(
            f"very rare class {join_names(rare, _NAMES_SHOWN)}: its scores rest on few rows{blind}"
        )
