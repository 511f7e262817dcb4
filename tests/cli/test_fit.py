"""``secim fit`` and ``secim predict``."""

import numpy as np
import polars as pl
import pytest

import secim
from tests.studies import mixed_frame, spec_of


@pytest.fixture
def run(tmp_path):
    frame = mixed_frame().with_columns(y=pl.col("y").replace_strict({0: "good", 1: "bad"}))
    frame.write_csv(tmp_path / "train.csv", separator=";", decimal_comma=True)
    spec = spec_of(data={"path": tmp_path / "train.csv", "decimal": ","}, tolerance=0.1)
    return secim.run(spec, out=tmp_path / "run", report=False, jobs=1)


def test_a_run_becomes_predictions_without_its_table(cli, run, tmp_path):
    assert "Its honest accuracy is" in cli("fit", "run", "--out", "m.secim").stderr
    (tmp_path / "train.csv").unlink()
    (tmp_path / "new.csv").write_text("id;colour;signal\n007;red;2,500\n008;;\n009;green;-1,250\n")
    cli("predict", "m.secim", "new.csv", "--keep", "id", "--out", "p.parquet")
    written = pl.read_parquet(tmp_path / "p.parquet")
    assert written.columns == ["id", "prediction", "probability_bad", "probability_good"]
    assert written["id"].to_list() == ["007", "008", "009"]
    rows, model = {"colour": ["red", None, "green"], "signal": [2.5, None, -1.25]}, run.fit()
    assert written["prediction"].to_list() == model.predict(rows).tolist()
    assert np.array_equal(written[:, 2:].to_numpy(), model.predict_proba(rows))


def test_a_changed_table_is_pointed_out_and_a_moved_one_can_be_named(cli, run, tmp_path):
    (tmp_path / "train.csv").rename(tmp_path / "moved.csv")
    assert "give it with --table" in cli("fit", "run", "--out=m", status=2).stderr
    assert "not the table" not in cli("fit", "run", "--out=m", "--table=moved.csv").stderr
    lines = (tmp_path / "moved.csv").read_text().splitlines()
    (tmp_path / "train.csv").write_text("\n".join(lines[:-5]))
    assert "not the table as the run had it" in cli("fit", "run", "--out=m").stderr


def test_refusals_lose_nothing(cli, run, tmp_path):
    run.fit().save(tmp_path / "m")
    (tmp_path / "new.csv").write_text("signal;other\n1;2\n")
    before = {path: path.read_bytes() for path in tmp_path.glob("**/*.*") if path.is_file()}
    for arguments, message in [
        (["fit", "run", "--out=train.csv"], "the input itself"),
        (["fit", "run", "--out=run/result.json"], "the input itself"),
        (["fit", "run", "--out=m", "--selector=tpo"], "Did you mean 'top'"),
        (["predict", "m", "new.csv", "--out=new.csv"], "the input itself"),
        (["predict", "m", "new.csv", "--out=p.csv"], "new.csv: the table lacks 1 of the 2 columns"),
        (["predict", "new.csv", "train.csv", "--out=p.csv"], "is not a model that secim saved"),
    ]:
        assert message in cli(*arguments, status=2).stderr
    assert before == {path: path.read_bytes() for path in tmp_path.glob("**/*.*") if path.is_file()}


def test_a_workbook_gets_numbers(cli, run, tmp_path):
    (model := run.fit()).save(tmp_path / "m")
    cli("predict", "m", "train.csv", "--out", "p.xlsx")
    written = pl.read_excel(tmp_path / "p.xlsx")[:, 1:].to_numpy()
    np.testing.assert_allclose(written, model.predict_proba(mixed_frame()), rtol=1e-9)
