"""``secim reducts``: the reducts of a table, or of a file of clauses."""

import json
import os
import re
import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from secim.cli.console import output_path, results_only, say, search_progress
from secim.cli.decision_table import (
    Bins,
    Columns,
    Discretise,
    Ignore,
    Missing,
    Report,
    SaveCuts,
    Target,
    Text,
    Timeout,
    Uncut,
    check_cuts_file,
    column_names,
    command_line,
    flag,
    given,
    option,
    read_decision_table,
    write_cuts,
)
from secim.cli.options import Jobs, Json, Plugins, Scheduler, reads_table
from secim.data.positions import matching_columns
from secim.errors import InputError
from secim.io.files import require_writable

if TYPE_CHECKING:
    from secim.reducts import Answer, Discernibility


@dataclass(frozen=True)
class _Request:
    """One question, with the options that were given for it."""

    question: str
    """The option that asks it, such as "count"; or "reducts" for a listing."""
    filters: dict[str, Any]
    subsampling: dict[str, Any]
    sampling: dict[str, Any]
    limit: int | None
    out: Path | None
    report: Path | None
    columns: list[str]
    """Those that the question is about."""
    greedy: Any
    approximate: float | None

    def __post_init__(self) -> None:
        """An option that the question would ignore is an error."""
        enumerating = ["dynamic", "count", "reducts"]
        for options, questions in [
            (given(approximate=self.approximate), ["greedy"]),
            (self.filters, [*enumerating, "estimate"]),
            (
                self.sampling,
                ["estimate"] if "precision" in self.sampling else ["dynamic", "estimate"],
            ),
            (self.subsampling, ["dynamic"]),
            (given(limit=self.limit), [*enumerating, "clauses"]),
            (given(out=self.out), ["clauses", "greedy", "dynamic", "reducts"]),
            (given(report=self.report), enumerating),
        ]:
            if options and self.question not in questions:
                name = min(options).replace("_", "-").replace("costs", "cost")
                if self.question == "reducts":
                    raise InputError(f"--{name} needs --{questions[0]}")
                raise InputError(f"--{name} does not go with --{self.question}")

    def ask(self, table: "Discernibility") -> "Answer":
        """Put the question to the table."""
        options = self.filters | given(limit=self.limit)
        for key in {"hold", "avoid"} & set(options):
            options[key] = column_names(options[key], table.columns)
        match self.question:
            case "core":
                return table.overview()
            case "check":
                return table.check(column_names(self.columns, table.columns))
            case "dependency":
                names = column_names(self.columns, table.columns)
                return table.dependency(matching_columns(names, table.columns, "--dependency"))
            case "estimate":
                return table.estimate(**options, **self.sampling)
            case "clauses":
                return table.clauses(limit=self.limit, out=self.out)
            case "greedy":
                return table.greedy(self.greedy, approximate=self.approximate or 0, out=self.out)
            case "dynamic":
                return table.dynamic(out=self.out, **options, **self.subsampling, **self.sampling)
            case "count":
                return table.count(**options)
        return table.reducts(out=self.out, **options)

    def noun(self, keys: bool, local: bool) -> str:
        """What the sets of the answer are, such as "shortest reduct"."""
        if self.question == "clauses":
            return "clause"
        adjectives = given(
            local=local,
            dynamic=self.question == "dynamic",
            shortest="shortest" in self.filters,
            cheapest="costs" in self.filters,
            approximate=bool(self.approximate),
            greedy=self.question == "greedy" and not self.approximate,
        )
        return " ".join([*adjectives, "key" if keys else "reduct"])


@reads_table
def reducts(
    file: Annotated[
        Path, typer.Argument(help="A table, or a .hg file with a clause on each line.")
    ],
    target: Target = None,
    keys: Annotated[bool, flag("--keys", "Use no target: tell all rows apart.")] = False,
    ignore: Ignore = None,
    count: Annotated[bool, flag("--count", "Count the reducts instead of listing them.")] = False,
    estimate: Annotated[bool, flag("--estimate", "Estimate them, if they are too many.")] = False,
    precision: Annotated[
        float | None, option("SHARE", "How narrow the interval of --estimate is to be (0.02).")
    ] = None,
    row: Annotated[int | None, option("N", "The local reducts of data row N.")] = None,
    dependency: Annotated[
        Columns, option("COL", "The dependency degree and approximations for these columns.")
    ] = None,
    shortest: Annotated[bool, flag("--shortest", "Only the shortest, proved so.")] = False,
    cost: Annotated[Columns, option("COL=COST", "Only the cheapest. Others cost 1.")] = None,
    max_size: Annotated[int | None, option("N", "Only those of at most N columns.")] = None,
    hold: Annotated[Columns, option("COL", "Only those with this column.")] = None,
    avoid: Annotated[Columns, option("COL", "Only those without this column.")] = None,
    core: Annotated[bool, flag("--core", "Just the columns that every reduct holds.")] = False,
    clauses: Annotated[bool, flag("--clauses", "The clauses instead of the reducts.")] = False,
    check: Annotated[Columns, option("COL", "Say whether these columns are a reduct.")] = None,
    greedy: Annotated[Text, option("johnson|quickreduct", "One reduct, with no search.")] = None,
    approximate: Annotated[
        float | None, option("SHARE", "The share that --greedy may leave undiscerned.")
    ] = None,
    dynamic: Annotated[
        bool, flag("--dynamic", "Those that are reducts of subsamples too.")
    ] = False,
    samples: Annotated[int | None, option("N", "Subsamples for --dynamic (20).")] = None,
    fraction: Annotated[float | None, option("SHARE", "The rows in each of them (0.8).")] = None,
    min_stability: Annotated[
        float | None, option("SHARE", "In how many of them a reduct must be one (0.5).")
    ] = None,
    seed: Annotated[int | None, option("N", "The seed of --dynamic and --estimate (0).")] = None,
    preserve: Annotated[
        Text, option("pairs|decision|positive", "What to keep where rows conflict (pairs).")
    ] = None,
    missing: Missing = None,
    discretise: Discretise = None,
    bins: Bins = None,
    categorical: Uncut = None,
    save_cuts: SaveCuts = None,
    neighbourhood: Annotated[
        float | None, option("SHARE", "Numbers match within this share of their range.")
    ] = None,
    dominance: Annotated[bool, flag("--dominance", "Columns and classes are ordered.")] = False,
    order: Annotated[
        Columns, option("[COL=]A,B,C", "Levels from the worst, for --dominance.")
    ] = None,
    descending: Annotated[Columns, option("COL", "Here less is better, for --dominance.")] = None,
    limit: Annotated[int | None, option("N", "Stop after N (100,000 for a listing).")] = None,
    timeout: Timeout = None,
    solver: Annotated[str, option("NAME", "The solver plugin.")] = "bitset",
    route: Annotated[Text, option("auto|pairs|sampled", "How to find the clauses (auto).")] = None,
    out: Annotated[Path | None, option("FILE", "Write them all to a file, one a line.")] = None,
    report: Report = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    plugin: Plugins = None,
    as_json: Json = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Find the reducts of a table: the minimal column sets that tell its classes apart.

    An option that takes a column can be repeated, or given several with commas between them.
    """
    from secim.api.registry import Registry
    from secim.api.solver import ReductSolver
    from secim.parallel.dask import connect
    from secim.reducts import Discernibility, Reducts
    from secim.reducts.options import is_clause_file
    from secim.report import reducts as views

    costs = _costs(cost) if cost else None
    question, *others = given(
        core=core,
        check=check,
        clauses=clauses,
        greedy=greedy,
        dynamic=dynamic,
        count=count,
        estimate=estimate,
        dependency=dependency,
    ) or ["reducts"]
    if others:
        raise InputError(f"--{others[0]} does not go with --{question}")
    request = _Request(
        question,
        given(shortest=shortest, costs=costs, max_size=max_size, hold=hold, avoid=avoid),
        given(samples=samples, fraction=fraction, min_stability=min_stability),
        given(seed=seed, precision=precision),
        limit,
        output_path(out),
        output_path(report),
        check or dependency or [],
        greedy,
        approximate,
    )
    if row is not None and preserve is not None:
        raise InputError("--preserve does not go with --row, which keeps the row's set of classes")
    check_cuts_file(save_cuts, discretise)
    require_writable([request.out, request.report, save_cuts], [file, *(plugin or ())])
    with results_only(), ExitStack() as stack:
        registry = Registry(plugin or ())
        options = given(solver=ReductSolver.named(solver, registry), jobs=jobs, timeout=timeout)
        options |= given(preserve=preserve, missing=missing, discretise=discretise, bins=bins)
        options |= given(neighbourhood=neighbourhood, dominance=dominance, route=route)
        options |= given(order=order and _orders(order))
        start = time.monotonic()
        source: dict[str, Any] = {"X": file, "y": target, "categorical": categorical}
        if not is_clause_file(file):
            source = read_decision_table(
                file,
                reading,
                registry,
                target=target,
                ignore=ignore or [],
                categorical=categorical or [],
                keys=keys,
            )
            options |= given(
                descending=descending and column_names(descending, source["X"].columns)
            )
        elif for_tables := [*given(keys=keys, ignore=ignore, descending=descending), *reading]:
            raise InputError(f"--{for_tables[0]} is for a table, but {file} holds clauses")
        if scheduler:
            options["cluster"] = stack.enter_context(connect(scheduler, registry.files, Registry))
        options["progress"] = stack.enter_context(search_progress())
        table = Discernibility(**source, **options)
        table = table if row is None else _of_row(table, row)
        seconds_reading = time.monotonic() - start
        if table.table is None:
            say(f"{file}: clauses over {len(table.columns):,} columns")
        answer = request.ask(table)
    if request.out != out and sys.stdout.seekable():
        sys.stdout.seek(0, os.SEEK_END)  # The sets went to the same file.
    noun = request.noun(keys, row is not None)
    if as_json:
        print(json.dumps(views.as_json(answer, seconds_reading, table.cuts)))
    else:
        print(views.as_text(answer, noun, out, table.cuts))
    write_cuts(save_cuts, table)
    if request.report and isinstance(answer, Reducts):
        from secim.report.reduct_page import method_of, write_reduct_page

        is_narrowed = dynamic or row or request.filters
        scope = f"only the {noun}s that the options asked for" if is_narrowed else None
        write_reduct_page(
            request.report, answer, file.name, scope, method_of(table, answer, command_line())
        )
        say(f"report: {request.report}")
    if (
        question == "count"
        and answer.stopped in ("timeout", "interrupt")
        and not (shortest or cost)
    ):
        say("note: where there are too many to count, --estimate gives their number")
    if answer.stopped == "interrupt":
        raise typer.Exit(130)


def _orders(arguments: list[str]) -> dict[str, list[str]]:
    """Levels from the worst, for one column or pattern, or with no name for every column."""
    orders = {}
    for argument in arguments:
        name, equals, levels = argument.partition("=")
        orders[name if equals else "*"] = (levels if equals else name).split(",")
    return orders


def _of_row(table: "Discernibility", row: int) -> "Discernibility":
    if table.table is not None and row - 1 not in table.table.rows:
        raise InputError(f"--row: the table has no data row {row} with a target. The first is 1")
    return table.local(row - 1)


def _costs(arguments: list[str]) -> dict[str, str]:
    entries = [entry for each in arguments for entry in re.split(r"(?<=\d),(?=.*=)", each)]
    if faulty := [entry for entry in entries if "=" not in entry]:
        raise InputError(f"--cost: {faulty[0]!r} should be a column and its cost, such as age=2.5")
    return {name: cost for name, _, cost in (entry.rpartition("=") for entry in entries)}
