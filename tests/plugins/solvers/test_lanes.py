"""The operations that depend on the processor, against plain Python."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from secim_plugins.solvers.bitset.lanes import append, deposit_bits, extract_bits, load


@numba.njit
def appended(values, wanted):
    out = np.zeros_like(values)
    return out[: append(out, 0, load(values, 0), load(wanted, 0))]


@numba.njit
def squeezed_and_spread(word, mask):
    return extract_bits(word, mask), deposit_bits(word, mask)


@pytest.mark.parametrize("dtype", [np.uint32, np.uint64])
def test_append_keeps_the_wanted_lanes_in_order(dtype):
    values = np.random.default_rng(0).integers(1 << 63, size=4).view(dtype)
    for pattern in range(1 << len(values)):
        wanted = (pattern & 1 << np.arange(len(values))).astype(dtype)
        assert appended(values, wanted).tolist() == values[wanted > 0].tolist()


def test_bits_are_extracted_and_deposited():
    drawn = np.random.default_rng(0).integers(1 << 64, size=(100, 3), dtype=np.uint64)
    for word, first, second in drawn:
        for mask in [first, first & second, first | second, first ^ first, first | ~first]:
            places = list(enumerate(place for place in range(64) if int(mask) >> place & 1))
            assert squeezed_and_spread(word, mask) == (
                sum((int(word) >> place & 1) << rank for rank, place in places),
                sum((int(word) >> rank & 1) << place for rank, place in places),
            )


def test_the_same_holds_on_a_processor_without_vector_extensions(root):
    command = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "not processor"]
    environment = {**os.environ, "NUMBA_CPU_NAME": "generic"}
    done = subprocess.run(command, cwd=root, env=environment, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout.decode()
