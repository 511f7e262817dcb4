"""Reduct solvers."""

import secim
from secim_plugins.solvers.bitset.solver import Bitset
from secim_plugins.solvers.symbolic import Sympy
from secim_plugins.solvers.thesis import Expand, Partition


@secim.hookimpl
def secim_reduct_solvers() -> list[type[secim.ReductSolver]]:
    return secim.ReductSolver.among(globals())
