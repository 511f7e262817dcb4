"""Wrappers: searches over the subset scorer."""

import secim
from secim_plugins.selectors.wrappers.annealing import Annealing
from secim_plugins.selectors.wrappers.ant_colony import AntColony
from secim_plugins.selectors.wrappers.backward import Backward
from secim_plugins.selectors.wrappers.exhaustive import Exhaustive
from secim_plugins.selectors.wrappers.forward import Forward
from secim_plugins.selectors.wrappers.genetic import Genetic
from secim_plugins.selectors.wrappers.swarm import Swarm


@secim.hookimpl
def secim_selectors() -> list[type[secim.Selector]]:
    return secim.Selector.among(globals())
