"""From a frame to small integers that are equal where the cells are."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from secim.discernibility.decision import GAP, DecisionTable
from secim.discernibility.partition import Codes, numbered
from secim.errors import InputError, listed
from secim.notes import note
from secim.table.discretise import discretise
from secim.table.frames import as_frame, as_series, kind_of, require_columns
from secim.table.kinds import Kind
from secim.table.table import as_numbers, require_finite
from secim.table.target import known

if TYPE_CHECKING:
    from secim.discernibility.options import Rules

_NEARLY_UNIQUE = 0.8
_FEWEST_ROWS_JUDGED = 30


def decision_table(X: Any, y: Any, rules: Rules) -> DecisionTable:
    """Code a table. `y` is the target's values, or its name in `X`, or None for keys."""
    frame, target = _split(as_frame(X), y)
    require_columns("categorical", rules.categorical, frame.columns)
    rows, classes = np.arange(frame.height if target is None else len(target)), None
    if target is not None:
        if not (present := known(target)).all():
            frame = frame.filter(present) if frame.width else frame
            target, rows = target.filter(present), rows[present.to_numpy()]
        classes = _exact_codes(target)
    elif rules.discretise == "mdl":
        raise InputError("discretise: 'mdl' needs a target. Allowed here: exact, quantile, width")
    elif rules.preserve != "pairs":
        raise InputError(f"preserve: {rules.preserve!r} needs a target. Keys preserve pairs")
    codes = np.empty((frame.width, len(rows)), np.int32)
    for position, column in enumerate(frame.get_columns()):
        codes[position] = _codes(column, classes, rules)
    if target is not None and classes is not None:
        _note_unique_values(frame.columns, codes, target.name, classes)
    name = None if target is None else target.name
    return DecisionTable.of(tuple(frame.columns), codes, classes, rules.preserve, name, rows)


def _split(frame: pl.DataFrame, y: Any) -> tuple[pl.DataFrame, pl.Series | None]:
    if not frame.height:
        raise InputError("the table has no rows")
    if y is None:
        return frame, None
    if isinstance(y, str):
        require_columns("target", [y], frame.columns)
        return pl.DataFrame([column for column in frame if column.name != y]), frame[y]
    target = as_series(y, str(getattr(y, "name", None) or "y"))
    if len(target) != frame.height:
        raise InputError(f"X has {frame.height:,} rows, but y has {len(target):,}")
    return frame, target


def _codes(column: pl.Series, classes: Codes | None, rules: Rules) -> Codes:
    if column.dtype.is_float():
        column = column.fill_nan(None)
    if not column.null_count():
        return _known_codes(column, classes, rules)
    codes = np.full(len(column), GAP, np.int32)
    if (present := column.is_not_null().to_numpy()).any():
        their_classes = None if classes is None else classes[present]
        codes[present] = _known_codes(column.drop_nulls(), their_classes, rules)
    return codes + 1 if rules.missing == "value" else codes


def _known_codes(column: pl.Series, classes: Codes | None, rules: Rules) -> Codes:
    kind = kind_of(column.name, column.dtype)
    has_order = kind in (Kind.NUMERIC, Kind.DATE) and column.name not in rules.categorical
    if rules.discretise == "exact" or not has_order:
        return _exact_codes(column)
    values = np.asarray(as_numbers(column, kind), dtype=np.float64)
    require_finite(values, column.name)
    return numbered(discretise(values[:, None], classes, rules.discretise, rules.bins)[:, 0])


def _exact_codes(column: pl.Series) -> Codes:
    if column.dtype == pl.String:
        column = column.cast(pl.Categorical)
    column = column.to_physical()
    if column.dtype.is_float():
        # Adding zero turns -0.0 into 0.0, after which equal numbers have equal bits.
        return numbered(np.add(column.to_numpy(), 0.0, dtype=np.float64).view(np.uint64))
    fits_a_word = column.dtype.is_integer() and "128" not in str(column.dtype)
    return numbered((column if fits_a_word else column.rank("dense")).to_numpy())


def _note_unique_values(columns: list[str], codes: Codes, target: str, classes: Codes) -> None:
    if len(classes) < _FEWEST_ROWS_JUDGED:
        return
    most = _NEARLY_UNIQUE * len(classes)
    if unique := [repr(columns[each]) for each in np.flatnonzero(codes.max(axis=1) >= most)]:
        note(
            f"nearly every row has a value of its own in {listed(unique, 5)}, which makes short "
            "reducts trivial. Ignore ids, and cut numbers into intervals with the discretise option"
        )
    if classes.max() >= most:
        note(f"nearly every row has a value of its own in the target {target!r}; each is a class")
