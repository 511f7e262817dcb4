"""Reduct solvers."""

import secim


@secim.hookimpl
def secim_reduct_solvers() -> list[type[secim.ReductSolver]]:
    return secim.ReductSolver.among(globals())
