"""Refusing weights that a component would ignore."""

from __future__ import annotations

from typing import TYPE_CHECKING

from secim.errors import InputError

if TYPE_CHECKING:
    from secim.api.component import Learner
    from secim.api.metric import Metric
    from secim.arrays import FloatArray

MAX_REPEATED_CELLS = 100_000_000


def require_weights_used(
    component: Learner | Metric, weights: FloatArray | None, n_columns: int
) -> None:
    """Raise `InputError` unless a component can use these weights, if there are any."""
    if weights is None or component.takes_weights is True:
        return
    culprit = f"{component.kind} {component.title!r}"
    if not component.takes_weights or component.kind != "selector":
        raise InputError(f"{culprit} cannot use weights. Choose another, or leave the weights out")
    if len(fractions := weights[weights % 1 > 0]):
        raise InputError(
            f"{culprit} counts rows, so it needs weights that are whole numbers, not "
            f"{fractions[0]:g}. Choose another selector, such as f-test"
        )
    if (total := weights.sum()) * n_columns > MAX_REPEATED_CELLS:
        raise InputError(
            f"{culprit} repeats each row by its weight, and {total:,.0f} rows are above its limit "
            f"of {MAX_REPEATED_CELLS:,} cells. Choose another selector, such as f-test"
        )
