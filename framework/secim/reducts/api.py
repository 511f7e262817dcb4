"""The Python interface to reducts."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numba

from secim.api.solver import ReductSolver
from secim.errors import InputError, unknown_name_message
from secim.io.files import require_writable
from secim.notes import note
from secim.parallel.budget import Budget, StoppedError
from secim.parallel.forking import require_working_polars
from secim.reducts.clauses.routes import TableClauses
from secim.reducts.clauses.source import ClauseSource
from secim.reducts.decision_table.table import DecisionTable
from secim.reducts.enumeration import Enquiry
from secim.reducts.listing import Listing
from secim.reducts.options import (
    LISTING_LIMIT,
    EncodingOptions,
    Greed,
    Heuristic,
    Means,
    Question,
    Subsampling,
    is_clause_file,
    options_of,
)
from secim.reducts.questions import Asking
from secim.reducts.results import Answer, ColumnSets, Names, Reducts, Verdict
from secim.reducts.solving.runner import Search

if TYPE_CHECKING:
    from distributed import Client

File: TypeAlias = str | PathLike[str] | None


class Discernibility:
    """A table, ready for questions about its reducts. What one question learns, the next reuses.

    A reduct is a minimal set of columns that tells apart the rows of different classes as well as
    all the columns do. `X` is a pandas or Polars frame, a dict of columns, an array, or the path of
    a ``.hg`` file of clauses. `y` is the target's values or its name in `X`; without it, the
    reducts are the table's keys.

    - `preserve`: what to keep where identical rows conflict: every discernible pair
      (``"pairs"``), the generalised ``"decision"``, or the ``"positive"`` region.
    - `missing`: a missing cell is a ``"value"`` of its own, or matches ``"any"`` value.
    - `discretise`: numbers are ``"exact"``, or cut by ``"mdl"``, or into `bins` (5) by
      ``"quantile"`` or ``"width"``. The `categorical` columns are never cut.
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
        self._means = options_of(Means, {"jobs": jobs, "timeout": timeout, "effort": effort})
        self._cluster, self._progress = cluster, progress
        self._source = _source(X, y, options_of(EncodingOptions, rules))
        self._inputs = [Path(X).resolve()] if isinstance(X, str | PathLike) else []
        self._turn = threading.RLock()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_turn"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _turn=threading.RLock())

    @property
    def columns(self) -> Names:
        """The names of the columns that a reduct can hold."""
        return self._source.columns

    def reducts(self, *, out: File = None, **question: Any) -> Reducts:
        """The reducts, in an order that is the same for any `jobs`; or written to the file `out`.

        - `shortest`: only the shortest; `costs`: only the cheapest, given a dict of column costs in
          which a column that is left out costs 1.
        - `max_size`, `hold`, `avoid`: only those up to a size, and with or without some columns.
        - `limit`: at most this many. Without it or `out`, a listing stops at 100,000.
        """
        asked = options_of(Question, question)
        with self._asking() as asking:
            reducts = asking.reducts(asked, self._output(out))
        _note_stop(reducts, asked.limit)
        return reducts

    def count(self, **question: Any) -> Reducts:
        """Count the reducts, by size and by column, without listing them. Takes what `reducts`
        takes."""
        with self._asking() as asking:
            return asking.reducts(options_of(Question, question), None, count=True)

    def stream(self, **question: Any) -> Iterator[Names]:
        """The reducts one by one, in bounded memory. Takes what `reducts` takes.

        At a timeout it raises `StoppedError`, so that a part is never mistaken for the whole.
        """
        asked = options_of(Question, question)
        with self._asking() as asking:
            return self._one_by_one(Enquiry(self._source, asking.search, asked, asked.limit))

    def overview(self) -> Answer:
        """The core and the number of conflicting rows, with no search for reducts."""
        with self._asking() as asking:
            return asking.overview()

    def core(self) -> Names:
        """The columns that every reduct holds."""
        with self._asking() as asking:
            return tuple(self.columns[place] for place in self._source.core(asking.watch))

    def clauses(self, *, limit: int | None = None, out: File = None) -> ColumnSets:
        """The minimised discernibility function: the column sets that every reduct must meet."""
        asked = options_of(Question, {"limit": limit})
        with self._asking() as asking:
            clauses = asking.clauses(asked.limit, self._output(out))
        _note_stop(clauses, limit)
        return clauses

    def check(self, columns: str | Iterable[str]) -> Verdict:
        """Whether these columns are a reduct; if not, a pair of rows or a column that shows it."""
        with self._asking() as asking:
            return asking.check([columns] if isinstance(columns, str) else columns)

    def greedy(
        self, heuristic: Heuristic = "johnson", *, approximate: float = 0.0, out: File = None
    ) -> Reducts:
        """One reduct of a table of any width, often short but not proved shortest.

        ``"johnson"`` (Johnson, 1974) adds the column that tells apart the most pairs of rows that
        are left. ``"quickreduct"`` (Chouchoulas and Shen, 2001) adds the one that brings the most
        rows into the positive region, and of equals the one that tells apart the most pairs. The
        earlier column wins a tie. Columns that turn out to be needless are then dropped, the last
        first. With `approximate`, that share of the pairs, or of the rows, may stay undiscerned.
        """
        greed = options_of(Greed, {"heuristic": heuristic, "approximate": approximate})
        with self._asking() as asking:
            return asking.greedy(greed, self._output(out))

    def dynamic(self, *, out: File = None, **options: Any) -> Reducts:
        """The reducts that are also reducts of many subsamples, the most stable first.

        It draws `samples` (20) subsamples, each a `fraction` (0.8) of the rows, from `seed` (0),
        and keeps the reducts of at least `min_stability` (0.5) of them. It also takes what
        `reducts` takes, which chooses the candidates.
        """
        plan = options_of(Subsampling, _taken(options, Subsampling.model_fields))
        asked = options_of(Question, options)
        with self._asking() as asking:
            reducts = asking.dynamic(asked, plan, self._output(out))
        _note_stop(reducts, asked.limit)
        return reducts

    @contextmanager
    def _asking(self) -> Iterator[Asking]:
        """One question's turn with the clauses, which it may add to. Its timeout starts here."""
        jobs = self._means.jobs or vars(numba.config)["NUMBA_DEFAULT_NUM_THREADS"]
        with self._turn:
            watch = Budget(self._means.timeout, self._means.effort, self._progress)
            yield Asking(self._source, Search(self._solver, watch, jobs, self._cluster))

    def _output(self, file: File) -> Path | None:
        path = None if file is None else Path(file)
        require_writable([path], self._inputs)
        return path

    def _one_by_one(self, enquiry: Enquiry) -> Iterator[Names]:
        batches = enquiry.reducts()
        try:
            while True:
                # An enquiry has its own copy of the clauses from its first batch on, so other
                # questions may take their turns between batches.
                with self._turn:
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
    asked = [*Question.model_fields, *([] if count else ["out"])]
    known = [
        *asked,
        *EncodingOptions.model_fields,
        *Means.model_fields,
        "solver",
        "cluster",
        "progress",
    ]
    if strangers := [key for key in options if key not in known]:
        raise InputError(unknown_name_message("option", strangers[0], known))
    question = _taken(options, asked)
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


def _taken(options: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    return {key: options.pop(key) for key in keys if key in options}


def _note_stop(answer: Answer, limit: int | None) -> None:
    if answer.stopped == "limit" and limit is None:
        note(
            f"the listing stops at {LISTING_LIMIT:,}. For more, set a limit, write to a file, "
            "or ask for the count"
        )
