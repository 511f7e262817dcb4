"""Many reducts, many rows and many clauses: order, threads, stops and a cluster."""

import threading
import time
from itertools import islice

import numpy as np
import polars as pl
import pytest
from numba.core import event

import secim
from secim.api.registry import Registry
from secim.notes import collecting_notes
from secim.parallel import threads
from secim.parallel.budget import Budget, StoppedError
from secim.parallel.dask import connect
from tests.reducts import solvers


def noise(rows, columns, levels=3):
    rng = np.random.default_rng(0)
    return rng.integers(levels, size=(rows, columns)), rng.integers(2, size=rows)


MANY = noise(120, 26)
ENDLESS = noise(100, 150)


def assert_reducts_of(table, reducts):
    """By grouping rows with NumPy, on a table in which no rows conflict."""
    X, y = table

    def discerns(columns):
        blocks = np.unique(X[:, columns], axis=0)
        return len(blocks) == len(np.unique(np.c_[X[:, columns], y], axis=0))

    assert reducts
    for columns in ([int(name[1:]) for name in reduct] for reduct in reducts):
        assert discerns(columns)
        assert not any(discerns(np.delete(columns, place)) for place in range(len(columns)))


def test_the_order_is_the_same_for_any_jobs_and_any_outlet(monkeypatch, tmp_path):
    monkeypatch.setattr(threads, "_MAX_BYTES", 1)
    expected = list(secim.Discernibility(*MANY, jobs=1).stream())
    assert len(set(expected)) == len(expected) > 50_000
    threaded = secim.Discernibility(*MANY, jobs=3)
    assert list(threaded.reducts(limit=20_000)) == expected[:20_000]
    written = threaded.reducts(out=tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_text().splitlines() == list(map(" ".join, expected))
    assert written.by_column == threaded.count().by_column


def test_a_listing_stops_at_100_000_and_says_so():
    with collecting_notes() as notes:
        found = secim.find_reducts(*ENDLESS)
    assert (found.count, found.stopped, found.shortest_size) == (100_000, "limit", None)
    assert "the listing stops at 100,000" in notes[0]


def test_a_stream_that_is_dropped_ends_its_threads():
    before = set(threading.enumerate())
    assert_reducts_of(ENDLESS, list(islice(secim.Discernibility(*ENDLESS, jobs=2).stream(), 5)))
    for thread in set(threading.enumerate()) - before:
        thread.join(30)
        assert not thread.is_alive()


def test_effort_stops_at_the_same_point_every_time():
    first, second = (secim.find_reducts(*ENDLESS, count=True, effort=1, jobs=1) for _ in range(2))
    assert (first.stopped, first.core) == ("effort", ())
    assert first.count == second.count > 0
    with pytest.raises(StoppedError):
        list(secim.Discernibility(*ENDLESS, timeout=1e-9).stream())


def test_compiling_does_not_count_against_a_timeout(monkeypatch):
    monkeypatch.setattr(time, "perf_counter", lambda: now)
    now = 0
    budget = Budget(timeout=1)
    with event.trigger_event("numba:compile"):
        with event.trigger_event("numba:compile"):
            now += 10
        budget.check()
    budget.check()
    now += 2
    with pytest.raises(StoppedError):
        budget.check()


def test_a_timeout_does_not_wait_for_a_solver_that_never_yields(root):
    clauses = root / "specs/data/clauses.hg"
    secim.find_reducts(clauses)
    found = secim.find_reducts(clauses, solver=solvers.Stuck(), timeout=1)
    assert (found.stopped, list(found)) == ("timeout", [("1", "4")])


@pytest.mark.parametrize("route", ["pairs", "sampled"])
def test_an_unfinished_shortest_gives_its_best_set_and_a_lower_bound(route):
    found = secim.find_reducts(*ENDLESS, shortest=True, effort=2, route=route)
    assert (found.complete, found.shortest_size) == (False, None)
    assert 1 <= found.lower_bound < found.cost == len(found[0])
    assert_reducts_of(ENDLESS, found[:1])


def test_too_many_clauses_are_not_built_for_a_limited_question(monkeypatch):
    monkeypatch.setattr("secim.reducts.clauses.candidate_check._CLAUSE_LIMIT", 300)
    table = noise(300, 40)
    found = secim.find_reducts(*table, limit=1000)
    assert (found.count, found.route, found.clauses, found.core) == (1000, "sampled", None, ())
    assert len(set(found)) == 1000
    assert_reducts_of(table, found[::100])
    assert list(secim.find_reducts(*table, limit=10)) == found[:10]


def test_too_many_clauses_are_built_for_a_count(monkeypatch):
    expected = secim.find_reducts(*MANY, count=True)
    monkeypatch.setattr("secim.reducts.clauses.candidate_check._CLAUSE_LIMIT", 100)
    monkeypatch.setattr("secim.reducts.clauses.source.LISTING_LIMIT", 50)
    found = secim.find_reducts(*MANY, count=True)
    assert (found.clauses, found.by_column) == (expected.clauses, expected.by_column)


@pytest.mark.parametrize("levels", [5, 300, 70_000])
@pytest.mark.parametrize("missing", ["value", "any"])
def test_both_routes_agree_on_a_tall_table(levels, missing):
    X, y = noise(6000, 11, 4)
    X = np.c_[X, noise(6000, 1, levels)[0]].astype(float)
    X[::50, 3] = np.nan
    auto, pairs = (secim.find_reducts(X, y, missing=missing, route=r) for r in ["auto", "pairs"])
    assert (auto.route, auto.clauses, list(auto)) == ("sampled", pairs.clauses, list(pairs))


def test_tables_with_astronomical_counts_give_a_few_reducts(public_data):
    frame = pl.read_csv(public_data / "uci/madelon.csv")
    table = frame[:, :-1].to_numpy(), frame[:, -1].rank("dense").to_numpy()
    assert_reducts_of(table, secim.find_reducts(*table, limit=3)[:])


def test_a_cluster_gives_the_same_answer_and_order_though_a_worker_dies(dask_cluster):
    local = secim.Discernibility(*MANY)
    with connect(dask_cluster.address, (), Registry) as client:
        remote = secim.Discernibility(*MANY, cluster=client)
        assert remote.count().by_column == local.count().by_column
        stream = remote.stream()
        first = next(stream)
        dask_cluster.workers[0].kill()
        assert [first, *stream] == list(local.stream())
