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
from secim.cli.options import Jobs, Json, Plugins, Scheduler, reads_table
from secim.data.positions import matching_columns
from secim.errors import InputError, require_columns
from secim.io.files import require_writable

if TYPE_CHECKING:
    import polars as pl

    from secim.api.registry import Registry
    from secim.reducts import Answer, Discernibility


@dataclass(frozen=True)
class _Request:
    """One question, with the options that were given for it."""

    question: str
    """The option that asks it, such as "count"; or "reducts" for a listing."""
    filters: dict[str, Any]
    subsampling: dict[str, Any]
    limit: int | None
    out: Path | None
    report: Path | None
    check: list[str]
    greedy: Any
    approximate: float | None

    def __post_init__(self) -> None:
        """An option that the question would ignore is an error."""
        enumerating = ["dynamic", "count", "reducts"]
        for options, questions in [
            (_given(approximate=self.approximate), ["greedy"]),
            (self.filters, enumerating),
            (self.subsampling, ["dynamic"]),
            (_given(limit=self.limit), [*enumerating, "clauses"]),
            (_given(out=self.out), ["clauses", "greedy", "dynamic", "reducts"]),
            (_given(report=self.report), enumerating),
        ]:
            if options and self.question not in questions:
                name = min(options).replace("_", "-").replace("costs", "cost")
                if self.question == "reducts":
                    raise InputError(f"--{name} needs --{questions[0]}")
                raise InputError(f"--{name} does not go with --{self.question}")

    def ask(self, table: "Discernibility") -> "Answer":
        """Put the question to the table."""
        options = self.filters | _given(limit=self.limit)
        for key in {"hold", "avoid"} & set(options):
            options[key] = _columns(options[key], table.columns)
        match self.question:
            case "core":
                return table.overview()
            case "check":
                return table.check(_columns(self.check, table.columns))
            case "clauses":
                return table.clauses(limit=self.limit, out=self.out)
            case "greedy":
                return table.greedy(self.greedy, approximate=self.approximate or 0, out=self.out)
            case "dynamic":
                return table.dynamic(out=self.out, **options, **self.subsampling)
            case "count":
                return table.count(**options)
        return table.reducts(out=self.out, **options)

    def noun(self, keys: bool) -> str:
        """What the sets of the answer are, such as "shortest reduct"."""
        if self.question == "clauses":
            return "clause"
        adjectives = _given(
            dynamic=self.question == "dynamic",
            shortest="shortest" in self.filters,
            cheapest="costs" in self.filters,
            approximate=bool(self.approximate),
            greedy=self.question == "greedy" and not self.approximate,
        )
        return " ".join([*adjectives, "key" if keys else "reduct"])


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


def _flag(name: str, text: str) -> Any:
    return typer.Option(name, help=text)


Text = str | None
Columns = list[str] | None


@reads_table
def reducts(
    file: Annotated[
        Path, typer.Argument(help="A table, or a .hg file with a clause on each line.")
    ],
    target: Annotated[Text, _option("COL", "The class column. By default, the last.")] = None,
    keys: Annotated[bool, _flag("--keys", "Use no target: tell all rows apart.")] = False,
    ignore: Annotated[Columns, _option("COL", "Leave a column out of the table.")] = None,
    count: Annotated[bool, _flag("--count", "Count the reducts instead of listing them.")] = False,
    shortest: Annotated[bool, _flag("--shortest", "Only the shortest, proved so.")] = False,
    cost: Annotated[Columns, _option("COL=COST", "Only the cheapest. Others cost 1.")] = None,
    max_size: Annotated[int | None, _option("N", "Only those of at most N columns.")] = None,
    hold: Annotated[Columns, _option("COL", "Only those with this column.")] = None,
    avoid: Annotated[Columns, _option("COL", "Only those without this column.")] = None,
    core: Annotated[bool, _flag("--core", "Just the columns that every reduct holds.")] = False,
    clauses: Annotated[bool, _flag("--clauses", "The clauses instead of the reducts.")] = False,
    check: Annotated[Columns, _option("COL", "Say whether these columns are a reduct.")] = None,
    greedy: Annotated[Text, _option("johnson|quickreduct", "One reduct, with no search.")] = None,
    approximate: Annotated[
        float | None, _option("SHARE", "The share that --greedy may leave undiscerned.")
    ] = None,
    dynamic: Annotated[
        bool, _flag("--dynamic", "Those that are reducts of subsamples too.")
    ] = False,
    samples: Annotated[int | None, _option("N", "Subsamples for --dynamic (20).")] = None,
    fraction: Annotated[float | None, _option("SHARE", "The rows in each of them (0.8).")] = None,
    min_stability: Annotated[
        float | None, _option("SHARE", "In how many of them a reduct must be one (0.5).")
    ] = None,
    seed: Annotated[int | None, _option("N", "The seed that draws them (0).")] = None,
    preserve: Annotated[
        Text, _option("pairs|decision|positive", "What to keep where rows conflict (pairs).")
    ] = None,
    missing: Annotated[
        Text,
        _option("value|any", "A missing cell is a value of its own (default), or matches any."),
    ] = None,
    discretise: Annotated[
        Text, _option("exact|mdl|quantile|width", "How to cut numeric columns (exact).")
    ] = None,
    bins: Annotated[int | None, _option("N", "Intervals for quantile and width (5).")] = None,
    categorical: Annotated[Columns, _option("COL", "Never cut this numeric column.")] = None,
    limit: Annotated[int | None, _option("N", "Stop after N (100,000 for a listing).")] = None,
    timeout: Annotated[
        float | None, _option("S", "Stop after S seconds, and keep what was found.")
    ] = None,
    solver: Annotated[str, _option("NAME", "The solver plugin.")] = "bitset",
    route: Annotated[Text, _option("auto|pairs|sampled", "How to find the clauses (auto).")] = None,
    out: Annotated[Path | None, _option("FILE", "Write them all to a file, one a line.")] = None,
    report: Annotated[Path | None, _option("FILE", "Write the counts as an HTML page.")] = None,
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
    question, *others = _given(
        core=core, check=check, clauses=clauses, greedy=greedy, dynamic=dynamic, count=count
    ) or ["reducts"]
    if others:
        raise InputError(f"--{others[0]} does not go with --{question}")
    request = _Request(
        question,
        _given(shortest=shortest, costs=costs, max_size=max_size, hold=hold, avoid=avoid),
        _given(samples=samples, fraction=fraction, min_stability=min_stability, seed=seed),
        limit,
        output_path(out),
        output_path(report),
        check or [],
        greedy,
        approximate,
    )
    require_writable([request.out, request.report], [file, *(plugin or ())])
    with results_only(), ExitStack() as stack:
        registry = Registry(plugin or ())
        options = _given(solver=ReductSolver.named(solver, registry), jobs=jobs, timeout=timeout)
        options |= _given(preserve=preserve, missing=missing, discretise=discretise, bins=bins)
        start = time.monotonic()
        source: Any = file
        if not is_clause_file(file):
            if keys and target is not None:
                raise InputError("--target does not go with --keys")
            frame = _read(file, reading, registry, categorical or [])
            named = _columns(categorical or [], frame.columns)
            categorical = list(matching_columns(named, frame.columns, "categorical"))
            source, target = _decision_columns(file, frame, target, keys, ignore or [])
        elif for_tables := [*_given(keys=keys, ignore=ignore), *reading]:
            raise InputError(f"--{for_tables[0]} is for a table, but {file} holds clauses")
        if scheduler:
            options["cluster"] = stack.enter_context(connect(scheduler, registry.files, Registry))
        options["progress"] = stack.enter_context(search_progress())
        table = Discernibility(source, target, categorical=categorical, route=route, **options)
        seconds_reading = time.monotonic() - start
        if source is file:
            say(f"{file}: clauses over {len(table.columns):,} columns")
        answer = request.ask(table)
    if request.out != out and sys.stdout.seekable():
        sys.stdout.seek(0, os.SEEK_END)  # The sets went to the same file.
    if as_json:
        print(json.dumps(views.as_json(answer, seconds_reading)))
    else:
        print(views.as_text(answer, request.noun(keys), out))
    if request.report and isinstance(answer, Reducts):
        from secim.report.reduct_page import write_reduct_page

        scope = (
            "only the reducts that the options asked for" if dynamic or request.filters else None
        )
        write_reduct_page(request.report, answer, file.name, scope)
        say(f"report: {request.report}")
    if answer.stopped == "interrupt":
        raise typer.Exit(130)


def _given(**options: Any) -> dict[str, Any]:
    """Those of the options that are on the command line."""
    return {
        key: value for key, value in options.items() if value is not None and value is not False
    }


def _read(
    file: Path, reading: dict[str, Any], registry: "Registry", categorical: list[str]
) -> "pl.DataFrame":
    from secim.api.reading import read_frame, reader_for

    # Before the columns are known, an argument with commas may be one name or several.
    names = [*categorical, *_columns(categorical, ())]
    return read_frame(file, reader_for(file, reading, registry), categorical=names)


def _decision_columns(
    file: Path, frame: "pl.DataFrame", target: str | None, keys: bool, ignore: list[str]
) -> "tuple[pl.DataFrame, str | None]":
    """The table without the ignored columns, and its target's name. It says what was read."""
    import polars as pl

    from secim.data.frames import kind_of, summary

    ignored = matching_columns(_columns(ignore, frame.columns), frame.columns, "--ignore")
    kept = {column.name: column for column in frame if column.name not in ignored}
    if not kept or target in ignored:
        raise InputError(f"--ignore leaves out {'the target' if kept else 'every column'}")
    if target is None and not keys:
        target = list(kept)[-1]
    require_columns("--target", [] if target is None else [target], kept)
    kinds = [kind_of(name, column.dtype) for name, column in kept.items() if name != target]
    say(f"{file}: {summary(frame.height, kinds, target)}")
    return pl.DataFrame(list(kept.values())) if ignored else frame, target


def _columns(arguments: list[str], columns: "list[str] | tuple[str, ...]") -> list[str]:
    """Names from a repeated option. Commas separate names, unless the whole argument is one."""
    known = set(columns)
    split = ([each] if each in known else filter(None, each.split(",")) for each in arguments)
    return [name for names in split for name in names]


def _costs(arguments: list[str]) -> dict[str, str]:
    entries = [entry for each in arguments for entry in re.split(r"(?<=\d),(?=.*=)", each)]
    if faulty := [entry for entry in entries if "=" not in entry]:
        raise InputError(f"--cost: {faulty[0]!r} should be a column and its cost, such as age=2.5")
    return {name: cost for name, _, cost in (entry.rpartition("=") for entry in entries)}
