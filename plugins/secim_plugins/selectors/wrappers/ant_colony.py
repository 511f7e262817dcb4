"""Ant colony optimisation."""

from __future__ import annotations

import numpy as np
from pydantic import Field, PositiveInt

from secim_plugins.selectors.wrappers.stochastic import Population, Stochastic, best_first


class AntColony(Stochastic):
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

    def explore(self, flags: Population) -> None:
        trails = flags.initial(self.ants)
        scores, floor = flags.score(trails), 0.5 / flags.width
        pheromone = np.full(flags.width, trails.mean())
        for _ in range(self.rounds):
            best = flags.best
            laid = np.mean([best, trails[best_first(trails, scores)[0]]], axis=0)
            pheromone = np.maximum(pheromone + self.evaporation * (laid - pheromone), floor)
            # The highest of these are a draw without replacement, in proportion to the pheromone.
            priorities = pheromone / flags.rng.exponential(size=trails.shape)
            trails = flags.top(priorities, best.sum() + flags.rng.integers(-2, 3, self.ants))
            scores = flags.score(trails)
