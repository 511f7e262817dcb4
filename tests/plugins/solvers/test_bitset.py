"""The default solver, on problems large enough to reach each of its routes."""

import math
from functools import cache
from itertools import islice

import numpy as np
import pytest

import secim
from secim_plugins.solvers.bitset import parts, search
from tests.plugins.solvers.twin import counted, listed, random_sets, reducts_of

BITSET = secim.ReductSolver.named("bitset")

# Columns used, clauses drawn, their sizes, and columns in all.
SHAPES = {
    "swept whole": (16, 25, [4, 6], 16),
    "too many rows to sweep": (12, 500, [6], 40),
    "dense in one word": (38, 20, [31, 33], 64),
    "dense in three words": (60, 8, [52, 54], 130),
    "dense in two blocks": (70, 7, [62], 300),
    "graph": (38, 900, [2], 129),
    "graph in three blocks": (36, 900, [2], 520),
    "core and groups": (24, 11, [1, 2, 2, 3], 70),
}


@cache
def problem(shape):
    sets = random_sets(1, *SHAPES[shape])
    clauses = secim.Clauses.of(sets, SHAPES[shape][-1])
    return clauses, clauses.pack(reducts_of(sets))


def queries(clauses, reducts):
    """Each option alone and all at once, set so that some reducts are admitted."""
    rng = np.random.default_rng(0)
    one, other = (frozenset(each) for each in listed([rng.choice(reducts, 2)]))
    costs = tuple(rng.choice([0, 0.1, 0.7, 1, 3], clauses.n_columns).tolist())
    options = {
        "hold": frozenset(sorted(one)[:2]),
        "avoid": other - one,
        "max_size": len(one),
        "max_cost": sum(costs[column] for column in one),
    }
    yield from (secim.Query(**{key: value}, costs=costs) for key, value in options.items())
    yield secim.Query(**options, costs=costs)
    yield secim.Query(hold=one)
    yield secim.Query(hold=one | other)
    yield secim.Query(max_cost=len(one) - 0.5)
    yield secim.Query()


@pytest.mark.parametrize("shape", SHAPES)
def test_every_question_agrees_with_the_twin(shape):
    clauses, reducts = problem(shape)
    for query in queries(clauses, reducts):
        wanted = query.admitted(reducts)
        assert sorted(listed(BITSET.solve(clauses, query))) == listed([wanted])

        tally, due = counted(BITSET, clauses, query), secim.Tally.of(wanted, clauses.n_columns)
        assert tally.by_size.tolist() == due.by_size.tolist()
        assert tally.by_column.tolist() == due.by_column.tolist()

        least = query.cost_of(wanted).min(initial=math.inf)
        bounds = list(BITSET.cheapest(clauses, query))
        assert bounds[-1].lower == bounds[-1].cost == pytest.approx(least)
        assert [each.lower for each in bounds] == sorted(each.lower for each in bounds)
        assert not len(wanted) or listed([bounds[-1].best])[0] in listed([wanted])


@pytest.mark.parametrize("shape", SHAPES)
def test_parts_share_out_the_reducts(shape, monkeypatch):
    monkeypatch.setattr(parts, "MIN_PART_WORK", 0)
    monkeypatch.setattr(parts, "MIN_BRANCH_WORK", 0)
    monkeypatch.setattr(parts, "ESTIMATES_PER_PART", 0)
    monkeypatch.setattr(parts, "MAX_PARTS", 12)
    clauses, reducts = problem(shape)
    for query in queries(clauses, reducts):
        pieces = BITSET.parts(clauses, query)
        found = [reduct for piece in pieces for reduct in listed(BITSET.solve(clauses, piece))]
        assert sorted(found) == listed([query.admitted(reducts)])
    assert len(pieces) > 1 or shape in {"swept whole", "core and groups"}


@pytest.mark.parametrize("shape", SHAPES)
def test_pauses_and_small_buffers_do_not_change_the_order(shape, monkeypatch):
    clauses, _ = problem(shape)
    at_once = listed(BITSET.solve(clauses, secim.Query()))
    for name in ["WORK_PER_YIELD", "FAMILY_WORDS", "MIN_FAMILIES", "BATCH_WORDS"]:
        monkeypatch.setattr(search, name, 1)
    assert listed(BITSET.solve(clauses, secim.Query())) == at_once


def test_a_search_deeper_than_its_pool_rebuilds_the_nodes_it_returns_to(monkeypatch):
    monkeypatch.setattr(search, "POOL_WORDS", 0)
    # In this threshold graph each even column meets all before it, so every branch is a long one.
    edges = [(low, high) for high in range(1, 200, 2) for low in range(high)]
    clauses = secim.Clauses.of(edges, 200)
    left_out = [{high, *range(high + 1, 200, 2)} for high in range(1, 200, 2)]
    due = [tuple(sorted(set(range(200)) - each)) for each in [*left_out, set(range(0, 200, 2))]]
    assert sorted(listed(BITSET.solve(clauses, secim.Query()))) == sorted(due)

    stepped, rebuilt_at = search.MMCS(clauses, secim.Query()), set()
    while not stepped.is_over:
        stepped.advance(budget=1)
        rebuilt_at.add(int(stepped.at["resident"]))
    assert len(rebuilt_at) > 2


def test_a_tiny_problem_is_one_part():
    assert BITSET.parts(problem("swept whole")[0], secim.Query()) == [secim.Query()]


def test_independent_groups_give_counts_past_64_bits():
    triples = [range(start, start + 3) for start in range(0, 180, 3)]
    clauses = secim.Clauses.of([*triples, [180], [181, 182], [182, 183]], 185)
    tally = counted(BITSET, clauses, secim.Query(hold=frozenset({0}), avoid=frozenset({3})))
    half = 2 * 3**58
    assert {size: n for size, n in enumerate(tally.by_size) if n} == {62: half, 63: half}
    assert tally.by_column[:5].tolist() == [2 * half, 0, 0, 0, half]
    assert tally.by_column[180:].tolist() == [2 * half, half, half, half, 0]


@pytest.mark.parametrize("costs", [None, tuple(1 + column % 7 / 3 for column in range(200))])
def test_a_hopeless_search_soon_has_a_reduct_and_a_rising_bound(costs):
    members = np.random.default_rng(0).random((3000, 200)) < 0.15
    clauses = secim.Clauses.of(map(np.flatnonzero, members), 200)
    query = secim.Query(costs=costs)
    bounds, again = (list(islice(BITSET.cheapest(clauses, query), 40)) for _ in range(2))
    assert members[:, listed([bounds[0].best])[0]].any(axis=1).all()
    assert bounds[0].lower < bounds[-1].lower < bounds[-1].cost <= bounds[0].cost
    assert np.array_equal(bounds[-1].best, again[-1].best)


def test_batches_stay_small_on_a_very_wide_table():
    clauses = secim.Clauses.of([range(20_000)], 20_000)
    batches = list(BITSET.solve(clauses, secim.Query()))
    assert sum(map(len, batches)) == 20_000
    assert max(batch.nbytes for batch in batches) <= 1 << 20
