"""The Python interface to reducts."""

from __future__ import annotations

import copy
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np

from secim.api.clauses import masks_of
from secim.api.solver import Query, ReductSolver
from secim.arrays import BoolArray
from secim.data.positions import matching_columns, positions_of
from secim.errors import InputError, unknown_name_message
from secim.io.files import require_writable
from secim.notes import note
from secim.parallel.budget import Budget, StoppedError
from secim.parallel.forking import require_working_polars
from secim.reducts.clauses.local import LocalClauses
from secim.reducts.clauses.source import ClauseSource, TableClauses
from secim.reducts.decision_table.approximations import (
    approximations,
    dependency_degree,
    significances,
)
from secim.reducts.decision_table.table import DecisionTable
from secim.reducts.enumeration import Enumeration, limited
from secim.reducts.options import (
    LISTING_LIMIT,
    EncodingOptions,
    GreedyOptions,
    Heuristic,
    Limits,
    ReductOptions,
    RuleOptions,
    Sampling,
    Subsampling,
    is_clause_file,
    validated_options,
)
from secim.reducts.results import (
    Answer,
    ColumnSets,
    Dependency,
    Estimate,
    Names,
    ReductCheck,
    Reducts,
    Rules,
)
from secim.reducts.rules.induction import Induction
from secim.reducts.rules.rule import Rule
from secim.reducts.sinks import DistinctSets, Listing, Sink
from secim.reducts.solving.dynamic import by_stability, redundant_columns, subsample_votes
from secim.reducts.solving.estimate import Samples
from secim.reducts.solving.greedy import coverage_of, greedy_reduct, share_discerned
from secim.reducts.solving.runner import SolverRunner

if TYPE_CHECKING:
    from distributed import Client

File: TypeAlias = str | PathLike[str] | None
Sets = TypeVar("Sets", bound=ColumnSets)

_CLAUSES_PER_BATCH = 4096
_ESTIMATE_SECONDS = 60


class Discernibility:
    """A table, ready for questions about its reducts. What one question learns, the next reuses.

    A reduct is a minimal set of columns that tells apart the rows of different classes as well as
    all the columns do. `X` is a pandas or Polars frame, a dict of columns, an array, or the path of
    a ``.hg`` file of clauses. `y` is the target's values or its name in `X`; without it, the
    reducts are the table's keys.

    - `preserve`: what to keep where identical rows conflict: every discernible pair
      (``"pairs"``), the generalised ``"decision"``, or the ``"positive"`` region.
    - `missing`: a missing cell is a ``"value"`` of its own, or matches ``"any"`` value.
    - `discretise`: numbers are ``"exact"``, or cut by ``"mdl"`` or ``"discernibility"``, or into
      `bins` (5) by ``"quantile"`` or ``"width"``. The `categorical` columns are never cut.
    - `neighbourhood`: instead, numbers match within this share of their column's range.
    - `dominance`: instead, columns and classes are ordered, and a better row may not have a worse
      class. `order` lists levels from the worst, for all text or in a dict by column, and in the
      `descending` columns less is better.
    - `route`: ``"pairs"`` or ``"sampled"``, to overrule the choice of how clauses are found.
    - `jobs`: threads, by default one for each core; or `cluster`, a Dask client.
    - `timeout`: seconds for each question; `effort`: steps of work, the same on any machine. These
      and Ctrl-C give what was found so far, with ``complete`` false.

    Threads may share one: their questions take turns.

    >>> table = Discernibility({"a": [0, 0, 1], "b": [0, 1, 1], "c": [5, 6, 6]}, [0, 1, 0])
    >>> table.reducts()
    <2 Reducts: ('a', 'b'), ('a', 'c')>
    >>> table.core(), table.check(["b", "c"]).witness
    (('a',), (1, 2))
    """

    def __init__(
        self,
        X: Any,
        y: Any = None,
        *,
        solver: str | Mapping[str, Any] | ReductSolver = "bitset",
        jobs: int | None = None,
        cluster: Client | None = None,
        timeout: float | None = None,
        effort: int | None = None,
        progress: Callable[[Budget], None] | None = None,
        **rules: Any,
    ) -> None:
        self._solver = ReductSolver.named(solver)
        limits = {"jobs": jobs, "timeout": timeout, "effort": effort}
        self._limits = validated_options(Limits, limits)
        self._cluster, self._progress = cluster, progress
        self._source = _source(X, y, validated_options(EncodingOptions, rules))
        self._inputs = [Path(X).resolve()] if isinstance(X, str | PathLike) else []
        self._lock = threading.RLock()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())

    @property
    def columns(self) -> Names:
        """The names of the columns that a reduct can hold."""
        return self._source.columns

    @property
    def table(self) -> DecisionTable | None:
        """The coded table; None for a file of clauses."""
        source = self._source
        return source.whole_table if isinstance(source, LocalClauses) else source.table

    @property
    def cuts(self) -> dict[str, list[float]]:
        """Where `discretise` cut each column: midway between two of its values. Dates are days."""
        table = self.table
        return {} if not table or table.cells.options.discretise == "exact" else table.encoder.cuts

    def reducts(self, *, out: File = None, **question: Any) -> Reducts:
        """The reducts, in an order that is the same for any `jobs`; or written to the file `out`.

        - `shortest`: only the shortest; `costs`: only the cheapest, given a dict of column costs in
          which a column that is left out costs 1.
        - `max_size`, `hold`, `avoid`: only those up to a size, and with or without some columns.
        - `limit`: at most this many. Without it or `out`, a listing stops at 100,000.
        """
        options = validated_options(ReductOptions, question)
        with self._turn() as runner:
            path, sink = self._output(out), Sink(self.columns, runner.budget, "reducts")
            limit = options.limit or (None if path else LISTING_LIMIT)
            enumeration = Enumeration(self._source, runner, options, limit)
            with runner.budget.catching_stops():
                sink.keep(enumeration.reducts(), path)
            return _noting_default_limit(enumeration.answer(sink), options.limit)

    def count(self, **question: Any) -> Reducts:
        """Count the reducts, by size and by column, without listing them. Takes what `reducts`
        takes."""
        options = validated_options(ReductOptions, question)
        with self._turn() as runner:
            enumeration = Enumeration(self._source, runner, options, options.limit)
            sink = Sink(self.columns, runner.budget, "reducts")
            with runner.budget.catching_stops():
                sink.count(enumeration.tallies())
            return enumeration.answer(sink)

    def estimate(self, **question: Any) -> Estimate:
        """Estimate the number of reducts, their sizes and each column's share, with 95% intervals.

        It draws random descents of the search tree from `seed` (0), until the interval is within
        the share `precision` (0.02) of the number, or the timeout comes, by default after a minute.
        It also takes `max_size`, `hold` and `avoid`.
        """
        sampling = validated_options(Sampling, _popped(question, Sampling.model_fields))
        options, samples = validated_options(ReductOptions, question), Samples()
        if options.is_optimal or options.limit:
            raise InputError("an estimate is of all the reducts, not of the best or the first few")
        with self._turn(_ESTIMATE_SECONDS) as runner:
            with runner.budget.catching_stops():
                Enumeration(self._source, runner, options, None).sample(samples, sampling)
            return Estimate.from_samples(self._source, runner.budget, samples)

    def stream(self, **question: Any) -> Iterator[Names]:
        """The reducts one by one, in bounded memory. Takes what `reducts` takes.

        At a timeout it raises `StoppedError`, so that a part is never mistaken for the whole.
        """
        options = validated_options(ReductOptions, question)
        with self._turn() as runner:
            return self._one_by_one(Enumeration(self._source, runner, options, options.limit))

    def overview(self) -> Answer:
        """The core and the number of conflicting rows, with no search for reducts."""
        with self._turn() as runner:
            return Answer.of(self._source, runner.budget)

    def core(self) -> Names:
        """The columns that every reduct holds."""
        with self._turn() as runner:
            return self._source.names(self._source.core(runner.budget))

    def clauses(self, *, limit: int | None = None, out: File = None) -> ColumnSets:
        """The minimised discernibility function: the column sets that every reduct must meet.

        If it is stopped, it gives those known so far, which need not be minimal.
        """
        limit = validated_options(ReductOptions, {"limit": limit}).limit
        with self._turn() as runner:
            source, budget, path, masks = self._source, runner.budget, self._output(out), None
            with budget.catching_stops():
                source.learn(runner, Query())
                masks = source.clauses(budget).masks
            masks = source.known.masks if masks is None else masks
            batches = iter(np.array_split(masks, 1 + len(masks) // _CLAUSES_PER_BATCH))
            sink = Sink(self.columns, budget, "clauses")
            with budget.catching_stops():
                sink.keep(limited(batches, limit or (None if path else LISTING_LIMIT)), path)
            return _noting_default_limit(ColumnSets.of(source, budget, sink), limit)

    def check(self, columns: str | Iterable[str]) -> ReductCheck:
        """Whether these columns are a reduct; if not, a pair of rows or a column that shows it."""
        source, names = self._source, [columns] if isinstance(columns, str) else list(columns)
        positions = sorted(set(source.positions("check", names)))
        mask, evidence = masks_of([positions], len(self.columns)), dict[str, Any]()
        with self._turn() as runner:
            with runner.budget.catching_stops():
                if source.discerns(mask, runner.budget)[0]:
                    spare = np.compress(redundant_columns(source, mask, runner.budget), positions)
                    evidence.update(discerns=True, redundant=source.names(spare))
                else:
                    missed, witness = source.missed_by(mask)
                    evidence.update(discerns=False, missed=missed, witness=witness)
            return ReductCheck.of(source, runner.budget, **evidence)

    def greedy(
        self,
        heuristic: Heuristic = "johnson",
        *,
        approximate: float = 0.0,
        start: Iterable[str] = (),
        out: File = None,
    ) -> Reducts:
        """One reduct of a table of any width, often short but not proved shortest.

        ``"johnson"`` (Johnson, 1974) adds the column that tells apart the most pairs of rows that
        are left. ``"quickreduct"`` (Chouchoulas and Shen, 2001) adds the one that brings the most
        rows into the positive region, and of equals the one that tells apart the most pairs. The
        earlier column wins a tie. Columns that turn out to be needless are then dropped, the last
        first. With `approximate`, that share of the pairs, or of the rows, may stay undiscerned.
        The columns to `start` from stay, needed or not.
        """
        first = positions_of(matching_columns(start, self.columns, "start"), self.columns)
        given = {"heuristic": heuristic, "approximate": approximate}
        options = validated_options(GreedyOptions, given)
        with self._turn() as runner:
            source, budget, path, chosen = self._source, runner.budget, self._output(out), None
            with budget.catching_stops():
                coverage = coverage_of(source, runner, options)
                chosen = greedy_reduct(
                    coverage, options.heuristic, budget, options.approximate, start=first
                )
            sink = Sink(self.columns, budget, "reducts")
            sink.keep([masks_of([] if chosen is None else [chosen], len(self.columns))], path)
            order = None if chosen is None else source.names(chosen)
            reached = {}
            if chosen is not None and options.approximate and source.table is not None:
                reached["discerned"] = share_discerned(coverage, chosen)
                reached["dependency"] = dependency_degree(source.table, chosen, Budget())
            return Reducts.of(source, budget, sink, with_core=source.exact, order=order, **reached)

    def dynamic(self, *, out: File = None, **question: Any) -> Reducts:
        """The reducts that are also reducts of many subsamples, the most stable first.

        It draws `samples` (20) subsamples, each a `fraction` (0.8) of the rows, from `seed` (0),
        and keeps the reducts of at least `min_stability` (0.5) of them. It also takes what
        `reducts` takes, which chooses the candidates.
        """
        subsampling = validated_options(Subsampling, _popped(question, Subsampling.model_fields))
        options = validated_options(ReductOptions, question)
        source, path, limit = self._source, self._output(out), options.limit or LISTING_LIMIT
        if not isinstance(source, TableClauses):
            raise InputError(
                "dynamic reducts need rows to sample, not one row or a file of clauses"
            )
        with self._turn() as runner:
            budget, enumeration = runner.budget, Enumeration(source, runner, options, limit)
            candidates, votes = DistinctSets(len(self.columns), limit), list[BoolArray]()
            with budget.catching_stops():
                for batch in enumeration.reducts():
                    candidates.add(batch)
            if budget.stopped in (None, "limit"):
                with budget.catching_stops():
                    for vote in subsample_votes(source, candidates, subsampling, budget):
                        votes.append(vote)
            batches, stability = by_stability(candidates, votes, subsampling.min_stability)
            sink = Sink(self.columns, budget, "reducts")
            sink.keep(batches, path)
            checked = enumeration.cross_check
            found = Reducts.of(source, budget, sink, stability=stability, cross_check=checked)
        return _noting_default_limit(found, options.limit)

    def local(self, row: int) -> Discernibility:
        """The same questions for one row, by position: which columns tell it from other classes?

        A row in conflict is told from the classes that are not in its generalised decision.

        >>> table = Discernibility({"a": [0, 0, 1], "b": [0, 1, 1], "c": [5, 6, 6]}, [0, 1, 0])
        >>> table.local(0).reducts()
        <2 Reducts: ('b',), ('c',)>
        """
        local = copy.copy(self)
        local._source = LocalClauses(self._whole_table("local reducts"), row)
        return local

    def dependency(self, columns: str | Iterable[str] | None = None) -> Dependency:
        """The dependency degree of some columns, by default all; their significance; and the lower
        and upper approximation of each class.

        >>> table = Discernibility({"a": [0, 0, 1], "b": [0, 1, 1]}, ["no", "yes", "no"])
        >>> table.dependency("a").upper
        {'no': [0, 1, 2], 'yes': [0, 1]}
        """
        table, source, found = self._whole_table("approximations"), self._source, dict[str, Any]()
        names = (
            [columns]
            if isinstance(columns, str)
            else list(self.columns if columns is None else columns)
        )
        subset = list(dict.fromkeys(source.positions("dependency", names)))
        with self._turn() as runner, (budget := runner.budget).catching_stops():
            found["degree"] = degree = dependency_degree(table, subset, budget)
            found["lower"], found["upper"] = approximations(table.select(subset), budget)
            found["significance"] = significances(table, subset, degree, budget)
        return Dependency.of(source, budget, with_core=False, subset=source.names(subset), **found)

    def rules(self, **question: Any) -> Rules:
        """All minimal decision rules; or with `cover`, a few of them that match every row (LEM2).

        - `classes`, `max_length`, `min_support`, `min_confidence`, `min_coverage`: only some.
        - `limit`: at most this many, by default 100,000. The shortest are found first.

        >>> Discernibility({"a": [0, 0, 1], "b": [0, 1, 1]}, ["no", "yes", "no"]).rules()
        <3 Rules: b = 0 -> no; a = 1 -> no; ...>
        """
        options, found = validated_options(RuleOptions, question), list[Rule]()
        with self._turn() as runner, (budget := runner.budget).catching_stops():
            induction = Induction(self._whole_table("rules"), options, budget)
            found.extend(induction.rules(options.limit or LISTING_LIMIT))
        if budget.stopped == "limit" and options.limit is None:
            note(
                f"only the shortest {LISTING_LIMIT:,} rules are listed. For more, set a limit "
                "or stream them"
            )
        found.sort(key=lambda rule: (rule.confidence < 1, -rule.support, len(rule.conditions)))
        return Rules.of(self._source, budget, with_core=False, rules=found)

    def stream_rules(self, **question: Any) -> Iterator[Rule]:
        """The rules one by one, in bounded memory. Takes what `rules` takes, and has no default
        limit. At a timeout it raises `StoppedError`."""
        options = validated_options(RuleOptions, question)
        with self._turn() as runner:
            induction = Induction(self._whole_table("rules"), options, runner.budget)
        return islice(induction.rules(None), options.limit)

    def _whole_table(self, wanted: str) -> DecisionTable:
        if self._source.table is None:
            given = "a file of clauses" if self.table is None else "one row"
            raise InputError(f"{wanted} need a whole table, not {given}")
        return self._source.table

    @contextmanager
    def _turn(self, default_timeout: float | None = None) -> Iterator[SolverRunner]:
        """Lock the clauses for one question, which may add to them. Its timeout starts here."""
        with self._lock:
            effort = self._limits.effort
            timeout = self._limits.timeout or (None if effort else default_timeout)
            budget = Budget(timeout, effort, self._progress)
            yield SolverRunner(self._solver, budget, self._limits.jobs, self._cluster)

    def _output(self, file: File) -> Path | None:
        path = None if file is None else Path(file)
        require_writable([path], self._inputs)
        return path

    def _one_by_one(self, enumeration: Enumeration) -> Iterator[Names]:
        batches = enumeration.reducts()
        try:
            while True:
                # An enumeration has its own copy of the clauses from its first batch on, so other
                # questions may take their turns between batches.
                with self._lock:
                    batch = next(batches, None)
                if batch is None:
                    return
                listing = Listing()
                listing.add(batch)
                yield from listing.named(self.columns)
        except StoppedError as stop:
            if stop.reason != "limit":
                raise


def find_reducts(X: Any, y: Any = None, *, count: bool = False, **options: Any) -> Reducts:
    """The reducts of a table: the minimal column sets that tell its classes apart.

    The options are those of `Discernibility`, such as `missing`, `discretise`, `solver`, `jobs` and
    `timeout`, and those of its `reducts`: `shortest`, `costs`, `max_size`, `hold`, `avoid`, `limit`
    and `out`. With `count`, the reducts are counted and not listed.

    >>> found = find_reducts({"a": [0, 0, 1], "b": [0, 1, 1], "c": [5, 6, 6]}, [0, 1, 0])
    >>> list(found), found.core, found.by_size
    ([('a', 'b'), ('a', 'c')], ('a',), {2: 2})
    """
    of_question = [*ReductOptions.model_fields, *([] if count else ["out"])]
    of_table = [*EncodingOptions.model_fields, *Limits.model_fields]
    known = [*of_question, *of_table, "solver", "cluster", "progress"]
    if unknown := [key for key in options if key not in known]:
        raise InputError(unknown_name_message("option", unknown[0], known))
    question = _popped(options, of_question)
    table = Discernibility(X, y, **options)
    return table.count(**question) if count else table.reducts(**question)


def _source(X: Any, y: Any, rules: EncodingOptions) -> ClauseSource:
    if isinstance(X, DecisionTable):
        return TableClauses(X, rules.route)
    if isinstance(X, str | PathLike):
        from secim.reducts.clauses.clause_file import read_clauses

        if not is_clause_file(Path(X)):
            raise InputError(f"{X}: a path must be that of a .hg file. Pass a table as a frame")
        if given := [*rules.model_fields_set, *([] if y is None else ["target"])]:
            raise InputError(f"{min(given)}: this is for a table, but {X} holds clauses")
        return read_clauses(Path(X))
    from secim.reducts.decision_table.encoding import decision_table

    require_working_polars()
    return TableClauses(decision_table(X, y, rules), rules.route)


def _popped(options: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    return {key: options.pop(key) for key in keys if key in options}


def _noting_default_limit(answer: Sets, limit: int | None) -> Sets:
    if answer.stopped == "limit" and limit is None:
        note(
            f"the listing stops at {LISTING_LIMIT:,}. For more, set a limit, write to a file, "
            "or ask for the count"
        )
    return answer
