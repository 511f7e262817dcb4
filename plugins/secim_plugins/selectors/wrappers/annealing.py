"""Simulated annealing."""

from __future__ import annotations

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt

import secim

_COOLING = 100
"""The first temperature over the last."""


class Annealing(secim.Wrapper):
    """Walk from subset to subset, taking a worse one ever less often as the walk cools.

    Each step scores a batch of neighbours, which add, drop or swap a column, and offers the best
    to the Metropolis rule (Kirkpatrick, Gelatt and Vecchi, 1983).
    """

    name = "annealing"

    steps: PositiveInt = Field(100, description="How many steps the walk takes.")
    neighbours: int = Field(16, ge=1, le=10_000, description="Subsets scored in each step.")
    temperature: NonNegativeFloat = Field(
        0.5, description="The first temperature, as a multiple of the spread of the first scores."
    )

    def search(self, search: secim.Search) -> secim.Subset:
        masks = secim.Population(search)
        current = masks.initial(1)
        score, spread = masks.score(current)[0], 0.0
        for step in range(self.steps):
            nearby = masks.mutated(current.repeat(self.neighbours, axis=0))
            scores = masks.score(nearby)
            # Metrics have any scale, so the first scores that differ set the temperature's unit.
            spread = spread or float(np.std([score, *scores]))
            heat = self.temperature * spread / _COOLING ** (step / self.steps)
            best = masks.best_first(nearby, scores)[0]
            if score - scores[best] <= heat * masks.rng.exponential():
                current, score = nearby[[best]], scores[best]
        return search.path[-1]
