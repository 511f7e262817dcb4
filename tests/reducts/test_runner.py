"""A part that is advanced a moment at a time, by workers that may lose their memory of it."""

from types import SimpleNamespace

import numpy as np
import pytest

import secim
from secim.parallel import dask
from secim.reducts.solving import runner
from tests.reducts.solvers import Plain

CLAUSES = secim.Clauses.of([{0, 1}, {2, 3}, {4, 5}], 6)


@pytest.fixture(params=[None, 1, 3])
def forgetful(request, monkeypatch):
    """A cluster on which each task yields once, and whose worker is replaced after some task."""
    monkeypatch.setattr(dask, "_TASK_SECONDS", -1)
    monkeypatch.setattr("distributed.get_worker", lambda: SimpleNamespace(address="here"))
    tasks = []

    def submit(task, *arguments, **_):
        if len(tasks) == request.param:
            dask._suspended.clear()
        tasks.append(task)
        return task(*arguments)

    cluster = dask.Cluster(SimpleNamespace(scheduler=None), packages=())
    cluster.submit, cluster.result = submit, lambda finished: finished
    return cluster


def test_each_reduct_arrives_once_and_in_order(forgetful):
    found = np.vstack(list(runner._remote_batches(forgetful, Plain(), secim.Query(), CLAUSES)))
    assert found.tolist() == CLAUSES.pack(Plain().reducts(CLAUSES)).tolist()


def test_each_reduct_is_counted_once(forgetful):
    tallies = list(runner._remote_tallies(forgetful, Plain(), secim.Query(), CLAUSES))
    assert sum(tally.by_column for tally in tallies).tolist() == [4] * 6
