"""Encoding rows that come after the training rows, so that each column means what it did there."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any
from unicodedata import normalize

import numpy as np
import polars as pl

from secim.data.build import features_of
from secim.data.column import code_slots
from secim.data.encoder import Encoder
from secim.data.frames import as_series, named_columns
from secim.data.kinds import Kind
from secim.data.table import Features
from secim.errors import InputError, join_names, unknown_name_message
from secim.io.cells.patterns import is_value
from secim.notes import note
from secim.text import comparable

_MANY_UNSEEN = 0.1


def features_for(encoder: Encoder, table: Any) -> Features:
    """The encoder's columns, taken by name from a frame, a dict or a matrix."""
    columns = named_columns(table)
    require_present(encoder.names, columns)
    if not encoder.names:
        return Features(np.empty((len(next(iter(columns.values()), ())), 0)), (), ())
    columns = {name: _without(encoder.na_values, columns[name], name) for name in encoder.names}
    features = features_of(columns, encoder.levels)
    labels = {}
    for place, (name, kind) in enumerate(zip(encoder.names, encoder.kinds, strict=True)):
        cells = features.values[:, place]
        if name in encoder.levels:
            labels[name] = respelled(features.labels[name], encoder.levels[name])
            for old, new in zip(features.labels[name], labels[name], strict=True):
                if comparable(old) != comparable(new):
                    note(f"column {name!r}: {old!r} is taken for the level {new!r}")
                    break
            _note_unseen(name, cells, labels[name], encoder.levels[name])
            continue
        found = features.kinds[place]
        if found is not kind and not {found, kind} <= {Kind.NUMERIC, Kind.BOOLEAN}:
            _refuse_unless_empty(name, cells, kind, found, features.labels.get(name, ()))
        if shift := features.origins.get(name, 0) - encoder.origins.get(name, 0):
            cells += shift
    return replace(features, labels=labels)


def _without(na_values: Sequence[str], cells: Any, name: str) -> Any:
    """A column with nothing in place of these texts, or of the numbers that they spell."""
    if not na_values:
        return cells
    column = as_series(cells, name)
    if column.dtype.is_numeric():
        numbers = [each for each in map(comparable, na_values) if isinstance(each, float)]
        is_marker = column.cast(pl.Float64).is_in(numbers)
    else:
        is_marker = column.cast(pl.String).is_in(na_values)
    return pl.select(pl.when(~is_marker).then(column)).to_series() if is_marker.any() else cells


def require_present(names: Sequence[str], columns: Iterable[str]) -> None:
    """Raise `InputError` unless a table with these `columns` has all of the `names`."""
    known = dict.fromkeys(columns)
    if absent := [name for name in names if name not in known]:
        raise InputError(
            f"the table lacks {len(absent):,} of the {len(names):,} columns that are needed: "
            f"{join_names(map(repr, absent))}\n{unknown_name_message('column', absent[0], known)}"
        )


def respelled(labels: Sequence[str], levels: Sequence[str | None]) -> list[str]:
    """Each label; or if it is no level, the one that is the same number, boolean or word.

    >>> respelled(["7", "true", "Car.", "new"], ["007", "TRUE", "car", None])
    ['007', 'TRUE', 'car', 'new']
    """
    known = dict.fromkeys(level for level in levels if level is not None)
    if known.keys() >= set(labels):
        return list(labels)
    values = list(map(_meaning, known))
    counts = Counter(values)
    level_of = {
        value: level for value, level in zip(values, known, strict=True) if counts[value] == 1
    }
    return [label if label in known else level_of.get(_meaning(label), label) for label in labels]


def _meaning(label: str) -> float | str:
    return comparable(normalize("NFKC", label).casefold().rstrip(". "))


def _note_unseen(name: str, codes: Any, labels: list[str], levels: Sequence[str | None]) -> None:
    known = set(levels)
    if unseen := [code for code, label in enumerate(labels) if label not in known]:
        n_rows = np.count_nonzero(np.isin(code_slots(codes), unseen))
        if n_rows >= _MANY_UNSEEN * len(codes):
            note(
                f"column {name!r}: {n_rows:,} of {len(codes):,} rows have a level that the "
                f"training rows lack, such as {labels[unseen[0]]!r}"
            )


def _refuse_unless_empty(
    name: str, cells: Any, kind: Kind, found: Kind, labels: Sequence[str]
) -> None:
    if np.isnan(cells).all():
        return
    words = [label for label in labels if not is_value(label)] or labels
    what = f"holds {words[0]!r}" if words else f"is {found}"
    raise InputError(
        f"column {name!r} was {kind} in the training rows, but here it {what}. Correct that, or "
        "leave a missing cell empty"
    )
