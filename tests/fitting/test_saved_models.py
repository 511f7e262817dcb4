"""A saved model predicts as it did, needs nothing else, and runs no code of the file's."""

import json
import os
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import polars as pl
import pytest
import skops.io
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

import secim
from tests.studies import MODELS, mixed_frame, spec_of, task_of

PREDICT = """
import pathlib, numpy, polars, secim
rows = polars.read_parquet("new.parquet")
for path in pathlib.Path().glob("*.secim"):
    model, methods = secim.load(path), ("predict_proba", "decision_function", "predict")
    numpy.save(path.stem, next(getattr(model, m) for m in methods if hasattr(model, m))(rows))
"""
PLUGIN = """
import numpy as np, secim

class Shares(secim.Predictor):
    def __init__(self, shares):
        self.shares = shares
    def predict(self, X):
        return np.tile(self.shares, (len(X), 1))

class Prior(secim.Model):
    name = "prior"
    def fit(self, data):
        return Shares(np.bincount(data.y) / len(data.y))

@secim.hookimpl
def secim_models():
    return [Prior]
"""


def new_rows():
    """With gaps where the training rows had none, a new level and the columns reversed."""
    frame = mixed_frame(50, seed=7).drop("y")
    gaps = frame.with_columns(
        pl.when(pl.int_range(50) % 7 > 0).then(pl.col("signal", "day", "flag"))
    )
    return gaps.with_columns(pl.col("colour").replace("a", "new"))[:, ::-1]


def scores(model, rows):
    methods = ("predict_proba", "decision_function", "predict")
    return next(getattr(model, name) for name in methods if hasattr(model, name))(rows)


def every_model():
    for name in MODELS:
        for classes in (0, 2, 3):
            estimator = "LogisticRegression" if classes else "GradientBoostingRegressor"
            options = {"sklearn": {"estimator": estimator, "scale": True}, "forest": {"trees": 3}}
            model = secim.Model.named({"use": name, **options.get(name, {})})
            if task_of(classes) in model.tasks:
                frame = mixed_frame(classes=classes)
                estimator = (secim.Classifier if classes else secim.Regressor)(None, model=model)
                yield f"{name}-{classes}", estimator.fit(frame.drop("y"), frame["y"])


def test_every_model_predicts_the_same_in_a_fresh_process(tmp_path):
    models = dict(every_model())
    for name, model in models.items():
        model.save(tmp_path / f"{name}.secim")
    new_rows().write_parquet(tmp_path / "new.parquet")
    subprocess.run([sys.executable, "-c", PREDICT], cwd=tmp_path, check=True)
    for name, model in models.items():
        assert np.array_equal(np.load(tmp_path / f"{name}.npy"), scores(model, new_rows())), name


def test_the_models_of_format_1_still_predict_the_same(root):
    folder = root / "tests/fixtures/model-format-1"
    expected = json.loads((folder / "predictions.json").read_text())
    assert {name.rpartition("-")[0] for name in expected} >= {
        "boosting",
        "forest",
        "knn",
        "logistic",
    }
    for name, due in expected.items():
        np.testing.assert_allclose(
            scores(secim.load(folder / f"{name}.secim"), new_rows()[:8]), due
        )
    model = secim.load(folder / "run.secim")
    assert (model.honest_score_.selector, model.honest_score_.metric) == ("top", "r2")
    assert model.get_params()["target_transform"] == "log"


@pytest.fixture
def saved(tmp_path):
    secim.run(spec_of(), mixed_frame(), jobs=1).fit("top").save(tmp_path / "model.secim")
    return tmp_path / "model.secim"


def rewrite(path, files=None, **keys):
    with zipfile.ZipFile(path) as archive:
        content = {name: archive.read(name) for name in archive.namelist()} | (files or {})
    content["model.json"] = json.dumps(json.loads(content["model.json"]) | keys)
    with zipfile.ZipFile(path, "w") as archive:
        for name, each in content.items():
            archive.writestr(name, each)


def test_it_carries_its_score_and_versions(saved):
    model, row = secim.load(saved), secim.run(spec_of(), mixed_frame(), jobs=1)["top"]
    assert (model.columns_, model.honest_score_.test) == (row.columns, row.test)
    assert model.honest_score_.interval == row.interval
    assert model.versions_["numpy"] == np.__version__
    assert (
        pickle.loads(pickle.dumps(model)).predict(new_rows()).tolist()
        == model.predict(new_rows()).tolist()
    )


def test_any_damage_is_an_error_or_changes_nothing(saved):
    whole, due = saved.read_bytes(), secim.load(saved).predict_proba(new_rows())
    flipped = (
        whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :] for at in range(0, len(whole), 23)
    )
    n_errors = 0
    for content in [b"", b"text", whole[:-30], pickle.dumps([]), *flipped]:
        saved.write_bytes(content)
        try:
            assert np.array_equal(secim.load(saved).predict_proba(new_rows()), due)
        except secim.InputError as error:
            n_errors += "model.secim" in str(error)
    assert n_errors > len(whole) / 46


def test_a_later_format_asks_for_an_upgrade(saved):
    rewrite(saved, format=2)
    with pytest.raises(secim.InputError, match="format 2: upgrade secim"):
        secim.load(saved)


@pytest.mark.parametrize(
    "predictor",
    [
        {"object": ["subprocess", "Popen", None]},
        {"object": ["secim.__main__", "main", None]},
        {"object": ["secim.io.files", "Path", None]},
        {"object": ["this", "s", None]},
        {"skops": "estimator"},
        {"array": "pickled"},
    ],
    ids=str,
)
def test_a_file_cannot_name_other_code(saved, predictor, tmp_path):
    np.save(tmp_path / "pickled.npy", np.array([FunctionTransformer()], dtype=object))
    files = {"estimator": skops.io.dumps(FunctionTransformer(os.getcwd))}
    rewrite(
        saved, files | {"pickled": (tmp_path / "pickled.npy").read_bytes()}, predictor=predictor
    )
    with pytest.raises(secim.InputError, match=r"needs the class|would use .*getcwd|is damaged"):
        secim.load(saved)
    assert "this" not in sys.modules


def doubled(X):
    return 2 * X


def test_a_pipeline_is_saved_and_your_own_code_needs_trust(tmp_path):
    frame, path = mixed_frame(), tmp_path / "model.secim"
    texts = make_column_selector(dtype_exclude="number")

    def fitted(function):
        columns = make_column_transformer(
            (OneHotEncoder(handle_unknown="ignore"), texts),
            (FunctionTransformer(function), ["signal"]),
        )
        pipeline = make_pipeline(columns, LGBMClassifier(n_estimators=5, verbose=-1))
        return secim.Classifier("f-test", k=2, model=pipeline).fit(frame.drop("y"), frame["y"])

    (model := fitted(np.tanh)).save(path)
    assert np.array_equal(
        secim.load(path).predict_proba(new_rows()), model.predict_proba(new_rows())
    )
    fitted(doubled).save(path)
    with pytest.raises(secim.InputError, match=r"would use .*doubled"):
        secim.load(path)
    assert secim.load(path, trusted=[f"{__name__}.doubled"]).columns_ == model.columns_
    with pytest.raises(secim.InputError, match="A lambda cannot be saved"):
        fitted(lambda X: X).save(path)
    assert secim.load(path, trusted=[f"{__name__}.doubled"]).columns_ == model.columns_


def test_a_plugins_model_needs_only_its_plugin_even_once_that_is_edited(cli, tmp_path):
    (tmp_path / "prior.py").write_text(PLUGIN)
    mixed_frame().write_parquet(tmp_path / "t.parquet")
    spec = spec_of(data={"path": tmp_path / "t.parquet"}, model="prior")
    secim.run(spec, plugins=[tmp_path / "prior.py"], out=tmp_path / "run", report=False, jobs=1)
    cli("fit", "run", "--selector=top", "--out=m", "--plugin=prior.py")
    assert "--plugin" in cli("predict", "m", "t.parquet", "--out=p.csv", status=2).stderr
    (tmp_path / "prior.py").write_text(PLUGIN + "# Edited.")
    cli("predict", "m", "t.parquet", "--out=p.csv", "--plugin=prior.py")
    assert set(pl.read_csv(tmp_path / "p.csv")["probability_1"]) == {0.5}
