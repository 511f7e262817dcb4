"""Saying in plain words what the scores support."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from secim.errors import join_names
from secim.study.intervals import Uncertainty
from secim.study.outcome import Estimate
from secim.study.result import SelectorResult, Verdict
from secim.text import column_names, counted, format_score

if TYPE_CHECKING:
    from secim.study.diagnostics import Suspects

_NAMES_SHOWN = 6
_TOLERANCE = 0.01
_FEW_COLUMNS, _VERY_FEW_COLUMNS = 10, 5


def judge(
    scores: Mapping[str, Estimate],
    sizes: Mapping[str, int],
    uncertainty: Uncertainty,
    tolerance: float | None,
) -> Verdict:
    """Test against the baseline, name the best mean score, then look for a smaller equal."""
    sign, metric = uncertainty.metric.sign, uncertainty.metric.name
    if tolerance is None:
        unit = uncertainty.baseline_loss if uncertainty.metric.error_power else 1
        tolerance = _TOLERANCE * unit
    baseline = f"the baseline ({metric} {format_score(uncertainty.baseline.test)})"
    useful = [name for name in scores if uncertainty.beats_baseline(scores[name], len(scores))]
    if not useful:
        text = f"Nothing beats {baseline} by more than chance could, so nothing is recommended."
        text = text if scores else "Nothing could be scored, so nothing is recommended."
        return Verdict(beats_baseline=False, best=None, recommended=None, text=text)

    def merit(name: str) -> float:
        return float(uncertainty.metric.signed_score(scores[name].test))

    def loss(name: str) -> list[float]:
        """The least and the most that it may lose to the best."""
        ends = uncertainty.difference(scores[best], scores[name], len(scores) - 1)
        return sorted(sign * end for end in ends)

    def described(name: str) -> str:
        return f"{name} ({format_score(scores[name].test)}, {counted(sizes[name], 'column')})"

    best = min(scores, key=lambda name: (-merit(name), sizes[name]))
    smaller = [name for name in scores if sizes[name] < sizes[best]]
    as_good = [name for name in smaller if name in useful and loss(name)[1] <= tolerance]
    choice = min(as_good, key=lambda name: (sizes[name], -merit(name)), default=best)

    text = f"The best mean score is that of {described(best)}, against {baseline}."
    if undecided := [name for name in scores if name != best and loss(name)[0] <= 0]:
        text += f" The data cannot tell it apart from {join_names(undecided, _NAMES_SHOWN)}."
    if choice != best:
        text += f" Use {described(choice)}: it is smaller, and loses at most {tolerance:.4g}."
    elif smaller:
        text += f" Use {best}: a loss above {tolerance:.4g} is not ruled out for any smaller one."
    else:
        text += f" Use {best}."
    return Verdict(beats_baseline=True, best=best, recommended=choice, text=text)


def with_suspicions(
    verdict: Verdict, rows: Sequence[SelectorResult], suspects: Suspects, uncertainty: Uncertainty
) -> Verdict:
    """Add to a recommendation the leaks that may have earned its score."""
    if verdict.recommended is None:
        return verdict
    choice = next(row for row in rows if row.name == verdict.recommended)
    found = list(_suspected_columns({*choice.frequency, *(choice.columns or ())}, suspects))
    perfect = [row for row in rows if _is_near_perfect(row, uncertainty)]
    if perfect and not (found and choice in perfect):
        columns = min((row.columns or () for row in perfect), key=len)
        found.append(
            f"the score is near perfect from {column_names(columns)} alone. Check that the "
            "target is not worked out from the columns, nor they from it"
        )
    if suspects.group is not None:
        found.append(
            f"rows that share {suspects.group!r} are on both sides of a split, so new ones may "
            "score far lower. See data.group"
        )
    text = verdict.text + "".join(f" Beware of a leak: {each}." for each in found)
    return verdict.model_copy(update={"text": text, "suspicions": tuple(found)})


def _suspected_columns(used: set[str], suspects: Suspects) -> Iterator[str]:
    if target_leaks := [name for name in suspects.target_leaks if name in used]:
        yield f"the target is given away by {column_names(target_leaks)} alone. See data.ignore"
    if used.intersection(suspects.terms):
        yield f"the target is a sum or product of {column_names(suspects.terms)}. See data.ignore"
    if ids := [name for name in suspects.ids if name in used]:
        yield f"the score uses what looks like an id, {column_names(ids)}. See data.ignore"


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
