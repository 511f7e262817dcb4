"""From a table to symbols: small integers that are equal where the cells count as equal."""

from __future__ import annotations

from functools import partial
from itertools import compress, islice
from typing import TYPE_CHECKING, Any

import numpy as np

from secim.arrays import Codes, FloatArray
from secim.data.column import Column
from secim.data.discretise import discretise
from secim.data.frames import as_series, named_column, named_columns, with_typed_text
from secim.data.kinds import Kind
from secim.data.table import require_finite
from secim.data.target import rows_with_target
from secim.errors import InputError, join_names, require_columns
from secim.kernels.grouping import numbered
from secim.notes import note
from secim.reducts.decision_table.cells import Cells
from secim.reducts.decision_table.partition import RowGroups, blocks_of
from secim.reducts.decision_table.relations import ordered_classes, relation_of
from secim.reducts.decision_table.table import MISSING, DecisionTable

if TYPE_CHECKING:
    from secim.reducts.options import EncodingOptions

_CELLS_PER_BATCH = 2**18
_NEARLY_UNIQUE = 0.8
_MIN_ROWS_JUDGED = 30


def decision_table(X: Any, y: Any, rules: EncodingOptions) -> DecisionTable:
    """Code a table. `y` is the target's values, or its name in `X`, or None for keys."""
    cells = with_typed_text(named_columns(X), rules.categorical)
    rows = np.arange(len(next(iter(cells.values()), ())))
    if not len(rows):
        raise InputError("the table has no rows")
    target = None if y is None else _target(cells, y, rules, len(rows))
    if target is None:
        _require_no_need_of_target(rules)
    elif not (present := rows_with_target(target)).all():
        cells = {key: as_series(each, key).filter(present) for key, each in cells.items()}
        rows = rows[present]
    name, given = target and target.name, Cells(cells, rows, target, rules)
    require_columns("categorical", [each for each in rules.categorical if each != name], cells)
    classes = np.arange(len(rows), dtype=np.int32)
    if target is not None:
        classes = ordered_classes(given) if rules.dominance else numbered(target.values[rows])
    codes, columns = np.empty((len(cells), len(rows)), np.int32), map(given.column, cells)
    # Cuts from discernibility depend on all the columns. Others are made for a few at a time.
    step = 1 + (
        len(cells) if rules.discretise == "discernibility" else _CELLS_PER_BATCH // len(rows)
    )
    for start in range(0, len(cells), step):
        _encode(list(islice(columns, step)), classes, rules, codes[start : start + step])
    table = DecisionTable(tuple(cells), codes, classes, rows, given, relation_of(given))
    if target is None:
        return table
    _note_unique_values(table)
    return table.take(RowGroups.of(classes).rows)


def _require_no_need_of_target(rules: EncodingOptions) -> None:
    if rules.dominance:
        raise InputError("dominance: it needs a target, whose classes are in order")
    if rules.discretise == "mdl":
        raise InputError(
            "discretise: 'mdl' needs a target. Allowed here: exact, quantile, width, discernibility"
        )
    if rules.preserve != "pairs":
        raise InputError(f"preserve: {rules.preserve!r} needs a target. Keys preserve pairs")


def _target(cells: dict[str, Any], y: Any, rules: EncodingOptions, n_rows: int) -> Column:
    """The target as classes. If it is one of `cells`, it is taken out of them."""
    if isinstance(y, str):
        require_columns("target", [y], cells)
        return Column.of(cells.pop(y), y, categorical=True)
    name, target = with_typed_text(dict([named_column(y, "y")]), rules.categorical).popitem()
    if len(target) != n_rows:
        raise InputError(f"X has {n_rows:,} rows, but y has {len(target):,}")
    return Column.of(target, name, categorical=True)


def _encode(columns: list[Column], classes: Codes, rules: EncodingOptions, codes: Codes) -> None:
    """Fill in the symbols of some columns."""
    numbers = {}
    for place, column in enumerate(columns):
        values = column.values
        if column.kind in (Kind.CATEGORICAL, Kind.BOOLEAN):
            codes[place] = values if values.dtype.kind == "i" else np.fmax(values, MISSING)
        else:
            numbers[place] = values
    if numbers:
        cells = np.array(list(numbers.values()), np.float64)
        for place in compress(numbers, np.ravel(np.isinf(cells).any(axis=1))):
            require_finite(numbers[place], columns[place].name)
        codes[list(numbers)] = _cut(cells, np.delete(codes, list(numbers), 0), classes, rules)
    if rules.missing == "value":
        codes += codes.min(axis=1, keepdims=True) == MISSING


def _cut(numbers: FloatArray, levels: Codes, classes: Codes, rules: EncodingOptions) -> Codes:
    """The interval of each number, or `MISSING`. `levels` are the columns that are not cut."""
    assert rules.discretise != "exact"
    cut = partial(discretise, method=rules.discretise, bins=rules.bins)
    is_missing = np.isnan(numbers)
    has_gaps = is_missing.any(axis=1)
    if rules.discretise == "discernibility":
        # Rows that a level or a gap tells apart need no cut.
        blocks = blocks_of([*levels, *is_missing[has_gaps]], len(classes))
        X = np.vstack([blocks, np.nan_to_num(numbers)]).T
        codes = cut(X, classes, categorical=np.arange(X.shape[1]) == 0).T[1:]
        return np.where(is_missing, np.int32(MISSING), codes)
    codes = np.full(numbers.shape, MISSING, np.int32)
    codes[~has_gaps] = cut(numbers[~has_gaps].T, classes).T
    for place in np.flatnonzero(has_gaps):
        present = ~is_missing[place]
        codes[place, present] = cut(numbers[place, present, np.newaxis], classes[present])[:, 0]
    return codes


def _note_unique_values(table: DecisionTable) -> None:
    if len(table) < _MIN_ROWS_JUDGED:
        return
    most = _NEARLY_UNIQUE * len(table)
    is_unique = table.codes.max(axis=1) >= most
    if table.relation:
        is_unique &= np.isnan(table.relation.highest)
    if unique := list(map(repr, compress(table.columns, is_unique))):
        note(
            f"nearly every row has a value of its own in {join_names(unique, 5)}, which makes "
            "short reducts trivial. Ignore ids, and cut numbers into intervals with the discretise "
            "option"
        )
    if table.classes.max() >= most:
        note(
            f"nearly every row has a value of its own in the target {table.target!r}; each is a "
            "class"
        )
