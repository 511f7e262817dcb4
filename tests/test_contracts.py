"""Every built-in component passes the checks that plugin authors run."""

import gzip

import polars as pl
import pyreadstat
import pytest
from scipy.io import savemat

from secim.api.registry import HOOKS, installed
from secim.testing import check_model, check_reader, check_selector, check_solver
from tests.studies import quick

# scikit-learn warns of what the samples are meant to be: constant, narrow, ill-conditioned.
pytestmark = pytest.mark.filterwarnings("ignore:::sklearn")

# Options that suit the samples, or that keep a search short.
SELECTOR_OPTIONS = {
    "annealing": {"steps": 4, "neighbours": 4},
    "ant-colony": {"ants": 4, "rounds": 3},
    "boruta": {"max_rounds": 14, "model": {"use": "forest", "trees": 5}},
    "exhaustive": {"max_columns": 2},
    "fixed": {"columns": ["x0"]},
    "genetic": {"population": 4, "generations": 3},
    "sklearn": {"estimator": "SelectKBest", "params": {"k": 2, "score_func": "f_regression"}},
    "stability": {"halves": 4},
    "swarm": {"particles": 4, "rounds": 3},
}
MODEL_OPTIONS = {
    "forest": {"trees": 5},
    "sklearn": {"estimator": "RidgeClassifier"},
}

TABLE = pl.DataFrame({"boy": [1.5, None, 3.25], "şehir": ["Iğdır", "Van", None], "n": [1, 2, 3]})
TEXT = "1.5,Iğdır,1\n?,Van,2\n3.25,?,3\n"
ARFF_HEADER = (
    "@relation r\n@attribute boy real\n@attribute şehir {Iğdır,Van}\n@attribute n integer\n@data\n"
)
NUMBERS = pl.DataFrame({"x1": [1.5, 0.0, 0.0], "x2": [0.0, 2.0, 0.0], "label": [1, -1, 1]})
WORDS = TABLE.with_columns(pl.col("n").cast(float)).rename({"şehir": "city"})
EXPECTED = {"libsvm": NUMBERS, "matlab": NUMBERS, "spss": WORDS, "stata": WORDS}
MAT = {"X": NUMBERS[:, :2].to_numpy(), "names": ["x1", "x2"], "label": [1, -1, 1]}
SAMPLES = {
    "libsvm": ("t.svm", lambda path: path.write_text("+1 1:1.5\n-1 2:2\n1\n")),
    "matlab": ("t.mat", lambda path: savemat(path, MAT)),
    "spss": ("t.sav", lambda path: pyreadstat.write_sav(WORDS, path)),
    "stata": ("t.dta", lambda path: pyreadstat.write_dta(WORDS, path)),
    "arff": ("t.arff", lambda path: path.write_bytes((ARFF_HEADER + TEXT).encode())),
    "csv": ("t.csv.gz", lambda path: path.write_bytes(gzip.compress(TABLE.write_csv().encode()))),
    "excel": ("t.xlsx", TABLE.write_excel),
    "parquet": ("t.parquet", TABLE.write_parquet),
    "uci": ("t.data", lambda path: path.write_bytes(("boy,şehir,n\n" + TEXT).encode())),
}


def every(kind):
    return pytest.mark.parametrize(
        "name", [each.component.name for each in installed().offers(kind)]
    )


def test_every_plugin_loads_and_no_names_clash():
    assert installed().broken == {}
    assert installed().clashes() == []


@pytest.mark.parametrize("kind", HOOKS)
def test_every_option_is_described(kind):
    for offer in installed().offers(kind):
        for key, field in offer.component.model_fields.items():
            assert field.description, f"{offer.component.name}: {key}"


@every("selector")
def test_selector(name):
    check_selector(quick(name) | SELECTOR_OPTIONS.get(name, {}))


@every("model")
def test_model(name):
    check_model({"use": name, **MODEL_OPTIONS.get(name, {})})


@every("solver")
def test_solver(name):
    check_solver(name, examples=40 if name == "sympy" else 200)


@every("reader")
def test_reader(name, tmp_path):
    file, write = SAMPLES[name]
    write(tmp_path / file)
    check_reader(name, tmp_path / file, EXPECTED.get(name, TABLE))
