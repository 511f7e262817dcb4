"""Random searches, each of which moves a `secim.Population` of subsets."""

from __future__ import annotations

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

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


class Genetic(secim.Wrapper):
    """Breed subsets: parents win tournaments, and a child takes each column from one of its two.

    Children are then mutated, and the best distinct subsets among parents and children survive
    (Siedlecki and Sklansky, 1989, with uniform crossover).
    """

    name = "genetic"

    population: int = Field(40, ge=2, le=10_000, description="Subsets in each generation.")
    generations: PositiveInt = Field(40, description="How many generations are bred.")
    mutation: float = Field(
        0.8, ge=0, le=1, description="The share of children that gain, lose or swap a column."
    )

    def search(self, search: secim.Search) -> secim.Subset:
        masks = secim.Population(search)
        rng, living = masks.rng, masks.initial(self.population)
        for _ in range(self.generations):
            distinct = np.array(list({row.tobytes(): row for row in living}.values()))
            living = distinct[masks.best_first(distinct, masks.score(distinct))[: self.population]]
            # The living are in order, so the lower of two places wins a tournament.
            mothers, fathers = rng.integers(len(living), size=(2, 2, self.population)).min(axis=0)
            from_mother = rng.random((self.population, masks.width)) < 0.5
            genes = np.where(from_mother, living[mothers], living[fathers])
            children = masks.top(genes + rng.random(genes.shape), genes.sum(axis=1))
            mutants = rng.random(self.population) < self.mutation
            children[mutants] = masks.mutated(children[mutants])
            living = np.concatenate([living, children])
        masks.score(living)
        return search.path[-1]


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
