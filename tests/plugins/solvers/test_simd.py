"""The operations that depend on the processor, against plain Python."""

import os
import platform
import re
import subprocess
import sys

import numba
import numpy as np
import pytest

from secim_plugins.solvers.bitset import instructions
from secim_plugins.solvers.bitset.simd import append, deposit_bits, extract_bits, load


def appended(values, wanted):
    out = np.zeros_like(values)
    return out[: append(out, 0, load(values, 0), load(wanted, 0))]


@numba.njit
def squeezed_and_spread(word, mask):
    return extract_bits(word, mask), deposit_bits(word, mask)


@pytest.mark.parametrize("as_for_avx512", [False, True])
@pytest.mark.parametrize("dtype", [np.uint32, np.uint64])
def test_append_keeps_the_wanted_lanes_in_order(dtype, as_for_avx512, monkeypatch):
    if as_for_avx512:  # LLVM expands that form for any processor.
        monkeypatch.setattr(instructions, "_has", lambda context, feature: True)
    compiled = numba.njit(appended)
    values = np.random.default_rng(0).integers(1 << 63, size=4).view(dtype)
    for pattern in range(1 << len(values)):
        wanted = (pattern & 1 << np.arange(len(values))).astype(dtype)
        assert compiled(values, wanted).tolist() == values[wanted > 0].tolist()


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


@pytest.mark.skipif(platform.machine() not in {"x86_64", "AMD64"}, reason="compiles for x86")
def test_a_processor_with_avx512_compresses_between_registers():
    """On Zen 4, the form that writes straight to memory is microcoded, and very slow."""
    script = (
        f"import numba, runpy; appended = runpy.run_path({__file__!r})['appended']\n"
        "for array in numba.uint32[::1], numba.uint64[::1]:\n"
        "    print(*numba.njit((array, array))(appended).inspect_asm().values())"
    )
    target = {"NUMBA_CPU_NAME": "znver4", "NUMBA_CPU_FEATURES": "+avx2,+avx512f,+avx512vl"}
    assembly = subprocess.check_output(
        [sys.executable, "-c", script], env={**os.environ, **target}, text=True
    )
    assert set(re.findall(r"(vpcompress.)\s+%ymm\d+, (.)", assembly)) == {
        ("vpcompressd", "%"),
        ("vpcompressq", "%"),
    }
