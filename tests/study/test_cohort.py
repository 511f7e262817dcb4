"""The outside cohort."""

import pandas as pd
import polars as pl
import pyreadstat
import pytest
from sklearn.metrics import roc_auc_score

import secim
from secim.io.writing import write_frame
from tests.studies import mixed_frame, spec_of, timeless

COHORT = mixed_frame(60, seed=5)


def run(cohort=COHORT, **arguments):
    spec = spec_of(data={"test": cohort}, metric="roc_auc")
    return secim.run(spec, mixed_frame(), jobs=1, **arguments)


def test_its_score_is_that_of_the_final_model():
    result = run(COHORT[:, ::-1])
    for row in result.results:
        probabilities = result.fit(row.name).predict_proba(COHORT)[:, 1]
        assert row.cohort == pytest.approx(roc_auc_score(COHORT["y"], probabilities))
        assert row.cohort_interval[0] < row.cohort < row.cohort_interval[1]
    assert (result.cohort_rows, result.cohort_baseline) == (60, 0.5)
    assert "Outside cohort (60 rows" in str(result)


def test_it_has_no_say_in_anything_else():
    def without_cohort(result):
        tables = timeless(result.model_dump())
        rows = [row | {"cohort": None, "cohort_interval": None} for row in tables["results"]]
        return tables | {"results": rows, "cohort_rows": None, "cohort_baseline": None}

    flipped = run(COHORT.with_columns(pl.col("signal") * 1000, y=1 - pl.col("y")))
    assert flipped["top"].cohort < 0.5
    assert without_cohort(flipped) == without_cohort(run()) == without_cohort(run(None))


def test_a_file_is_read_like_the_table_and_a_new_one_reuses_every_job(tmp_path, caplog):
    for name, frame in [("train", mixed_frame()), ("a", COHORT), ("b", COHORT[:40])]:
        text = frame.write_csv(separator=";", decimal_comma=True, null_value="yok")
        (tmp_path / f"{name}.csv").write_text(text)
    for name, n_rows in [("a", 60), ("b", 40)]:
        (tmp_path / "spec.toml").write_text(
            f'metric = "roc_auc"\nselectors.top = {{ use = "f-test", k = 2 }}\n'
            '[data]\npath = "train.csv"\n'
            f'target = "y"\ntest = "{name}.csv"\nna_values = ["yok"]\n'
        )
        with caplog.at_level("INFO"):
            result = secim.run(tmp_path / "spec.toml", out=tmp_path / "run", jobs=1)
        assert result["top"].cohort == pytest.approx(run(COHORT[:n_rows])["top"].cohort)
    assert "Reusing 32 of 32 jobs" in caplog.text
    assert "Outside cohort" in (tmp_path / "run/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("cohort", "message"),
    [
        (COHORT.drop("day"), "lacks 1 of the 6 columns that are needed: 'day'"),
        (COHORT.drop("y"), "needed: 'y'"),
        (COHORT.with_columns(y=pl.col("y") + 1), "'y' holds '2', but the training rows' classes"),
        (COHORT.filter(y=1), "its rows lack a class, so roc_auc is undefined"),
    ],
)
def test_one_that_cannot_be_scored_is_refused_before_any_fit(cohort, message):
    with pytest.raises(secim.InputError, match=f"data.test: .*{message}"):
        run(cohort)


def test_training_rows_in_it_are_pointed_out():
    assert not any("cohort" in note for note in run().notes)
    notes = run(pl.concat([COHORT, mixed_frame()[:20]])).notes
    assert any("20 of the cohort's 80 rows are training rows too" in note for note in notes)


@pytest.mark.parametrize("ending", ["csv", "tsv", "parquet"])
def test_a_marker_of_missing_cells_holds_in_every_format(tmp_path, ending):
    table, cohort = (mixed_frame(seed=seed).select("gappy", "signal", "y") for seed in (0, 1))
    table.fill_null(-999).write_csv(tmp_path / "table.csv")
    write_frame(cohort.fill_null(-999), path := tmp_path / f"cohort.{ending}")
    data = {"path": tmp_path / "table.csv", "na_values": ["-999"]}
    marked, plain = (
        secim.run(spec_of(data=data | {"test": each}, metric="log_loss"), jobs=1)
        for each in (path, cohort)
    )
    assert marked["top"].cohort == pytest.approx(plain["top"].cohort)
    model = plain.fit("top")
    assert (model.predict_proba(cohort.fill_null(-999)) == model.predict_proba(cohort)).all()


def test_a_labelled_column_is_read_as_in_training(tmp_path):
    """Each file has one column with an unlabelled value, and it is another in each."""
    frame = pd.DataFrame({"q": [1, 2] * 30, "r": [1, 1, 2] * 20, "y": [0, 1] * 30})
    frame["id"] = range(60)
    labels = {name: {1: "poor", 2: "good"} for name in "qr"}
    for name, column in {"table": "r", "cohort": "q"}.items():
        odd = frame.assign(**{column: [9, *frame[column][1:]]})
        pyreadstat.write_sav(odd, tmp_path / f"{name}.sav", variable_value_labels=labels)
    data = {"path": tmp_path / "table.sav", "test": tmp_path / "cohort.sav"}
    assert secim.run(spec_of(data=data), jobs=1)["top"].cohort > 0.98


@pytest.mark.parametrize(("role", "message"), [("group", "same groups"), ("time", "a forecast")])
def test_groups_and_times_of_the_training_rows_are_pointed_out(role, message):
    table, cohort = (mixed_frame(seed=seed).with_row_index("n") for seed in (0, 1))
    for shift, is_noted in [(0, True), (1000, False)]:
        data = {role: "n", "test": cohort.with_columns(pl.col("n") + shift)}
        notes = secim.run(spec_of(data=data), table, jobs=1).notes
        assert any(message in each for each in notes) == is_noted
