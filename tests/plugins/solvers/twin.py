"""The slow, obvious twin of every solver, and problems too large for brute force."""

import numpy as np

import secim
from secim.api.clauses import sets_of


def minimised(sets):
    kept = []
    for each in sorted(set(map(frozenset, sets)), key=lambda each: (len(each), sorted(each))):
        if not any(smaller <= each for smaller in kept):
            kept.append(each)
    return kept


def reducts_of(sets):
    """Add the clauses one by one: extend the sets that miss it, unless that contains another."""
    reducts = [frozenset()]
    for clause in sets:
        stayed = [each for each in reducts if each & clause]
        grown = [each | {column} for each in reducts if not each & clause for column in clause]
        reducts = stayed + [each for each in grown if not any(map(each.issuperset, stayed))]
    return sorted(tuple(sorted(each)) for each in reducts)


def random_sets(seed, n_used, n_clauses, sizes, n_columns):
    """Minimised clauses over `n_used` scattered columns, the last among them."""
    rng = np.random.default_rng(seed)
    used = [*rng.permutation(n_columns - 1)[: n_used - 1], n_columns - 1]
    drawn = (rng.choice(used, rng.choice(sizes), replace=False) for _ in range(n_clauses))
    return minimised(each.tolist() for each in drawn)


def listed(batches):
    return [reduct for batch in batches for reduct in sets_of(batch)]


def counted(solver, clauses, query):
    nothing = secim.Tally.of(clauses.masks[:0], clauses.n_columns)
    return sum(solver.count(clauses, query), nothing)
