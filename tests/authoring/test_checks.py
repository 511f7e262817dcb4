"""The contract checks catch the mistakes that they are for, and say what to do."""

import functools
import itertools
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import pytest

import secim
from secim.testing import ContractError, check_model, check_reader, check_selector, check_solver

CALLS = itertools.count()


class FaultySelector(secim.Selector):
    """A selector with one mistake."""

    name = "faulty"
    fault: str

    def select(self, data):
        scores = np.where(data.constant, 0, data.X.var(axis=0))
        match self.fault:
            case "writes":
                data.X[:] = 0
            case "forces a write":
                data.X.base.flat[0] += 1
            case "drifts":
                scores += next(CALLS)
            case "sorts by name":
                return secim.Selection(sorted(data.columns)[:1])
            case "invents":
                return secim.Selection(["nothing"])
            case "gives nan":
                return secim.Selection(data.columns, np.where(data.constant, np.nan, scores))
            case "favours constants":
                scores = -scores
            case "needs two columns":
                scores[0] += 0 * scores[1]
            case "refuses":
                raise secim.InputError("no")
        return secim.Selection.top(2, data.columns, scores)


class Undescribed(FaultySelector):
    pass


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("writes", "read-only.*work on a copy"),
        ("forces a write", "work on a copy|different answers"),
        ("drifts", "two calls gave different answers"),
        ("sorts by name", "Break ties by position"),
        ("invents", "unknown columns"),
        ("gives nan", "NaN or infinite"),
        ("favours constants", "ranks a constant column above"),
        ("needs two columns", "selector 'faulty', on a single column, with two classes: it raised"),
        ("refuses", "on a plain table"),
    ],
)
def test_a_faulty_selector_is_caught(fault, message):
    with pytest.raises(ContractError, match=message):
        check_selector(FaultySelector(fault=fault))


def test_a_component_needs_help_of_its_own():
    with pytest.raises(ContractError, match="no docstring"):
        check_selector(Undescribed(fault=""))


class FaultyModel(secim.Model):
    """A model that scores each class by the sum of a row, with one mistake."""

    name = "faulty"
    fault: str

    @property
    def gives_probabilities(self):
        return self.fault == "boasts"

    def fit(self, data):
        n_outputs = len(set(data.y)) if self.fault == "counts classes" else data.n_classes
        factor = 2 if self.fault == "reads the metric" and data.metric.needs == "ranks" else 1
        return Sums(self.fault, n_outputs if data.n_classes else 1, factor)

    def subset_predictor(self, fold):
        return SubsetSums(self.fit(fold.train), fold.validation.X)


@dataclass
class Sums(secim.Predictor):
    fault: str
    n_outputs: int
    factor: int

    def predict(self, X):
        X = X - X.mean(axis=0) if self.fault == "centres" else X
        return np.outer(self.factor * X.sum(axis=1), np.arange(1, self.n_outputs + 1))


@dataclass
class SubsetSums(secim.SubsetPredictor):
    sums: Sums
    X: np.ndarray

    def predict(self, subsets):
        most = 2 if self.sums.fault == "cuts corners" else None
        return np.stack([self.sums.predict(self.X[:, subset[:most]]) for subset in subsets])


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("boasts", "not probabilities"),
        ("counts classes", r"a class with no rows.*shape \(40, 3\)"),
        ("centres", "depends on the rows beside it"),
        ("reads the metric", "depends on data.metric"),
        ("cuts corners", "subset predictor differs from refitting"),
    ],
)
def test_a_faulty_model_is_caught(fault, message):
    with pytest.raises(ContractError, match=message):
        check_model(FaultyModel(fault=fault))


class FaultySolver(secim.ReductSolver):
    """The default solver, with one mistake."""

    name = "faulty"
    fault: str

    def solve(self, clauses, query):
        found = np.concatenate(
            list(secim.ReductSolver.named("bitset").solve(clauses, secim.Query()))
        )
        yield {
            "drops": found[:3],
            "repeats": found.repeat(2, axis=0),
            "has one word": found[:, :1],
            "wavers": np.roll(found, next(CALLS), axis=0),
        }.get(self.fault, found)

    def count(self, clauses, query):
        return super().count(clauses, secim.Query() if self.fault == "counts all" else query)

    def cheapest(self, clauses, query):
        for bound in super().cheapest(clauses, query):
            yield replace(bound, lower=0.0) if self.fault == "proves nothing" else bound

    def parts(self, clauses, query):
        return [query] * (2 if self.fault == "overlaps" else 1)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("drops", "solve misses the reducts"),
        ("repeats", "solve repeats"),
        ("has one word", r"Use clauses.pack"),
        ("wavers", "differ in their order"),
        ("counts all", "count must obey the query"),
        ("proves nothing", "cheapest must end on"),
        ("overlaps", "over its parts, repeats"),
    ],
)
def test_a_faulty_solver_is_caught(fault, message):
    with pytest.raises(ContractError, match=message):
        check_solver(FaultySolver(fault=fault))


@functools.cache
def remembered(path):
    return pl.read_csv(path, glob=False)


class FaultyReader(secim.Reader):
    """A CSV reader with one mistake."""

    name = "faulty"
    fault: str

    def read(self, path):
        if self.fault == "litters":
            path.with_suffix(".index").touch()
        if self.fault == "caches":
            return remembered(path)
        frame = pl.read_csv(
            next(path.parent.glob(path.name)) if self.fault == "globs" else path.read_bytes()
        )
        return {"gives nan": frame.fill_null(np.nan), "gives rows": frame.rows()}.get(
            self.fault, frame
        )


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("litters", "wrote to the file or beside it"),
        ("caches", "Keep no cache"),
        ("globs", "on the same file named"),
        ("gives nan", "null, not NaN"),
        ("gives rows", "not a Polars DataFrame"),
    ],
)
def test_a_faulty_reader_is_caught(fault, message, tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1.5,x\n,y\n2.5,z\n")
    with pytest.raises(ContractError, match=message):
        check_reader(FaultyReader(fault=fault), tmp_path / "t.csv")
