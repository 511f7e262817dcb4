"""The kernel cache is used while it is right, and never otherwise."""

import os
import subprocess
import sys

import pytest

from tests.full_disk import python_on_a_full_disk

CALLER = """
import secim
{imports}

@secim.kernel
def twice(x):
    return 2 * x * {factor}
"""
SCRIPT = """
from caller import twice
print(int(twice(1) + twice(0.0)), sum(twice.dispatcher.stats.cache_hits.values()))
"""
INTRINSIC = """
from numba import types
from numba.extending import intrinsic
from knobs import VALUE

@intrinsic
def step(_):
    return types.int64(), lambda context, *_: context.get_constant(types.int64, VALUE)
"""
LATE_IMPORT = INTRINSIC.replace("from knobs import VALUE\n", "").replace(
    "    return", "    from knobs import VALUE\n    return"
)
OVERLOAD = """
from numba.extending import overload
from knobs import VALUE

def step(): ...

@overload(step)
def _():
    return lambda: VALUE
"""
FACTORY = """
import secim
from knobs import VALUE

def make(value):
    return secim.kernel(lambda: value)

other, step = make(100), make(VALUE)
other()
"""
KERNEL = "import secim, knobs\n@secim.kernel\ndef step({}):\n    return {}"
ROUTES = {
    "imported constant": ("from knobs import VALUE", "VALUE", ""),
    "module attribute": ("import helper", "helper.knobs.VALUE", "import knobs"),
    "derived array": (
        "from helper import TABLE",
        "TABLE[1000]",
        "import knobs, numpy\nTABLE = numpy.zeros(2000)\nTABLE[1000] = knobs.VALUE",
    ),
    "kernel": ("from helper import step", "step()", KERNEL.format("", "knobs.VALUE")),
    "default": ("import helper", "helper.step()", KERNEL.format("value=knobs.VALUE", "value")),
    "comprehension": ("from knobs import VALUE", "sum([VALUE for _ in range(1)])", ""),
    "intrinsic": ("from helper import step", "step()", INTRINSIC),
    "late import": ("from helper import step", "step()", LATE_IMPORT),
    "overload": ("from helper import step", "step()", OVERLOAD),
    "closure": ("from helper import step", "step()", FACTORY),
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Write a kernel that gets a value from `knobs.py` by one of the `ROUTES`."""
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)

    def write(value, route="imported constant"):
        imports, factor, helper = ROUTES[route]
        files = {"caller": CALLER.format(imports=imports, factor=factor), "helper": helper}
        for name, source in (files | {"knobs": f"VALUE = {value}"}).items():
            file = tmp_path / f"{name}.py"
            if not file.exists() or file.read_text() != source:
                file.write_text(source)

    return write


def twice(folder, **environment):
    """The kernel's answer in a new process, and how many of its two signatures were loaded."""
    command = [sys.executable, "-B", "-c", SCRIPT]
    output = subprocess.check_output(command, cwd=folder, env=os.environ | environment)
    return tuple(map(int, output.split()))


@pytest.mark.parametrize("route", ROUTES)
def test_the_cache_lasts_until_an_input_changes(project, tmp_path, route):
    project(1, route)
    assert twice(tmp_path, PYTHONHASHSEED="1") == (2, 0)
    assert twice(tmp_path, PYTHONHASHSEED="2") == (2, 2)
    project(5, route)
    assert twice(tmp_path) == (10, 0)


def flipped(content):
    return content[:-3000] + bytes(byte ^ 1 for byte in content[-3000:-2000]) + content[-2000:]


@pytest.mark.parametrize(
    ("ending", "damage"),
    [
        ("nbi", lambda content: content[:40]),
        ("nbc", lambda content: content[:40]),
        ("nbc", flipped),
    ],
    ids=["short index", "short code", "flipped bits"],
)
def test_a_damaged_cache_is_mended(project, tmp_path, ending, damage):
    project(1)
    twice(tmp_path)
    for file in tmp_path.rglob(f"*.{ending}"):
        file.write_bytes(damage(file.read_bytes()))
    assert [twice(tmp_path), twice(tmp_path)] == [(2, 0), (2, 2)]


def test_the_code_for_another_signature_is_not_loaded(project, tmp_path):
    """Two processes that compile at once can give their files the same name."""
    project(1)
    twice(tmp_path)
    first, second = tmp_path.rglob("*.nbc")
    second.write_bytes(first.read_bytes())
    assert twice(tmp_path) == (2, 1)


@pytest.mark.parametrize("most_bytes", [0, 4000], ids=["no room", "room for the index alone"])
def test_a_full_disk_stops_nothing_and_leaves_no_old_code_in_use(project, tmp_path, most_bytes):
    project(1)
    twice(tmp_path)
    project(5)
    done = python_on_a_full_disk(most_bytes, "-c", SCRIPT, cwd=tmp_path)
    assert done.stdout.split() == ["10", "0"], done.stderr
    assert twice(tmp_path) == (10, 0)


def test_kernels_run_where_no_cache_can_be_written(project, tmp_path):
    project(1)
    blocked = tmp_path / "__pycache__"
    blocked.touch()
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    assert twice(tmp_path, **places) == (2, 0)
