import os
import subprocess
import sys

HELPER = "import secim\n\n@secim.kernel\ndef step():\n    return {}\n"
CALLER = """
import secim
from helper import step

@secim.kernel
def twice():
    return 2 * step()
"""


def twice(folder, **environment):
    command = [sys.executable, "-B", "-c", "import caller; print(caller.twice())"]
    return int(subprocess.check_output(command, cwd=folder, env=os.environ | environment))


def test_editing_a_helper_in_another_file_recompiles_its_caller(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    for value in (1, 5):
        (tmp_path / "helper.py").write_text(HELPER.format(value))
        assert twice(tmp_path) == 2 * value


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "helper.py").write_text(HELPER.format(1))
    blocked = tmp_path / "__pycache__"
    blocked.touch()
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    assert twice(tmp_path, **places) == 2
