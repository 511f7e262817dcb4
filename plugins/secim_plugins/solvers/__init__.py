"""Reduct solvers."""

import secim

from .bitset.solver import Bitset
from .symbolic import Sympy
from .thesis import Expand, Partition


@secim.hookimpl
def secim_reduct_solvers() -> list[type[secim.ReductSolver]]:
    return secim.ReductSolver.among(globals())
