"""Specs with several tables, models and metrics."""

import logging
from typing import ClassVar

import numpy as np
import polars as pl
import pytest
from scipy import stats

import secim
from secim.report.page import write_report
from secim.study.ranks import Ranking
from tests.studies import mixed_frame, spec_of

SELECTORS = {"top": {"use": "f-test", "k": 2}, "search": {"use": "forward", "k": 1}}
MODELS = {"linear": "logistic", "tree": {"use": "tree", "max_depth": 2}}


class Counting(secim.Selector):
    """Counts its calls."""

    name = "counting"
    calls: ClassVar[list] = []

    def select(self, data):
        self.calls.append(len(data.y))
        return secim.Selection(("signal",))


@pytest.fixture
def spec(tmp_path):
    for seed in range(3):
        mixed_frame(seed=seed).write_csv(tmp_path / f"t{seed}.csv")
    return spec_of(
        SELECTORS, {"path": tmp_path / "t?.csv"}, models=MODELS, metric=["accuracy", "log_loss"]
    )


def test_each_study_is_the_one_that_its_own_spec_gives(spec, tmp_path):
    comparison = secim.run(spec, jobs=1)
    for model, table in MODELS.items():
        alone = secim.run(spec_of(SELECTORS, {"path": tmp_path / "t1.csv"}, model=table), jobs=1)
        for row in alone.results:
            own = comparison["t1", model][row.name]
            assert (own.test, own.splits) == (row.test, row.splits)
    assert comparison.to_frame().height == 3 * 2 * 2 * 3
    losses = comparison.to_frame().filter(model="linear", metric="log_loss")
    expected = stats.rankdata(losses["test"].to_numpy().reshape(3, 3), axis=1).mean(axis=0)
    assert list(comparison.rankings[1].mean_ranks.values()) == pytest.approx(expected)


@pytest.mark.parametrize("split", [{"folds": 3, "repeats": 1}, {"use": "leave-one-out"}])
def test_a_further_metric_scores_as_it_would_alone(split):
    def run(metric):
        spec = spec_of({"one": {"use": "fixed", "columns": ["signal"]}}, metric=metric, split=split)
        return secim.run(spec, mixed_frame(30), jobs=1)

    both = run(["accuracy", "roc_auc", "log_loss"])
    for name in ("roc_auc", "log_loss"):
        assert both["one"].other_tests[name] == pytest.approx(run(name)["one"].test)
        assert name in str(both)


def test_a_cluster_gives_the_same_ranks(spec, dask_cluster):
    spec["data"]["path"] = spec["data"]["path"].with_name("t0*")
    remote = secim.run(spec, scheduler=dask_cluster.address)
    assert remote.rankings == secim.run(spec, jobs=1).rankings


def test_a_selector_that_fails_is_named_and_is_not_ranked(spec):
    spec["selectors"] = SELECTORS | {
        "bad": {"use": "sklearn", "estimator": "SelectKBest", "params": {"score_func": "chi2"}}
    }
    comparison = secim.run(spec, jobs=1)
    assert len(comparison.failed) == 6
    assert list(comparison.rankings[0].mean_ranks) == ["all", "top", "search"]
    assert "Failed: table 't0', model 'linear': bad" in str(comparison)


def test_models_share_a_selection_that_needs_none(spec):
    Counting.calls.clear()
    secim.run(spec | {"selectors": {"it": Counting()}}, jobs=1)
    assert len(Counting.calls) == 3 * 4  # For each table, three folds and all rows.


def test_a_table_that_fails_is_named_and_the_rest_finish(spec, tmp_path):
    spec["datasets"] = {"t1": {"target": "absent"}, "../gone": {"path": tmp_path / "gone.csv"}}
    comparison = secim.run(spec, out=tmp_path / "run", report=False, jobs=1)
    assert {each.dataset for each in comparison.failed} == {"t1", "../gone"}
    assert comparison.rankings[0].tables == ("t0", "t2")
    assert "Failed: table 't1', model 'linear'" in str(comparison)
    assert "With 2 tables, no pair could be shown to differ" in str(comparison)
    write_report(tmp_path / "run", markdown=True)
    assert "absent" in (tmp_path / "run/scores.md").read_text("utf-8")
    assert all(".." not in each.folder for each in comparison.studies)


def test_the_folder_resumes_reports_and_fits(spec, tmp_path, caplog):
    spec["selectors"] = {"a|b_": SELECTORS["top"]}
    first = secim.run(spec, out=(out := tmp_path / "run"), report=False, jobs=1)
    with caplog.at_level(logging.INFO, "secim"):
        again = secim.run(spec, out=out, report=False, jobs=1)
    assert caplog.text.count("Reusing 7 of 7 jobs") == 6
    assert first.to_json() == again.to_json() == secim.Comparison.load(out).to_json()
    assert pl.read_csv(out / "pairs.csv").height == 4
    write_report(out / "studies/t0/tree")
    write_report(out, svg=True, markdown=True, latex=True)
    page, markdown, latex = (
        (out / name).read_text("utf-8") for name in ("report.html", "scores.md", "scores.tex")
    )
    assert 'href="./studies/t0/tree/report.html"' in page
    assert r"| Table | all | a\|b\_ |" in markdown
    assert r"$\pm$" in latex
    assert secim.Result.load(out / "studies/t0/tree").fit("a|b_").model_name_ == "tree"
    with pytest.raises(secim.InputError, match="several studies"):
        secim.Result.load(out)
    secim.run(spec_of(), mixed_frame(), out=out, report=False, jobs=1)
    assert secim.Comparison.load(out / "earlier/1").to_json() == first.to_json()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model": "tree"}, "not both"),
        ({"models": {"use": "tree"}}, "a table of its own"),
        ({"models": {"a": "logistic", "b": "tre"}}, "model 'b'.*Did you mean 'tree'"),
        ({"data": {"path": "none/*.csv", "target": "y"}}, "no file matches"),
        ({"metric": ["f1", "f1"]}, "no study could be run"),
    ],
)
def test_a_slip_in_the_spec_is_refused(spec, change, message):
    with pytest.raises(secim.InputError, match=message):
        secim.run(spec | change, jobs=1)


def test_the_tests_across_tables():
    rng = np.random.default_rng(0)
    merits = rng.normal(size=(12, 4)) + np.array([9, 0, 0.1, -9])
    ranking = Ranking.of("m", "accuracy", list("abcdefghijkl"), list("wxyz"), merits)
    assert ranking.friedman == pytest.approx(stats.friedmanchisquare(*merits.T).pvalue)
    assert ranking.pairs[3].p_value == pytest.approx(stats.wilcoxon(*merits.T[1:3]).pvalue)
    assert (ranking.pairs[0].wins, ranking.pairs[0].adjusted) == (12, pytest.approx(6 / 2**11))
    assert list(map(set, ranking.cliques)) == [{"x", "y"}]
    assert "w beats" in ranking.conclusion


@pytest.mark.parametrize("n_selectors", [2, 3, 6])
def test_the_tables_needed_are_the_fewest_that_can_show_a_difference(n_selectors):
    def ranking(n_tables):
        merits = np.outer(np.arange(1, n_tables + 1), np.arange(n_selectors)) * 1.0
        return Ranking.of(
            "m", "r2", list(map(str, range(n_tables))), list("abcdef")[:n_selectors], merits
        )

    needed = ranking(1).tables_needed
    assert ranking(needed).differing
    assert not ranking(needed - 1).differing


def test_the_better_of_a_pair_is_the_one_that_its_test_favours():
    close = [[0.5, 0.499, 0.4995, 0.4994, 0.4993]] * 6
    clear = [[0.8, 0.81 + each / 1000, 0.5, 0.51, 0.52] for each in range(17)]
    ranking = Ranking.of(
        "m", "r2", list(map(str, range(23))), list("ABCDE"), np.array(close + clear)
    )
    assert ranking.order[0] == "A"
    assert "B beats A" in ranking.conclusion


def test_no_table_is_dropped_and_no_summary_is_lost(spec, tmp_path):
    mixed_frame(classes=3).write_csv(other := tmp_path / "other.csv")
    spec |= {"datasets": {"more": {"path": other}}, "metric": ["accuracy", "roc_auc"]}
    spec |= {"selectors": {"every": {"use": "f-test", "k": 6}}}
    spec["data"]["path"] = tmp_path / "t0.csv"
    first = secim.run(spec, out=tmp_path / "run", report=False, jobs=1)
    assert [each.tables for each in first.rankings[:2]] == [("t0", "more"), ("t0",)]
    assert {each.lead for each in first.rankings} == {"all, every share the best mean rank"}
    mixed_frame(seed=9).write_csv(other)
    secim.run(spec, out=tmp_path / "run", report=False, jobs=1)
    assert secim.Comparison.load(tmp_path / "run/earlier/1").to_json() == first.to_json()
