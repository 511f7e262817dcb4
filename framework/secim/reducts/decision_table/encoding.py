"""From a frame to small integers that are equal where the cells are."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from secim.arrays import BoolArray
from secim.data.column import Column
from secim.data.discretise import discretise
from secim.data.frames import as_frame, as_series, kind_of, named_column, with_typed_text
from secim.data.kinds import Kind
from secim.data.table import require_finite
from secim.data.target import rows_with_target
from secim.errors import InputError, join_names, require_columns
from secim.io.cells.grid import columns_of, with_replaced
from secim.notes import note
from secim.reducts.decision_table.partition import Codes, numbered
from secim.reducts.decision_table.table import MISSING, DecisionTable

if TYPE_CHECKING:
    from secim.reducts.options import EncodingOptions

_WORDS = {
    pl.Boolean,
    pl.Int8,
    pl.Int16,
    pl.Int32,
    pl.Int64,
    pl.UInt8,
    pl.UInt16,
    pl.UInt32,
    pl.UInt64,
}
_CELLS_PER_BATCH = 2**18
_FEW_ROWS = 2000
"""Below this, each query of Polars costs more than a Python loop over the column."""
_NEARLY_UNIQUE = 0.8
_MIN_ROWS_JUDGED = 30


def decision_table(X: Any, y: Any, rules: EncodingOptions) -> DecisionTable:
    """Code a table. `y` is the target's values, or its name in `X`, or None for keys."""
    frame, target = _split(_typed(as_frame(X), rules), y, rules)
    name = None if target is None else target.name
    require_columns("categorical", [c for c in rules.categorical if c != name], frame.columns)
    rows, classes = np.arange(frame.height if target is None else len(target)), None
    if target is not None:
        if not (present := rows_with_target(Column.of(target, target.name))).all():
            frame = frame.filter(present) if frame.width else frame
            target, rows = target.filter(present), rows[present]
        classes = _exact_codes(_known_cells(target)[0])
    elif rules.discretise == "mdl":
        raise InputError("discretise: 'mdl' needs a target. Allowed here: exact, quantile, width")
    elif rules.preserve != "pairs":
        raise InputError(f"preserve: {rules.preserve!r} needs a target. Keys preserve pairs")
    codes = np.empty((frame.width, len(rows)), np.int32)
    columns, step = frame.get_columns(), 1 + _CELLS_PER_BATCH // len(rows)
    for batch in (slice(start, start + step) for start in range(0, len(columns), step)):
        codes[batch] = _codes(columns[batch], len(rows), classes, rules)
    if target is not None and classes is not None:
        _note_unique_values(frame.columns, codes, target.name, classes)
    return DecisionTable.of(tuple(frame.columns), codes, classes, rules.preserve, name, rows)


def _typed(frame: pl.DataFrame, rules: EncodingOptions) -> pl.DataFrame:
    texts = {each.name: each for each in columns_of(frame, pl.String)}
    return with_replaced(frame, with_typed_text(texts, rules.categorical))


def _split(
    frame: pl.DataFrame, y: Any, rules: EncodingOptions
) -> tuple[pl.DataFrame, pl.Series | None]:
    if not frame.height:
        raise InputError("the table has no rows")
    if y is None:
        return frame, None
    if isinstance(y, str):
        require_columns("target", [y], frame.columns)
        return pl.DataFrame([column for column in frame if column.name != y]), frame[y]
    name, cells = named_column(y, "y")
    target = _typed(as_series(cells, name).to_frame(), rules).to_series()
    if len(target) != frame.height:
        raise InputError(f"X has {frame.height:,} rows, but y has {len(target):,}")
    return frame, target


def _codes(
    columns: list[pl.Series], n_rows: int, classes: Codes | None, rules: EncodingOptions
) -> Codes:
    """The codes of a few columns, one in each row. Those without gaps are cut in one call."""
    codes = np.full((len(columns), n_rows), MISSING, np.int32)
    whole: dict[int, NDArray[Any]] = {}
    for place, column in enumerate(columns):
        is_ordered = kind_of(column.name, column.dtype) in (Kind.NUMERIC, Kind.ORDINAL, Kind.DATE)
        if rules.discretise == "exact" or not is_ordered or column.name in rules.categorical:
            values, rows = _known_cells(column)
            codes[place, rows] = _exact_codes(values)
            continue
        values, rows = _known_cells(
            column.cast(pl.Float64) if column.dtype.is_decimal() else column
        )
        if np.isinf(values).any():
            require_finite(column.to_numpy(), column.name)
        if len(values) == n_rows:
            whole[place] = values
        elif len(values):
            codes[place, rows] = _cut([values], None if classes is None else classes[rows], rules)
    if whole:
        codes[list(whole)] = _cut(list(whole.values()), classes, rules)
    if rules.missing == "value":
        codes += codes.min(axis=1, keepdims=True) == MISSING
    return codes


def _cut(columns: list[NDArray[Any]], classes: Codes | None, rules: EncodingOptions) -> Codes:
    assert rules.discretise != "exact"
    return discretise(np.array(columns, np.float64).T, classes, rules.discretise, rules.bins).T


def _known_cells(column: pl.Series) -> tuple[NDArray[Any], BoolArray | slice]:
    """The cells that are not missing, as numbers that are equal where they are; and their rows."""
    if column.dtype.is_float():
        values = column.to_numpy()
        return values[rows := ~np.isnan(values)], rows
    if column.null_count():
        return _numbers(column.drop_nulls()), column.is_not_null().to_numpy()
    return _numbers(column), slice(None)


def _numbers(column: pl.Series) -> NDArray[Any]:
    dtype = type(column.dtype)
    if dtype is pl.String and len(column) < _FEW_ROWS:
        code_of: dict[str, int] = {}
        return np.array([code_of.setdefault(text, len(code_of)) for text in column.to_list()])
    if dtype is pl.String:
        column = column.cast(pl.Categorical)
    if dtype not in _WORDS:
        column = column.to_physical()
    return (column if type(column.dtype) in _WORDS else column.rank("dense")).to_numpy()


def _exact_codes(values: NDArray[Any]) -> Codes:
    # Adding zero turns -0.0 into 0.0, after which equal numbers have equal bits.
    is_float = values.dtype.kind == "f"
    return numbered(np.add(values, 0.0, dtype=np.float64).view(np.uint64) if is_float else values)


def _note_unique_values(columns: list[str], codes: Codes, target: str, classes: Codes) -> None:
    if len(classes) < _MIN_ROWS_JUDGED:
        return
    most = _NEARLY_UNIQUE * len(classes)
    if unique := [repr(columns[each]) for each in np.flatnonzero(codes.max(axis=1) >= most)]:
        note(
            f"nearly every row has a value of its own in {join_names(unique, 5)}, which makes "
            "short reducts trivial. Ignore ids, and cut numbers into intervals with the discretise "
            "option"
        )
    if classes.max() >= most:
        note(f"nearly every row has a value of its own in the target {target!r}; each is a class")
