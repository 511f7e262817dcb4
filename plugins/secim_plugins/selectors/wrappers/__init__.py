"""Wrappers: searches over the subset scorer."""

import secim
from secim_plugins.selectors.wrappers.exhaustive import Exhaustive
from secim_plugins.selectors.wrappers.population import Annealing, AntColony, Genetic, Swarm
from secim_plugins.selectors.wrappers.sequential import Backward, Forward


@secim.hookimpl
def secim_selectors() -> list[type[secim.Selector]]:
    return secim.Selector.among(globals())
