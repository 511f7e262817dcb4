"""Approximations, local reducts, rules and other relations: published values, and brute force."""

import datetime as dt
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import secim
from secim.reducts.rules import induction
from tests.reducts.definitions import minimal

HIRING = pl.read_csv(Path(__file__).parents[2] / "specs/data/hiring.csv")
RELATIONS = [{}, {"missing": "any"}, {"neighbourhood": 0.25}, {"dominance": True}]


class Drawn:
    """A random table, and the definitions on it. Its numbers span 0 to 4, so a radius is 1."""

    def __init__(self, seed, **options):
        rng = np.random.default_rng(seed)
        height, width = rng.choice([3, 8, 16, 30]), rng.integers(1, 6)
        X = rng.integers(5, size=(height, width)) // rng.choice([1, 1, 4], width) * 1.0
        X[rng.random(X.shape) < rng.choice([0, 0.1])] = np.nan
        X[0], X[1] = 0, 4
        self.X, self.y, self.options = X, rng.integers(rng.integers(2, 5), size=height), options
        self.table = secim.Discernibility(X, self.y, jobs=1, **options)
        self.rows = range(height)
        self.subsets = [s for size in range(width + 1) for s in combinations(range(width), size)]

    def matches(self, one, other, subset):
        lower, higher = sorted([one, other], key=lambda row: self.y[row])

        def match(a, b):
            if np.isnan([a, b]).any():
                return self.options.get("missing") == "any" or np.isnan([a, b]).all()
            if "dominance" in self.options:
                return a >= b
            return abs(a - b) <= ("neighbourhood" in self.options)

        return all(match(self.X[lower, each], self.X[higher, each]) for each in subset)

    def possible(self, row, subset=None):
        subset = self.subsets[-1] if subset is None else subset
        return {self.y[other] for other in self.rows if self.matches(row, other, subset)}

    def degree(self, subset):
        return np.mean([len(self.possible(row, subset)) == 1 for row in self.rows])

    def local_reducts(self, row):
        whole = self.possible(row)
        return minimal([each for each in self.subsets if self.possible(row, each) == whole])

    def rules(self):
        found = set()
        for row in self.rows:
            for reduct in self.local_reducts(row):
                matched = Counter(
                    self.y[each] for each in self.rows if self.matches(row, each, reduct)
                )
                values = tuple((f"x{each}", _value(self.X[row, each])) for each in reduct)
                for label, n in matched.items():
                    found.add((values, label, n, n / matched.total(), n / (self.y == label).sum()))
        return found


def _value(cell):
    return None if np.isnan(cell) else cell


def positions(reducts):
    return sorted(tuple(int(name[1:]) for name in each) for each in reducts)


def plain(rules):
    return [
        (
            tuple((each.column, each.value) for each in rule.conditions),
            rule.label,
            rule.support,
            rule.confidence,
            rule.coverage,
        )
        for rule in rules
    ]


@pytest.mark.parametrize("options", RELATIONS)
def test_approximations_follow_their_definition(options):
    for seed in range(15):
        drawn = Drawn(seed, **options)
        subset = drawn.subsets[seed % len(drawn.subsets)]
        found = drawn.table.dependency([f"x{each}" for each in subset])
        possible = [drawn.possible(row, subset) for row in drawn.rows]
        assert found.degree == drawn.degree(subset)
        for label in set(drawn.y):
            assert found.lower[label] == [row for row in drawn.rows if possible[row] == {label}]
            assert found.upper[label] == [row for row in drawn.rows if label in possible[row]]
        for column in subset:
            lost = found.degree - drawn.degree(set(subset) - {column})
            assert found.significance[f"x{column}"] == pytest.approx(lost)


@pytest.mark.parametrize("options", RELATIONS)
def test_local_reducts_follow_their_definition(options):
    for seed in range(15):
        drawn = Drawn(seed, **options)
        found = drawn.table.local(row := seed % len(drawn.y)).reducts()
        assert positions(found) == drawn.local_reducts(row)
        assert found.cross_check == "passed"


@pytest.mark.parametrize("route", ["pairs", "sampled"])
@pytest.mark.parametrize("options", RELATIONS[2:])
def test_reducts_under_a_relation_keep_the_consistent_rows(options, route):
    for seed in range(10):
        drawn = Drawn(seed, **options, preserve="positive", route=route)
        degrees = {each: drawn.degree(each) for each in drawn.subsets}
        found = drawn.table.reducts()
        assert positions(found) == minimal(
            [s for s in degrees if degrees[s] == max(degrees.values())]
        )
        assert found.cross_check == "passed"


def test_a_relation_holds_past_one_word_of_columns():
    X = np.zeros((3, 70))
    X[1, 69], X[2, 69], X[1, 3] = 0.05, 1, 1
    assert list(secim.find_reducts(X, [0, 1, 1], neighbourhood=0.1)) == [("x3", "x69")]


@pytest.mark.parametrize("by_length", [False, True])
@pytest.mark.parametrize("options", RELATIONS[:2])
def test_the_rules_are_the_local_reducts_without_repeats(options, by_length, monkeypatch):
    if by_length:
        monkeypatch.setattr(induction, "_QUICK_LENGTH", 1)
    for seed in range(20):
        drawn = Drawn(seed, **options)
        expected, streamed = drawn.rules(), plain(drawn.table.stream_rules())
        assert Counter(streamed) == Counter(expected) == Counter(plain(drawn.table.rules()))
        assert [len(each[0]) for each in streamed] == sorted(len(each[0]) for each in expected)
        some = drawn.table.rules(max_length=2, min_support=2, min_coverage=0.3, min_confidence=0.5)
        assert set(plain(some)) == {
            each
            for each in expected
            if len(each[0]) <= 2 <= each[2] and each[3] >= 0.5 and each[4] >= 0.3
        }


@pytest.mark.parametrize("options", RELATIONS[:2])
def test_a_cover_has_minimal_rules_that_match_every_row(options):
    for seed in range(20):
        drawn = Drawn(seed, **options)
        cover = plain(drawn.table.rules(cover=True))
        assert set(cover) <= drawn.rules()
        for cells, label in zip(drawn.X, drawn.y, strict=True):
            allowed = [
                {_value(each)} if not (options and np.isnan(each)) else range(5) for each in cells
            ]
            assert any(
                own == label and all(value in allowed[int(name[1:])] for name, value in values)
                for values, own, *_ in cover
            )


def test_the_hiring_table():
    table = secim.Discernibility(HIRING, "Decision")
    found = table.dependency("Experience")
    assert found.degree == 0.75
    assert found.lower == {"Accept": [1, 2, 3], "Reject": [4, 5, 7]}
    assert found.upper["Accept"] == [0, 1, 2, 3, 6]
    assert (len(table.rules()), len(table.rules(cover=True))) == (16, 4)
    assert str(table.rules(classes="Reject")[0]) == "Experience = Low -> Reject"
    limited = table.rules(limit=3)
    assert (limited.stopped, [len(each.conditions) for each in limited]) == ("limit", [1, 1, 1])


@pytest.mark.parametrize(
    ("name", "count", "cover"),
    [
        ("zoo", 722, 10),
        ("tic-tac-toe", 2858, 22),
        ("mushroom", 3635, 12),
        ("lymphography", 6794, 28),
    ],
)
def test_the_counts_of_rseslib(name, count, cover, public_data):
    frame = pl.read_csv(public_data / "uci" / f"{name}.csv")
    table = secim.Discernibility(frame, frame.columns[-1])
    assert len(table.rules()) == count
    assert len(table.rules(cover=True)) <= cover


def test_rules_speak_of_intervals_dates_and_gaps():
    days = [dt.date(2024, 1, each) for each in (1, 2, 9, 10, 9)]
    X = {"size": [1.0, 2.0, 4.0, 8.0, None], "day": days}
    table = secim.Discernibility(X, list("aabbc"), discretise="quantile", bins=2)
    assert {str(each) for each in table.rules()} == {
        "size <= 3 -> a",
        "day <= 2024-01-02 -> a",
        "size > 3 -> b",
        "size is missing -> c",
    }


def test_the_example_of_dominance():
    rows = ["mmbb", "gmbm", "mgbm", "bmgb", "bbmb", "bmmm", "ggbg", "gmmm", "mmgg", "gmgg"]
    X = dict(zip("pqry", map(list, zip(*rows, strict=True)), strict=True))
    reversed_order = {"order": list("gmb"), "descending": ["*"]}
    for options in ({"order": list("bmg")}, reversed_order):
        table = secim.Discernibility(X, "y", dominance=True, **options)
        found = table.dependency()
        assert set(range(10)).difference(*found.lower.values()) == {3, 5}
        assert (found.degree, list(table.reducts())) == (0.8, [("p", "q", "r")])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dominance": True}, "classes in order"),
        ({"dominance": True, "order": ["Reject", "Accept"]}, "'Diploma' holds"),
        ({"order": ["a"]}, "only dominance"),
        ({"neighbourhood": 0.1, "discretise": "mdl"}, "without cutting"),
    ],
)
def test_a_relation_that_cannot_hold_is_refused(options, message):
    with pytest.raises(secim.InputError, match=message):
        secim.Discernibility(HIRING, "Decision", **options)


def greedy_cuts(X, y):
    pairs = {pair for pair in combinations(range(len(y)), 2) if y[pair[0]] != y[pair[1]]}
    cuts, codes = (
        [(column, cut) for column in range(X.shape[1]) for cut in np.unique(X[:, column])],
        0 * X,
    )

    def parted(cut):
        return {(a, b) for a, b in pairs if (X[a, cut[0]] > cut[1]) != (X[b, cut[0]] > cut[1])}

    while done := parted(best := max(cuts, key=lambda cut: len(parted(cut)))):
        pairs -= done
        codes[:, best[0]] += X[:, best[0]] > best[1]
    return codes


def test_cuts_from_discernibility_are_the_greedy_ones_and_make_no_conflict():
    for seed in range(20):
        drawn = Drawn(seed, discretise="discernibility")
        assert drawn.table.dependency().degree == drawn.degree(drawn.subsets[-1])
        X = np.nan_to_num(drawn.X)
        assert (secim.discretise(X, drawn.y, "discernibility") == greedy_cuts(X, drawn.y)).all()


def test_an_approximate_reduct_says_what_it_reached():
    found = secim.Discernibility(HIRING, "Decision").greedy(approximate=0.1)
    assert (found[0], found.discerned, found.dependency) == (("Experience",), 15 / 16, 0.75)


def test_an_estimate_is_near_the_count_and_its_interval_covers():
    rng = np.random.default_rng(0)
    table = secim.Discernibility(rng.integers(3, size=(70, 42)), rng.integers(2, size=70))
    exact, estimates = table.count(), [table.estimate(seed=seed) for seed in range(10)]
    assert all(each.estimate == pytest.approx(exact.count, rel=0.05) for each in estimates)
    assert sum(each.interval[0] < exact.count < each.interval[1] for each in estimates) >= 8
    for name, share in estimates[0].column_shares.items():
        assert share.share == pytest.approx(exact.by_column[name] / exact.count, abs=0.02)
    assert table.estimate(seed=0).estimate == estimates[0].estimate


@pytest.mark.parametrize("preserve", ["pairs", "positive"])
@pytest.mark.parametrize("options", RELATIONS)
def test_a_small_estimate_is_exact_even_from_clauses_that_are_not_minimised(
    options, preserve, monkeypatch
):
    counts = [Drawn(seed, **options, preserve=preserve).table.count().count for seed in range(10)]
    monkeypatch.setattr("secim.reducts.clauses.candidate_check._CLAUSE_LIMIT", -1)
    monkeypatch.setattr("secim.reducts.clauses.source._FEW_PAIRS", -1)
    for seed, count in enumerate(counts):
        assert Drawn(seed, **options, preserve=preserve).table.estimate().interval == (count, count)


def test_an_order_holds_for_numbers_and_booleans_too():
    X = {"price": [1, 2, 3], "ok": [False, True, True], "grade": [1, 2, 3]}

    def degree(**order):
        return secim.Discernibility(X, "grade", dominance=True, order=order).dependency().degree

    assert (degree(), degree(grade=[3, 2, 1])) == (1, 0)
    assert degree(grade=[3, 2, 1], price=["3", "2", "1"], ok=["true", "false"]) == 1
    with pytest.raises(secim.InputError, match="'price' holds '3'"):
        degree(price=[2, 1])
