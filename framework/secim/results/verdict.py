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
    if not any(uncertainty.beats_baseline(each, len(scores)) for each in scores.values()):
        text = f"Nothing beats {baseline} by more than chance could, so nothing is recommended."
        return Verdict(beats_baseline=False, best=None, recommended=None, text=text)

    def merit(name: str) -> float:
        return float(f"{sign * mean_test(scores[name]):.12g}")

    def described(name: str) -> str:
        return f"{name} ({figure(mean_test(scores[name]))}, {counted(sizes[name], 'column')})"

    best = min(scores, key=lambda name: (-merit(name), sizes[name]))
    losses = {
        name: sorted(
            sign * end for end in uncertainty.difference(scores[best], each, len(scores) - 1)
        )
        for name, each in scores.items()
        if name != best
    }
    as_good = [
        name for name in losses if sizes[name] < sizes[best] and losses[name][1] <= tolerance
    ]
    recommended = min(as_good, key=lambda name: (sizes[name], -merit(name)), default=best)
    undecided = [name for name in losses if losses[name][0] <= 0 and name != recommended]

    sentences = [f"The best mean score is that of {described(best)}, against {baseline}."]
    if recommended != best:
        sentences.append(
            f"Use {described(recommended)}: it is smaller, and loses at most {tolerance:g}."
        )
    elif any(sizes[name] < sizes[best] for name in losses):
        sentences.append(f"Use it: no smaller selection is shown to lose at most {tolerance:g}.")
    else:
        sentences.append("Use it.")
    if undecided:
        sentences.append(
            f"The data cannot tell {best} apart from {listed(undecided, _NAMES_SHOWN)}."
        )
    return Verdict(
        beats_baseline=True, best=best, recommended=recommended, text=" ".join(sentences)
    )
