"""The lesson's two tables, from its two specs, through the real command."""

import io
import json
import subprocess
import sys

import pytest
from rich.console import Console

import secim
from secim.report.terminal import show

TABLE = {
    "all": (25, 0.8968, 0.8135, None),
    "suzgec": (10, 0.8823, 0.8056, -0.0079),
    "sarmalayici": (4, 0.8241, 0.7579, -0.0556),
    "gomulu": (14, 0.8995, 0.8254, 0.0119),
    "elle": (13, 0.8876, 0.8254, 0.0119),
}
LEAKS = {
    "fark[k=2]": (0.8320, 0.7262, 0.8069, 0.7460, 0.0198),
    "fark[k=4]": (0.8307, 0.7421, 0.8241, 0.7460, 0.0040),
    "fark[k=8]": (0.8704, 0.6667, 0.8479, 0.7381, 0.0714),
}


def figures(row, *keys):
    return tuple(None if row[key] is None else round(row[key], 4) for key in keys)


def test_the_comparison(cli, root):
    result = json.loads(cli("run", root / "specs/ders.toml", "--json", "--no-report").stdout)
    rows = {row["name"]: row for row in result["results"]}
    assert (result["format"], result["metric"]) == (1, "accuracy")
    assert round(result["baseline"], 4) == 0.7579
    assert {
        name: (len(row["columns"]), *figures(row, "train", "test", "gain"))
        for name, row in rows.items()
    } == TABLE
    wrapper, embedded = rows["sarmalayici"], rows["gomulu"]
    assert wrapper["columns"] == ["not_uzunluk", "hane_memnuniyet", "memnuniyet", "not_sozcuk"]
    assert figures(wrapper, "claimed", "inflation") == (0.8413, 0.0833)
    first = ["oynaklik", "a_muhur", "ort_tuketim", "sozlesme_yasi", "not_uzunluk"]
    assert embedded["columns"][:5] == first
    assert embedded["scores"][:5] == pytest.approx([0.216, 0.204, 0.145, 0.076, 0.056], abs=5e-4)


def test_the_leak_experiment(cli, root):
    plugin = ["--plugin", root / "specs/gurultu.py"]
    done = cli("run", root / "specs/ders-sizinti.toml", *plugin, "--json", "--no-report")
    keys = "train", "test", "leaky_train", "leaky_test", "leak"
    rows = json.loads(done.stdout)["results"][1:]
    assert {row["name"]: figures(row, *keys) for row in rows} == LEAKS


def test_the_terminal_shows_every_figure_even_when_narrow(root):
    screen = io.StringIO()
    show(secim.run(root / "specs/ders.toml"), Console(file=screen, width=50))
    for _, *scores in TABLE.values():
        assert all(f"{score:.4f}" in screen.getvalue() for score in scores if score)
    assert all(figure in screen.getvalue() for figure in ("0.8413", "+0.0833"))


def test_only_the_wrapper_learned_from_the_validation_rows(root):
    result = secim.run(root / "specs/ders.toml")
    used = {row.name: sum(stop - start for start, stop in row.rows) for row in result.results}
    assert used == {"all": 756, "suzgec": 756, "sarmalayici": 1008, "gomulu": 756, "elle": 756}


def test_it_imports_no_scikit_learn_and_says_when_it_compiles(root, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "kernels"))
    command = [sys.executable, "-X", "importtime", "-m", "secim", "run", root / "specs/ders.toml"]

    def logged(out):
        arguments = [*command, "--no-report", "--out", tmp_path / out]
        return subprocess.run(arguments, capture_output=True, text=True, check=True).stderr

    cold, warm = logged("cold"), logged("warm")
    assert "Compiling" in cold
    assert "Compiling" not in warm
    assert not [name for name in (" sklearn", " sympy", " matplotlib") if name in cold + warm]
