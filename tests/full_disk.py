"""A disk that fills up, as a process sees it: no file can grow past a size."""

import os
import subprocess
import sys

_LIMITED = """
import os, resource, sys
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]),) * 2)
os.execv(sys.executable, [sys.executable, "-B", *sys.argv[2:]])
"""


def python_on_a_full_disk(most_bytes, *arguments, cwd, **environment):
    command = [sys.executable, "-c", _LIMITED, *map(str, [most_bytes, *arguments])]
    return subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True, check=False
    )
