"""A part that is advanced a moment at a time, by workers that may lose their memory of it."""

from types import SimpleNamespace

import numpy as np
import pytest

import secim
from secim.reducts.solving import dask as remote
from tests.reducts.solvers import Plain

CLAUSES = secim.Clauses.of([{0, 1}, {2, 3}, {4, 5}], 6)


@pytest.fixture(params=[None, 1, 3])
def forgetful(request, monkeypatch):
    """A cluster on which each task yields once, and whose worker is replaced after some task."""
    monkeypatch.setattr(remote, "_TASK_SECONDS", -1)
    monkeypatch.setattr("distributed.get_worker", lambda: SimpleNamespace(address="here"))
    tasks = []

    def submit(task, *arguments, **_):
        if len(tasks) == request.param:
            remote._begun.clear()
        tasks.append(task)
        return task(*arguments)

    cluster = SimpleNamespace(submit=submit, result=lambda finished: finished)
    return remote.Remote(cluster, Plain(), CLAUSES, jobs=1)


def test_each_reduct_arrives_once_and_in_order(forgetful):
    found = np.vstack(list(forgetful.batches(secim.Query())))
    assert found.tolist() == CLAUSES.pack(Plain().reducts(CLAUSES)).tolist()


def test_each_reduct_is_counted_once(forgetful):
    tallies = list(forgetful.tallies(secim.Query()))
    assert sum(tally.by_column for tally in tallies).tolist() == [4] * 6
