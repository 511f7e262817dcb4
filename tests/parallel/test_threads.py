"""A task uses one thread, and the user's process gets its threads back afterwards."""

import json
import os
import subprocess
import sys

import joblib
import lightgbm
import pytest

import secim
from secim.parallel.thread_limits import default_jobs, one_thread
from tests.studies import mixed_frame, spec_of

LATE_IMPORT = """
import json, os, sys
from threadpoolctl import threadpool_info
import secim
from tests.studies import mixed_frame, spec_of

def threads():
    return {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}

class Late(secim.Selector):
    name = "late"

    def select(self, data):
        import sklearn.ensemble
        during.append(threads())
        return secim.Selection(data.columns[:1])

during, before, environment = [], threads(), dict(os.environ)
if sys.argv[1] == "run":
    secim.run(spec_of({"it": Late()}), mixed_frame(), jobs=1)
import sklearn.ensemble
print(json.dumps([before, during, threads(), dict(os.environ)]))
"""


def test_libraries_that_a_task_loads_are_limited_for_the_run_alone(root):
    def threads(action):
        command = [sys.executable, "-c", LATE_IMPORT, action]
        return json.loads(subprocess.check_output(command, cwd=root))

    before, during, *after = threads("run")
    assert during[0].keys() > before.keys()
    assert {count for counts in during for count in counts.values()} == {1}
    assert after == threads("import")[2:]


@pytest.mark.parametrize("params", [{}, {"n_jobs": -1}])
def test_lightgbm_trains_with_one_thread(monkeypatch, params):
    asked, start = [], lightgbm.Booster.__init__

    def spy(self, params=None, **options):
        asked.append((params or {}).get("num_threads"))
        start(self, params, **options)

    monkeypatch.setattr(lightgbm.Booster, "__init__", spy)
    model = {"use": "sklearn", "estimator": "lightgbm.LGBMClassifier", "params": params}
    assert not secim.run(spec_of(model=model), mixed_frame(), jobs=1).failed
    assert set(asked) == {1}


def test_limits_that_overlap_end_with_the_last_and_hide_no_core_from_secim():
    cores, environment = joblib.cpu_count(), dict(os.environ)
    first, second = one_thread(), one_thread()
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        assert (default_jobs(), joblib.cpu_count()) == (cores, 1)
    assert dict(os.environ) == environment
