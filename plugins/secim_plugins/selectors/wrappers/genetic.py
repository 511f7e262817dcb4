"""A genetic algorithm."""

from __future__ import annotations

import numpy as np
from pydantic import Field, PositiveInt

import secim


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
