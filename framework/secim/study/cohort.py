"""Reading the outside cohort, so that its columns and classes mean what the table's do."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from secim.api.reading import read_new_rows, reader_like
from secim.api.registry import Registry
from secim.data.build import assemble
from secim.data.column import Column
from secim.data.diagnostics.copies import row_hashes
from secim.data.encoder import Encoder
from secim.data.frames import as_frame, with_typed_text
from secim.data.new_rows import features_for, require_present, respelled
from secim.data.table import Table
from secim.errors import InputError, join_names
from secim.fitting.study import Study
from secim.io.files import is_same_file
from secim.notes import note
from secim.study.spec.schema import Data

_MANY_SHARED = 0.1


def read_cohort(
    data: Data, frame: Any, training: pl.DataFrame, study: Study, registry: Registry
) -> Table:
    """The rows of ``data.test``, or of `frame`. Whatever could not be scored is refused."""
    rows, features = study.rows, study.table.features
    encoder = Encoder.fit(features, rows.positions)
    spelled = [data.target] * bool(rows.n_classes)
    frame = _read(data, registry, encoder, spelled) if frame is None else as_frame(frame)
    require_present([data.target, *filter(None, [data.weight])], frame.columns)
    cohort = assemble(
        features_for(encoder, frame),
        frame[data.target],
        task="classification" if rows.n_classes else "regression",
        categorical=spelled,
        groups=frame[data.group] if data.group and data.group in frame.columns else None,
        weights=frame[data.weight] if data.weight else None,
        transform=data.transform,
    )
    if known := study.table.classes:
        classes = respelled(cohort.classes, known)
        if strangers := [each for each in classes if each not in known]:
            raise InputError(
                f"{data.target!r} holds {join_names(map(repr, strangers), 5)}, but the training "
                f"rows' classes are {join_names(map(repr, known), 10)}"
            )
        target = replace(rows.target, values=np.array(list(map(known.index, classes)))[cohort.y])
        cohort = replace(cohort, rows=replace(cohort.rows, target=target))
    if not study.metric.is_defined(cohort.y, rows.n_classes):
        lack = "a class" if known else "two different target values"
        raise InputError(f"its rows lack {lack}, so {study.metric.name} is undefined")
    _note_shared_rows(encoder, study.table, cohort)
    _note_overlap(data, training, frame)
    return cohort


def _read(data: Data, registry: Registry, encoder: Encoder, spelled: list[str]) -> pl.DataFrame:
    assert data.test is not None
    if data.path and is_same_file(data.test, data.path):
        raise InputError("this is the training table itself")
    reader = reader_like(data.reading, data.test, {}, registry)
    return read_new_rows(data.test, reader, encoder, spelled)


def _note_overlap(data: Data, training: pl.DataFrame, cohort: pl.DataFrame) -> None:
    """Another site may number its groups alike, or have started earlier, so neither is refused."""
    if data.group and data.group in cohort.columns:
        known, new = (
            set(Column.of(each[data.group], data.group, categorical=True).labels())
            for each in (training, cohort)
        )
        if shared := known & new:
            note(
                f"{len(shared):,} of the cohort's {len(new):,} values of {data.group!r} are in the "
                "training rows too. If they are the same groups, that raises its scores"
            )
    if data.time and data.time in cohort.columns:
        past, times = (
            Column.of(with_typed_text({data.time: each[data.time]})[data.time], data.time).values
            for each in (training, cohort)
        )
        if n_early := np.count_nonzero(times < np.nanmax(past)):
            note(
                f"{n_early:,} of the cohort's {len(times):,} rows come before the last training "
                "row, so its score is not that of a forecast"
            )


def _note_shared_rows(encoder: Encoder, table: Table, cohort: Table) -> None:
    known, new = (
        row_hashes(
            encoder.transform(each.features, each.rows.positions)[0], np.arange(len(encoder.names))
        )
        for each in (table, cohort)
    )
    # A new row equals a training row about as often as a training row equals another.
    by_chance = 1 - np.count_nonzero(np.unique(known, return_counts=True)[1] == 1) / len(known)
    if (shared := np.isin(new, known)).mean() > by_chance + _MANY_SHARED:
        note(
            f"{shared.sum():,} of the cohort's {len(new):,} rows are training rows too, "
            "which raises its scores"
        )
