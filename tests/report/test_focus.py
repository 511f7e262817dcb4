"""What is drawn of a large result."""

from secim.report import row_limits as focus
from secim.study.result import Verdict
from tests.report.samples import result, row, wide


def test_a_grid_crowds_out_neither_other_selectors_nor_the_recommended_row():
    verdict = Verdict(beats_baseline=True, best="f[k=1]", recommended="f[k=200]", text="")
    shown = focus.leading(wide().model_copy(update={"verdict": verdict}), 16)
    others = [f"other{number}" for number in range(11)]
    assert shown.names == ["all", "f[k=1]", "f[k=2]", "f[k=200]", *others, "forward"]
    assert shown.total == 313


def test_only_a_grids_suffix_is_taken_off_a_name():
    names = ["f[k=1,m.x=[1, 2]]", "[red]", "a[0]", "a[0][k=1]"]
    assert [row(name, [], 0.5).selector for name in names] == ["f", "[red]", "a[0]", "a[0]"]


def test_the_frontier_follows_the_metrics_direction():
    scores = {"abcd": 0.7, "a": 0.6, "ab": 0.8, "abc": 0.5, "bc": 0.8}
    rows = [row(name, list(name), test) for name, test in scores.items()]
    assert focus.frontier(result(rows), 9).names == ["a", "ab"]
    assert focus.frontier(result(rows, greater_is_better=False), 9).names == ["a", "abc"]


def test_a_large_selection_does_not_hide_a_small_one():
    many = [f"c{number}" for number in range(100)]
    rows = [row("large", many, 0.5), row("again", many, 0.5), row("small", ["z"], 0.5)]
    assert focus.commonest_columns(rows, 3) == (["c0", "c1", "z"], 101)
