"""Saying in plain words what the scores support."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from secim.errors import listed
from secim.report.text import counted, figure
from secim.results.intervals import Uncertainty, mean_test
from secim.results.outcome import Scores
from secim.results.result import Verdict

_NAMES_SHOWN = 6


def judge(
    scores: Mapping[str, Sequence[Scores]],
    sizes: Mapping[str, int],
    uncertainty: Uncertainty,
    tolerance: float,
) -> Verdict:
    """Test against the baseline, name the best mean score, then look for a smaller equal."""
    sign, metric = uncertainty.metric.sign, uncertainty.metric.name
    baseline = f"the baseline ({metric} {figure(mean_test(uncertainty.baseline))})"
    useful = [name for name in scores if uncertainty.beats_baseline(scores[name], len(scores))]
    if not useful:
        text = f"Nothing beats {baseline} by more than chance could, so nothing is recommended."
        text = text if scores else "Nothing could be scored, so nothing is recommended."
        return Verdict(beats_baseline=False, best=None, recommended=None, text=text)

    def merit(name: str) -> float:
        return float(uncertainty.metric.merit(mean_test(scores[name])))

    def loss(name: str) -> list[float]:
        """The least and the most that it may lose to the best."""
        ends = uncertainty.difference(scores[best], scores[name], len(scores) - 1)
        return sorted(sign * end for end in ends)

    def described(name: str) -> str:
        return f"{name} ({figure(mean_test(scores[name]))}, {counted(sizes[name], 'column')})"

    best = min(scores, key=lambda name: (-merit(name), sizes[name]))
    smaller = [name for name in scores if sizes[name] < sizes[best]]
    as_good = [name for name in smaller if name in useful and loss(name)[1] <= tolerance]
    choice = min(as_good, key=lambda name: (sizes[name], -merit(name)), default=best)

    text = f"The best mean score is that of {described(best)}, against {baseline}."
    if undecided := [name for name in scores if name != best and loss(name)[0] <= 0]:
        text += f" The data cannot tell it apart from {listed(undecided, _NAMES_SHOWN)}."
    if choice != best:
        text += f" Use {described(choice)}: it is smaller, and loses at most {tolerance:g}."
    elif smaller:
        text += f" Use {best}: a loss above {tolerance:g} is not ruled out for any smaller one."
    else:
        text += f" Use {best}."
    return Verdict(beats_baseline=True, best=best, recommended=choice, text=text)
