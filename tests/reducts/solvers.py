"""A plugin file of solvers that are wrong, slow or plain, each in one way."""

import itertools
import time

import secim
from secim.reducts import reference_reducts


class Plain(secim.ReductSolver):
    """Implements `solve` alone and ignores the query."""

    name = "plain"

    def reducts(self, clauses):
        return reference_reducts(clauses.sets(), clauses.n_columns)

    def solve(self, clauses, query):
        for reduct in self.reducts(clauses):
            yield clauses.pack([reduct])


class Forgetful(Plain):
    name = "forgetful"

    def reducts(self, clauses):
        return super().reducts(clauses)[1:]


class Padded(Plain):
    name = "padded"

    def reducts(self, clauses):
        return [(*reduct, 1) for reduct in super().reducts(clauses)]


class Stuttering(Plain):
    name = "stuttering"

    def reducts(self, clauses):
        return itertools.cycle(super().reducts(clauses))


class Miscounting(Plain):
    name = "miscounting"

    def count(self, clauses, query):
        yield from super().count(clauses, query)
        yield from super().count(clauses, query)


class Unpacked(Plain):
    name = "unpacked"

    def solve(self, clauses, query):
        yield self.reducts(clauses)


class Stuck(Plain):
    """Finds one reduct, and then does not yield again for a long time."""

    name = "stuck"

    def solve(self, clauses, query):
        yield next(super().solve(clauses, query))
        time.sleep(60)


class Interrupted(Plain):
    name = "interrupted"

    def solve(self, clauses, query):
        yield next(super().solve(clauses, query))
        raise KeyboardInterrupt


@secim.hookimpl
def secim_reduct_solvers():
    return secim.ReductSolver.among(globals())
