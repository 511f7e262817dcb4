"""Compiling counts in no reported time."""

from types import SimpleNamespace

import pytest
from numba.core import event

import secim
from tests.studies import mixed_frame, spec_of


def test_a_selectors_seconds_leave_out_the_compiling_of_its_kernels(monkeypatch):
    class Compiling(secim.Selector):
        name = "compiling"

        def select(self, data):
            elapsed.append(2)
            with event.trigger_event("numba:compile"):
                elapsed.append(1000)
            return secim.Selection(data.columns[:1])

    elapsed = []
    monkeypatch.setattr(
        "secim.kernels.clock.time", SimpleNamespace(perf_counter=lambda: sum(elapsed))
    )
    row = secim.run(spec_of({"it": Compiling()}), mixed_frame(), jobs=1)["it"]
    assert row.seconds == pytest.approx(2 * len(row.splits))
