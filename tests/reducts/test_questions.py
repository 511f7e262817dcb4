"""Every question and option against brute force from its definition, on both routes."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import secim
from secim.api.registry import installed
from secim.reducts.solving import cross_check
from tests.reducts.definitions import Table, tables

routes = pytest.mark.parametrize("route", ["pairs", "sampled"])
randoms = st.randoms(use_true_random=True)
SOLVERS = [offer.component.name for offer in installed().offers("solver")]


@pytest.fixture(autouse=True)
def alone_and_in_small_rounds(monkeypatch):
    """Without the cross-check to lean on, and with sweeps so narrow that each misses most pairs."""
    monkeypatch.setattr(cross_check, "MAX_COLUMNS", -1)
    monkeypatch.setattr("secim.reducts.clauses.candidate_check._MAX_WORK_PER_ROW", 0)
    monkeypatch.setattr("secim.reducts.clauses.candidate_check._CLAUSE_LIMIT", 2)


def draw_question(table, rng):
    names = rng.sample(table.names, len(table.names))
    question = {
        "hold": names[: rng.choice([0, 0, 1])],
        "avoid": names[1 : rng.choice([0, 0, 2, 3])],
        "max_size": rng.choice([None, None, 0, 2, 3, 4]),
    }
    costs = {name: rng.choice([0, 0.1, 0.2, 0.3, 2]) for name in names[1:]}
    return question | rng.choice([{}, {"shortest": True}, {"costs": costs}])


def wanted(table, hold, avoid, max_size, shortest=False, costs=None):
    reducts = [r for r in table.reducts if set(hold) <= set(r) and set(avoid).isdisjoint(r)]
    reducts = [r for r in reducts if max_size is None or len(r) <= max_size]
    if not shortest and costs is None:
        return reducts
    totals = [round(sum((costs or {}).get(name, 1) for name in r), 6) for r in reducts]
    return [r for r, total in zip(reducts, totals, strict=True) if total == min(totals)]


@routes
@settings(max_examples=80)
@given(tables())
def test_reducts_clauses_core_and_conflicts(route, table):
    found = table.asked(route=route).reducts()
    assert sorted(found) == table.reducts
    assert (found.complete, found.route, found.clauses) == (True, route, len(table.clauses))
    assert found.shortest_size == min(map(len, table.reducts))
    assert found.conflicts == len({row for row, _ in table.confused(table.names)})
    assert sorted(table.asked(route=route).clauses()) == table.clauses
    core = tuple(name for name in table.names if all(name in r for r in table.reducts))
    assert table.asked(route=route).core() == found.core == core


@routes
@settings(max_examples=100)
@given(tables(), randoms)
def test_narrowed_listings_counts_and_streams(route, table, rng):
    question = draw_question(table, rng)
    expected = wanted(table, **question)
    listed = table.asked(route=route).reducts(**question)
    assert sorted(listed) == expected
    assert listed.lower_bound == listed.cost
    assert list(table.asked(route=route).stream(**question)) == list(listed)
    counted = table.asked(route=route).count(**question)
    assert (counted.count, counted.reducts, counted.complete) == (len(expected), None, True)
    assert counted.by_size == Counter(map(len, expected))
    assert counted.by_column == {n: sum(n in r for r in expected) for n in table.names}


@routes
@settings(max_examples=100)
@given(tables(), randoms)
def test_a_limit_keeps_true_reducts_and_says_if_it_cut(route, table, rng):
    question, limit = draw_question(table, rng), rng.choice([1, 2, 3])
    expected = wanted(table, **question)
    found = table.asked(route=route).reducts(limit=limit, **question)
    assert len(set(found) & set(expected)) == len(found) == min(limit, len(expected))
    assert found.complete == (len(expected) <= limit)
    assert table.asked(route=route).count(limit=limit, **question).count == len(found)


@routes
@given(tables(), randoms)
def test_one_table_answers_questions_in_any_order(route, table, rng):
    asked = table.asked(route=route)
    for _ in range(4):
        question = draw_question(table, rng)
        assert sorted(asked.reducts(**question)) == wanted(table, **question)


@routes
@settings(max_examples=80)
@given(tables(), randoms)
def test_a_check_gives_its_evidence(route, table, rng):
    columns = rng.choice(rng.choice([table.subsets, table.reducts]))
    verdict = table.asked(route=route).check(columns)
    assert bool(verdict) == (columns in table.reducts)
    assert verdict.discerns == (columns in table.discerning)
    if verdict.discerns:
        without = {name: tuple(other for other in columns if other != name) for name in columns}
        assert verdict.redundant == tuple(n for n in columns if without[n] in table.discerning)
    else:
        assert verdict.witness in table.confused(columns) - table.confused(table.names)
        assert set(verdict.missed) == table.differing(*verdict.witness)


@pytest.mark.parametrize("solver", SOLVERS)
@settings(max_examples=15)
@given(tables(), randoms)
def test_every_solver_answers_from_tables(solver, table, rng):
    question = draw_question(table, rng)
    asked = table.asked(solver=solver, route=rng.choice(["pairs", "sampled"]))
    assert sorted(asked.reducts(**question)) == wanted(table, **question)
    assert asked.count().count == len(table.reducts)


@routes
@given(tables(), randoms)
def test_row_order_column_order_and_spelling_change_nothing(route, table, rng):
    rows = rng.sample(range(len(table.rows)), len(table.rows))
    spelling = {0: "z", 1: "a", 2: "a b", None: None}
    X = {name: [spelling[table.rows[row][c]] for row in rows] for c, name in enumerate(table.names)}
    y = table.classes and [-table.classes[row] for row in rows]
    rules = {"preserve": table.preserve, "missing": table.missing, "route": route}
    assert list(secim.find_reducts(X, y, **rules)) == list(table.asked(route="pairs").reducts())
    shuffled = secim.find_reducts(dict(rng.sample(list(X.items()), len(X))), y, **rules)
    assert sorted(tuple(sorted(reduct)) for reduct in shuffled) == table.reducts


@routes
@pytest.mark.parametrize("width", [63, 64, 65, 128, 129, 200])
@settings(max_examples=8)
@given(tables())
def test_columns_on_both_sides_of_a_word_boundary(route, width, table):
    places = sorted({0, 31, min(63, width - 4), min(64, width - 3), min(127, width - 2), width - 1})
    places = places[-len(table.names) :]
    X = np.zeros((len(table.rows), width))
    X[:, places] = np.array(table.rows, dtype=float)
    rules = {"preserve": table.preserve, "missing": table.missing, "route": route}
    name_of = {f"x{place}": name for place, name in zip(places, table.names, strict=True)}
    found = secim.find_reducts(X, table.classes, **rules)
    assert sorted(tuple(map(name_of.get, reduct)) for reduct in found) == table.reducts


def slow_greedy(table, heuristic, approximate):
    def left(columns):
        pairs = table.confused(columns)
        return {"johnson": len(pairs) // 2, "quickreduct": len({row for row, _ in pairs})}

    goal = heuristic if approximate else "johnson"
    least = left(table.names)[goal]
    allowed, chosen = least + approximate * (left([])[goal] - least), []
    while left(chosen)[goal] > allowed:
        after = {name: left([*chosen, name]) for name in table.names}
        useful = [name for name in after if after[name]["johnson"] < left(chosen)["johnson"]]
        chosen.append(min(useful, key=lambda n: (after[n][heuristic], after[n]["johnson"])))
    for name in chosen[::-1]:
        if left(rest := [other for other in chosen if other != name])[goal] <= allowed:
            chosen = rest
    return tuple(chosen)


@pytest.mark.parametrize("heuristic", ["johnson", "quickreduct"])
@given(tables(missing=["value"], preserve=["pairs"]), st.sampled_from([0, 0.125, 0.25, 0.5]))
def test_greedy_reducers_follow_their_rule(heuristic, table, approximate):
    found = table.asked().greedy(heuristic, approximate=approximate)
    assert found.order == slow_greedy(table, heuristic, approximate)
    assert list(found) == [tuple(sorted(found.order))]


@settings(max_examples=100)
@given(tables())
def test_a_greedy_reduct_is_a_true_one(table):
    assert table.asked().greedy("johnson")[0] in table.reducts
    if table.missing == "value":
        assert table.asked().greedy("quickreduct")[0] in table.reducts


@routes
@given(tables(), st.sampled_from([0, 0.5, 1]))
def test_dynamic_reducts_are_reducts_of_the_subsamples(route, table, least):
    rng, votes = np.random.default_rng(3), Counter()
    for _ in range(4):
        rows = rng.choice(len(table.rows), max(1, round(0.7 * len(table.rows))), replace=False)
        classes = table.classes and [table.classes[row] for row in rows]
        part = Table([table.rows[row] for row in rows], classes, table.preserve, table.missing)
        votes.update(part.reducts)
    ranked = sorted(table.reducts, key=lambda reduct: (-votes[reduct], len(reduct), reduct))
    found = table.asked(route=route).dynamic(samples=4, fraction=0.7, min_stability=least, seed=3)
    expected = [(reduct, votes[reduct] / 4) for reduct in ranked if votes[reduct] / 4 >= least]
    assert list(zip(found, found.stability, strict=True)) == expected
