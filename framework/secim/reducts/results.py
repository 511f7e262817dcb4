"""The answers that `Discernibility` returns."""

from __future__ import annotations

import heapq
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, overload

from secim.api.solver import Tally
from secim.parallel.budget import Budget, Reason, StoppedError
from secim.reducts.sinks import Listing, Sink, format_count
from secim.text import label_of

if TYPE_CHECKING:
    import polars as pl

    from secim.reducts.clauses.source import ClauseSource
    from secim.reducts.decision_table.approximations import RowsByClass
    from secim.reducts.rules.rule import Rule
    from secim.reducts.solving.estimate import Samples, Share

Names = tuple[str, ...]

_CORE_EFFORT_AFTER_A_STOP = 1


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Answer:
    """What is known of the table once any question has been answered."""

    columns: Names
    target: str | None
    clauses: int | None
    """How many clauses the minimised function has; None unless all of them are known."""
    core: Names | None
    """The columns that every reduct holds; None if the work stopped before that was known."""
    conflicts: int | None
    """How many rows match a row of another class in every column."""
    route: str | None
    """How clauses were got from the rows: ``"pairs"`` or ``"sampled"``."""
    stopped: Reason | None
    """What cut the answer short: ``"limit"``, ``"timeout"``, ``"effort"`` or ``"interrupt"``."""
    seconds: Mapping[str, float]

    @classmethod
    def of(
        cls,
        source: ClauseSource,
        budget: Budget,
        sink: Sink | None = None,
        *,
        with_core: bool = True,
        **fields: Any,
    ) -> Self:
        """The answer as a question ends, with the sets of its `sink` and a subclass's `fields`."""
        core = None
        if with_core and budget.stopped in (None, "limit"):
            with budget.catching_stops():
                core = source.names(source.core(budget))
        elif with_core and (source.route or source.exact):
            with suppress(StoppedError):
                core = source.names(source.core(Budget(effort=_CORE_EFFORT_AFTER_A_STOP)))
        if sink is not None:
            fields.update(tally=sink.tally, listing=sink.listing)
        building = budget.seconds["clauses"]
        return cls(
            columns=source.columns,
            target=source.target,
            clauses=source.count,
            core=core,
            conflicts=source.conflicts,
            route=source.route,
            stopped=budget.stopped,
            seconds={"clauses": building, "search": budget.elapsed - building},
            **fields,
        )

    @property
    def complete(self) -> bool:
        """Whether nothing cut the answer short."""
        return self.stopped is None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ColumnSets(Answer):
    """Sets of columns, with their counts. It can be indexed and looped over like a list."""

    tally: Tally
    listing: Listing | None
    """None if the sets were only counted, or were written to a file."""

    @property
    def count(self) -> int:
        """How many sets were found."""
        return self.tally.total

    @property
    def by_size(self) -> dict[int, int]:
        """How many sets have each size, for the sizes that occur."""
        return {size: count for size, count in enumerate(self.tally.by_size.tolist()) if count}

    @property
    def by_column(self) -> dict[str, int]:
        """How many sets hold each column."""
        return dict(zip(self.columns, self.tally.by_column.tolist(), strict=True))

    def smallest(self, most: int) -> list[Names]:
        """Up to `most` of the listed sets, the smallest first."""
        return heapq.nsmallest(most, (self.listing or Listing()).named(self.columns), key=len)

    def to_frame(self) -> pl.DataFrame:
        """The listed sets as a Polars frame: a row for each, with its `size` and its `columns`."""
        import polars as pl

        columns = pl.Series("columns", list(map(list, self)), dtype=pl.List(pl.String))
        return pl.DataFrame([columns.list.len().alias("size"), columns])

    def __bool__(self) -> bool:
        return self.count > 0

    def __len__(self) -> int:
        if self.count > sys.maxsize:
            count = format_count(self.count)
            raise OverflowError(f"Python's len() cannot return {count}: use the attribute `count`")
        return self.count

    def __iter__(self) -> Iterator[Names]:
        return iter(self._sets)

    @overload
    def __getitem__(self, place: int) -> Names: ...
    @overload
    def __getitem__(self, place: slice) -> list[Names]: ...
    def __getitem__(self, place: int | slice) -> Names | list[Names]:
        return self._sets[place]

    def __repr__(self) -> str:
        shown = [repr(names) for names in self.smallest(3)]
        rest = ["..."] if 0 < len(shown) < self.count else []
        state = "" if self.complete else f", stopped by {self.stopped}"
        sets = f": {', '.join(shown + rest)}" if shown else ""
        return f"<{format_count(self.count)} {type(self).__name__}{state}{sets}>"

    @cached_property
    def _sets(self) -> list[Names]:
        if self.listing is None:
            raise TypeError("these sets were counted or written to a file, and not kept")
        return list(self.listing.named(self.columns))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Reducts(ColumnSets):
    """Reducts, each a tuple of column names in the table's order."""

    shortest_size: int | None = None
    """The size of the shortest wanted reduct; None unless that is proved."""
    cost: float | None = None
    """Where the shortest or cheapest were asked for: the size or cost of those found."""
    lower_bound: float | None = None
    """No wanted reduct costs less. Once this reaches `cost`, those found are proved the best."""
    stability: tuple[float, ...] | None = None
    """For each dynamic reduct, the share of the subsamples in which it is a reduct."""
    order: Names | None = None
    """A greedy reduct's columns in the order in which they were chosen."""
    discerned: float | None = None
    """For an approximate reduct: the share that it tells apart of the discernible pairs."""
    dependency: float | None = None
    """For an approximate reduct: the share of the rows that are in its positive region."""
    cross_check: str = "skipped"
    """``"passed"`` if the answer was compared with SymPy's, or else ``"skipped"``."""

    @property
    def reducts(self) -> list[Names] | None:
        """The reducts as a list; None if they were only counted, or were written to a file."""
        return None if self.listing is None else self._sets


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ReductCheck(Answer):
    """Whether a set of columns is a reduct. It is true if so."""

    discerns: bool | None = None
    """Whether it meets every clause; None if the work stopped before that was known."""
    redundant: Names = ()
    """The columns of which any one could be left out."""
    witness: tuple[int, int] | None = None
    """The positions of two rows that it fails to tell apart."""
    missed: Names = ()
    """A clause that it misses: the columns on which those two rows differ."""

    def __bool__(self) -> bool:
        return self.complete and bool(self.discerns) and not self.redundant

    def __repr__(self) -> str:
        if self.discerns is False and self.witness is None:
            return f"<not a reduct: it misses the clause {self.missed}>"
        if self.discerns is False:
            return f"<not a reduct: rows {self.witness} differ only in {self.missed}>"
        if self.redundant:
            return f"<not a reduct: any one of {self.redundant} can be left out>"
        return "<a reduct>" if self else f"<undecided: stopped by {self.stopped}>"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Dependency(Answer):
    """How well some columns decide the class. What was not reached before a stop is None."""

    subset: Names
    degree: float | None = None
    """The share of the rows that match no row of another class on these columns."""
    significance: dict[str, float] | None = None
    """How much of the degree is lost without each column."""
    lower: RowsByClass | None = None
    """For each class, the positions of the rows that surely belong to it."""
    upper: RowsByClass | None = None
    """For each class, those that may."""

    def __repr__(self) -> str:
        degree = "unknown" if self.degree is None else f"{self.degree:.4g}"
        return f"<dependency on {self.subset}: {degree}>"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Estimate(Answer):
    """The reducts, estimated. If the work stopped before the second sample, nothing is known."""

    estimate: float | None = None
    interval: tuple[float, float] | None = None
    """The 95% interval of their number. Its ends are equal if every reduct was counted."""
    size_shares: dict[int, Share] = field(default_factory=dict)
    """The share of the reducts that have each size, for the sizes that were met."""
    column_shares: dict[str, Share] = field(default_factory=dict)
    """The share that hold each column."""

    @classmethod
    def from_samples(cls, source: ClauseSource, budget: Budget, samples: Samples) -> Estimate:
        """The answer as the sampling ends."""
        if len(samples) < 2:
            return cls.of(source, budget)
        sizes = {size: each for size, each in enumerate(samples.shares("by_size")) if each.share}
        return cls.of(
            source,
            budget,
            estimate=samples.count,
            interval=samples.interval,
            size_shares=sizes,
            column_shares=dict(zip(source.columns, samples.shares("by_column"), strict=True)),
        )

    def __repr__(self) -> str:
        if self.estimate is None or self.interval is None:
            return f"<no estimate: stopped by {self.stopped}>"
        return "<about {:.3g} reducts: {:.3g} to {:.3g}>".format(self.estimate, *self.interval)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Rules(Answer):
    """Decision rules, the certain ones first, by support. It can be indexed and looped over."""

    rules: list[Rule]

    @property
    def count(self) -> int:
        """How many rules were found."""
        return len(self.rules)

    def to_frame(self) -> pl.DataFrame:
        """A Polars frame, with a row for each rule."""
        import polars as pl

        rows = (
            (
                each.premise,
                label_of(each.label),
                len(each.conditions),
                each.support,
                each.confidence,
                each.coverage,
            )
            for each in self.rules
        )
        schema = {
            "conditions": str,
            "class": str,
            "length": int,
            "support": int,
            "confidence": float,
            "coverage": float,
        }
        return pl.DataFrame(list(rows), schema, orient="row")

    def save(self, path: str | PathLike[str]) -> None:
        """Write `to_frame` to a .csv, .tsv, .parquet or .xlsx file."""
        from secim.io.writing import write_listing

        write_listing(self.to_frame(), Path(path))

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    @overload
    def __getitem__(self, place: int) -> Rule: ...
    @overload
    def __getitem__(self, place: slice) -> list[Rule]: ...
    def __getitem__(self, place: int | slice) -> Rule | list[Rule]:
        return self.rules[place]

    def __repr__(self) -> str:
        state = "" if self.complete else f", stopped by {self.stopped}"
        shown = [*map(str, self.rules[:2]), *["..."] * (self.count > 2)]
        return f"<{self.count:,} Rules{state}{': ' * bool(shown)}{'; '.join(shown)}>"
