"""Binary particle swarm optimisation."""

from __future__ import annotations

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

import secim


class Swarm(secim.Wrapper):
    """Fly a swarm of subsets, each drawn to the best that it has been and to the best of all.

    A particle's velocity is the log odds that it holds each column (Kennedy and Eberhart, 1997).
    """

    name = "swarm"

    particles: int = Field(40, ge=1, le=10_000, description="Subsets in the swarm.")
    rounds: PositiveInt = Field(40, description="How often the swarm moves.")
    own_pull: PositiveFloat = Field(2.0, description="The draw of a particle's own best subset.")
    swarm_pull: PositiveFloat = Field(2.0, description="The draw of the swarm's best subset.")

    def search(self, search: secim.Search) -> secim.Subset:
        masks = secim.Population(search)
        rng, places = masks.rng, masks.initial(self.particles)
        own_best, own_scores = places.copy(), masks.score(places)
        # At the limit, a particle that has settled still strays by about one column a move.
        limit = np.log(masks.width + 1)
        share = (places.sum() + 1) / (places.size + 2)
        velocities = np.full(places.shape, np.log(share / (1 - share)))
        for _ in range(self.rounds):
            for pull, goal in [(self.own_pull, own_best), (self.swarm_pull, masks.best)]:
                velocities += pull * rng.random(places.shape) * (goal.astype(np.int8) - places)
            velocities = velocities.clip(-limit, limit)
            wishes = velocities + rng.logistic(size=places.shape)
            places = masks.top(wishes, (wishes > 0).sum(axis=1))
            scores = masks.score(places)
            smaller = places.sum(axis=1) < own_best.sum(axis=1)
            better = (scores > own_scores) | ((scores == own_scores) & smaller)
            own_best[better], own_scores[better] = places[better], scores[better]
        return search.path[-1]
