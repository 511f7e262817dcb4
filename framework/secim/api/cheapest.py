"""What a wrapper does after its own search, if it is to spend little."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from secim.arrays import lowest_tie, ranking

if TYPE_CHECKING:
    from secim.api.model import Subset
    from secim.api.wrapper import Search

_LEAST_COST = 1e-12


def cheapest(search: Search, tolerance: float) -> Subset:
    """The cheapest subset within `max_cost` that is found to lose at most `tolerance` to the best.

    A search by score alone spends all on its first good column, so columns are also added by their
    gain for their cost (Khuller, Moss and Naor, 1999). Then the choice has columns dropped, or
    swapped for cheaper ones, for as long as it stays good enough.
    """
    constraints = search.scorer.data.constraints
    _add_by_gain_for_cost(search)
    chosen = None
    while chosen != (found := _cheapest_seen(search, tolerance)):
        search.move_to(chosen := found)
        absent = search.absent_from(chosen)
        for column in (each for each in chosen if each not in search.keep):
            rest = tuple(each for each in chosen if each != column)
            cheaper = (
                each for each in absent if constraints.costs[each] < constraints.costs[column]
            )
            search.scorer.score([rest, *((*rest, each) for each in cheaper)])
    return found


def _add_by_gain_for_cost(search: Search) -> None:
    scorer, subset = search.scorer, search.keep
    constraints, score = scorer.data.constraints, search.score(subset)
    while len(subset) < search.sizes[-1]:
        additions = ((*subset, column) for column in search.absent_from(subset))
        if not (
            larger := [each for each in additions if constraints.affords(each, scorer.max_cost)]
        ):
            return
        scores, costs = scorer.score(larger), constraints.costs[[each[-1] for each in larger]]
        best = int(ranking((scores - score) / np.maximum(costs, _LEAST_COST), 1)[0])
        if not search.beats(larger[best], subset):
            return
        subset, score = larger[best], scores[best]


def _cheapest_seen(search: Search, tolerance: float) -> Subset:
    scorer, constraints = search.scorer, search.scorer.data.constraints
    scores = {
        subset: score
        for subset, score in scorer.archive.items()
        if len(subset) in search.sizes and constraints.affords(subset, scorer.max_cost)
    }
    if not scores:
        return search.keep
    least = lowest_tie(max(scores.values())) - tolerance
    costs = {each: constraints.cost_of(each) for each, score in scores.items() if score >= least}
    lowest = min(costs.values())
    return scorer.best(each for each, cost in costs.items() if cost == lowest)
