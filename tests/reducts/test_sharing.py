"""One table, asked from several threads or sent to another process."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import secim

QUESTIONS = [
    lambda table: set(table.reducts()),
    lambda table: set(table.stream()),
    lambda table: set(table.reducts(shortest=True)),
    lambda table: table.count(avoid=["x1"]).by_column,
    lambda table: set(table.clauses()),
    lambda table: bool(table.check(["x0", "x1"])),
    lambda table: table.core(),
]


def new_table(route="sampled"):
    X = np.random.default_rng(0).integers(4, size=(3000, 16))
    return secim.Discernibility(X, X[:, :3].sum(axis=1) % 3, route=route)


@pytest.mark.parametrize("route", ["pairs", "sampled"])
def test_threads_get_the_answers_that_each_would_get_alone(route):
    expected = [ask(new_table(route)) for ask in QUESTIONS]
    for table in (new_table(route) for _ in range(3)):
        with ThreadPoolExecutor(len(QUESTIONS)) as pool:
            asked = [pool.submit(ask, table) for ask in QUESTIONS]
        assert [each.result() for each in asked] == expected


def test_an_unfinished_stream_holds_up_no_other_thread():
    table = new_table()
    stream = table.stream()
    first = next(stream)
    with ThreadPoolExecutor(1) as pool:
        everything = pool.submit(table.reducts).result(timeout=300)
    assert [first, *stream] == list(everything)


def test_a_table_can_be_pickled():
    assert list(pickle.loads(pickle.dumps(new_table())).reducts()) == list(new_table().reducts())
