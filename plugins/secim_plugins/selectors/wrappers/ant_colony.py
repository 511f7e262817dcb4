"""Ant colony optimisation."""

from __future__ import annotations

import numpy as np
from pydantic import Field, PositiveInt

import secim


class AntColony(secim.Wrapper):
    """Send out ants that pick columns by their pheromone, which the best subsets renew.

    The round's best ant and the best subset so far lay pheromone, and it never falls below a
    floor, as in the max–min ant system (Stützle and Hoos, 2000). Ants take about as many columns
    as the best subset has.
    """

    name = "ant-colony"

    ants: int = Field(40, ge=1, le=10_000, description="Subsets in each round.")
    rounds: PositiveInt = Field(40, description="How often the ants go out.")
    evaporation: float = Field(
        0.2, gt=0, le=1, description="The share of the pheromone that each round replaces."
    )

    def search(self, search: secim.Search) -> secim.Subset:
        masks = secim.Population(search)
        trails = masks.initial(self.ants)
        scores, floor = masks.score(trails), 0.5 / masks.width
        pheromone = np.full(masks.width, trails.mean())
        for _ in range(self.rounds):
            best = masks.best
            laid = np.mean([best, trails[masks.best_first(trails, scores)[0]]], axis=0)
            pheromone = np.maximum(pheromone + self.evaporation * (laid - pheromone), floor)
            # The highest of these are a draw without replacement, in proportion to the pheromone.
            priorities = pheromone / masks.rng.exponential(size=trails.shape)
            trails = masks.top(priorities, best.sum() + masks.rng.integers(-2, 3, self.ants))
            scores = masks.score(trails)
        return search.path[-1]
