"""The leaks that may have earned a recommended score."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from secim.study.diagnostics import Suspects
from secim.study.intervals import Uncertainty
from secim.study.result import SelectorResult
from secim.text import column_names

_FEW_COLUMNS, _VERY_FEW_COLUMNS = 10, 5


def suspicions(
    choice: SelectorResult,
    rows: Sequence[SelectorResult],
    suspects: Suspects,
    uncertainty: Uncertainty,
) -> tuple[str, ...]:
    """A clause for each sign of a leak that bears on the `choice`."""
    found = list(_suspected_columns({*choice.frequency, *(choice.columns or ())}, suspects))
    perfect = [row for row in rows if _is_near_perfect(row, uncertainty)]
    if perfect and not (found and choice in perfect):
        columns = min((row.columns or () for row in perfect), key=len)
        found.append(
            f"the score is near perfect from {column_names(columns)} alone (check that the "
            "target is not worked out from the columns, nor they from it)"
        )
    if suspects.group is not None:
        found.append(
            f"rows that share {suspects.group!r} are on both sides of a split, so new ones may "
            "score far lower (see data.group)"
        )
    return tuple(found)


def _suspected_columns(used: set[str], suspects: Suspects) -> Iterator[str]:
    if target_leaks := [name for name in suspects.target_leaks if name in used]:
        yield f"the target is given away by {column_names(target_leaks)} alone (see data.ignore)"
    if used.intersection(suspects.terms):
        yield f"the target is a sum or product of {column_names(suspects.terms)} (see data.ignore)"
    if ids := [name for name in suspects.ids if name in used]:
        yield f"the score uses what looks like an id, {column_names(ids)} (see data.ignore)"


def _is_near_perfect(row: SelectorResult, uncertainty: Uncertainty) -> bool:
    """Whether a few columns leave almost none of the baseline's loss."""
    if row.test is None or not row.columns or len(row.columns) > _FEW_COLUMNS:
        return False
    metric, share = uncertainty.metric, 0.01
    if metric.error_power == 1:
        share **= 0.5
    # A model misses some rows near the boundary even if the classes follow from its columns.
    elif metric.needs in ("labels", "probabilities") and len(row.columns) <= _VERY_FEW_COLUMNS:
        share = 0.04
    return abs(row.test - metric.perfect) <= share * uncertainty.baseline_loss
