"""From a table to symbols: small integers that are equal where the cells count as equal."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import compress, islice
from typing import TYPE_CHECKING, Any

import numpy as np

from secim.arrays import Codes
from secim.data.column import Column
from secim.data.discretise import discretise
from secim.data.encoder import Encoder
from secim.data.frames import as_series, named_column, named_columns, with_typed_text
from secim.data.kinds import Kind
from secim.data.table import require_finite
from secim.data.target import rows_with_target
from secim.errors import InputError, join_names, require_columns
from secim.kernels.grouping import numbered
from secim.notes import note
from secim.reducts.decision_table.partition import RowGroups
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
    name = classes = None
    if y is not None:
        target = _target(cells, y, rules, len(rows))
        if not (present := rows_with_target(target)).all():
            cells = {key: as_series(each, key).filter(present) for key, each in cells.items()}
        name, rows, classes = target.name, rows[present], numbered(target.values[present])
    elif rules.discretise == "mdl":
        raise InputError("discretise: 'mdl' needs a target. Allowed here: exact, quantile, width")
    elif rules.preserve != "pairs":
        raise InputError(f"preserve: {rules.preserve!r} needs a target. Keys preserve pairs")
    require_columns("categorical", [each for each in rules.categorical if each != name], cells)
    codes, columns = np.empty((len(cells), len(rows)), np.int32), _columns(cells, rules)
    for start in range(0, len(cells), step := 1 + _CELLS_PER_BATCH // len(rows)):
        _encode(list(islice(columns, step)), classes, rules, codes[start : start + step])
    labels = np.arange(len(rows), dtype=np.int32) if classes is None else classes
    encoder_of = partial(_encoder, cells, rules)
    table = DecisionTable(tuple(cells), codes, labels, rules.preserve, name, rows, encoder_of)
    if classes is None:
        return table
    _note_unique_values(table)
    return table.take(RowGroups.of(classes).rows)


def _target(cells: dict[str, Any], y: Any, rules: EncodingOptions, n_rows: int) -> Column:
    """The target as classes. If it is one of `cells`, it is taken out of them."""
    if isinstance(y, str):
        require_columns("target", [y], cells)
        return Column.of(cells.pop(y), y, categorical=True)
    name, target = with_typed_text(dict([named_column(y, "y")]), rules.categorical).popitem()
    if len(target) != n_rows:
        raise InputError(f"X has {n_rows:,} rows, but y has {len(target):,}")
    return Column.of(target, name, categorical=True)


def _columns(cells: dict[str, Any], rules: EncodingOptions) -> Iterator[Column]:
    exact = cells if rules.discretise == "exact" else set(rules.categorical)
    return (Column.of(each, name, name in exact) for name, each in cells.items())


def _encoder(cells: dict[str, Any], rules: EncodingOptions, symbols: Iterable[Codes]) -> Encoder:
    return Encoder.of_symbols(_columns(cells, rules), symbols)


def _encode(
    columns: list[Column], classes: Codes | None, rules: EncodingOptions, codes: Codes
) -> None:
    """Fill in the symbols of a few columns. Those without missing cells are cut in one call."""

    def cut(numbers: list[Any], y: Codes | None) -> Codes:
        assert rules.discretise != "exact"
        return discretise(np.array(numbers, np.float64).T, y, rules.discretise, rules.bins).T

    whole = {}
    for place, column in enumerate(columns):
        if column.kind in (Kind.CATEGORICAL, Kind.BOOLEAN):
            values = column.values
            codes[place] = values if values.dtype.kind == "i" else np.fmax(values, MISSING)
        elif (present := np.isfinite(column.values)).all():
            whole[place] = column.values
        else:
            require_finite(column.values, column.name)
            codes[place] = MISSING
            y = None if classes is None else classes[present]
            codes[place, present] = cut([column.values[present]], y)
    if whole:
        codes[list(whole)] = cut(list(whole.values()), classes)
    if rules.missing == "value":
        codes += codes.min(axis=1, keepdims=True) == MISSING


def _note_unique_values(table: DecisionTable) -> None:
    if len(table) < _MIN_ROWS_JUDGED:
        return
    most = _NEARLY_UNIQUE * len(table)
    if unique := list(map(repr, compress(table.columns, table.codes.max(axis=1) >= most))):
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
