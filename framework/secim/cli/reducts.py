"""``secim reducts``: the reducts of a table, or of a file of clauses."""

import json
import os
import re
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from secim.cli.console import output_path, results_only, say
from secim.cli.options import Jobs, Json, Plugins, Scheduler
from secim.cli.reading import reads_table
from secim.errors import InputError, require_columns
from secim.io.files import require_writable

if TYPE_CHECKING:
    import polars as pl

    from secim.api.registry import Registry
    from secim.reducts import Answer, Discernibility

_NARROWING = ("shortest", "costs", "max_size", "hold", "avoid", "limit")
_SUBSAMPLING = ("samples", "fraction", "min_stability", "seed")
_TAKES = {
    "core": (),
    "check": (),
    "clauses": ("limit", "out"),
    "greedy": ("approximate", "out"),
    "dynamic": (*_NARROWING, *_SUBSAMPLING, "out", "report"),
    "count": (*_NARROWING, "report"),
    "reducts": (*_NARROWING, "out", "report"),
}
"""Each question, and the options that go with it. The last is asked unless another is."""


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
        float | None, _option("S", "Stop after S seconds, and keep the finds.")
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
    given = {
        key: value for key, value in locals().items() if value is not None and value is not False
    }
    from secim.api.registry import Registry
    from secim.api.solver import ReductSolver
    from secim.cli.status import showing_status
    from secim.reducts import Discernibility
    from secim.reducts.options import EncodingOptions, is_clause_file
    from secim.report import reducts as views

    if cost:
        given["costs"] = _costs(cost)
    question = _question(given)
    page = output_path(report)
    if out is not None:
        given["out"] = output_path(out)
    require_writable([given.get("out"), page], [file, *(plugin or ())])
    with ExitStack() as stack:
        stack.enter_context(results_only())
        registry = Registry(plugin or ())
        chosen = ReductSolver.named(solver, registry)
        start = time.monotonic()
        source: Any = file
        if not is_clause_file(file):
            source, target = _table(file, reading, registry, given)
        elif for_tables := [key for key in ("keys", "ignore") if key in given] + list(reading):
            raise InputError(f"--{for_tables[0]} is for a table, but {file} holds clauses")
        cluster = None
        if scheduler:
            from secim.parallel.dask import connect

            cluster = stack.enter_context(connect(scheduler, registry))
        rules: dict[str, Any] = {key: given.get(key) for key in EncodingOptions.model_fields}
        means: dict[str, Any] = {
            "solver": chosen,
            "jobs": jobs,
            "cluster": cluster,
            "timeout": timeout,
        }
        progress = stack.enter_context(showing_status())
        table = Discernibility(source, target, progress=progress, **means, **rules)
        seconds_reading = time.monotonic() - start
        if source is file:
            say(f"{file}: clauses over {len(table.columns):,} columns")
        answer = _ask(table, question, given)
    if given.get("out") != out and sys.stdout.seekable():
        sys.stdout.seek(0, os.SEEK_END)  # The sets went to the same file.
    if as_json:
        print(json.dumps(views.as_json(answer, seconds_reading)))
    else:
        print(views.as_text(answer, _noun(question, given), out))
    if page:
        _write_report(
            page,
            file,
            answer,
            narrowed=question == "dynamic" or any(key in given for key in _NARROWING[:-1]),
        )
    if answer.stopped == "interrupt":
        raise typer.Exit(130)


def _question(given: dict[str, Any]) -> str:
    """The one question that was asked. An option that it would ignore is an error."""
    question, *others = [name for name in _TAKES if name in given] or ["reducts"]
    options = {option for taken in _TAKES.values() for option in taken}
    if strays := others + sorted(options & set(given) - set(_TAKES[question])):
        stray = strays[0]
        name = "cost" if stray == "costs" else stray.replace("_", "-")
        if question != "reducts":
            raise InputError(f"--{name} does not go with --{question}")
        raise InputError(f"--{name} needs --{next(q for q in _TAKES if stray in _TAKES[q])}")
    return question


def _ask(table: "Discernibility", question: str, given: dict[str, Any]) -> "Answer":
    options = {key: given[key] for key in _TAKES[question] if key in given and key != "report"}
    for key in {"hold", "avoid"} & set(options):
        options[key] = _columns(options[key], table.columns)
    match question:
        case "core":
            return table.overview()
        case "check":
            return table.check(_columns(given["check"], table.columns))
        case "greedy":
            return table.greedy(given["greedy"], **options)
    answer: Answer = getattr(table, question)(**options)
    return answer


def _table(
    file: Path, reading: dict[str, Any], registry: "Registry", given: dict[str, Any]
) -> "tuple[pl.DataFrame, str | None]":
    """Read the table, say what was read, and give it with its target's name."""
    import polars as pl

    from secim.api.reading import read_frame, reader_for
    from secim.data.frames import kind_of, summary

    if "keys" in given and "target" in given:
        raise InputError("--target does not go with --keys")
    declared = given.get("categorical", [])
    categorical = [*declared, *_columns(declared, ())]
    frame = read_frame(file, reader_for(file, reading, registry), categorical=categorical)
    ignored = _columns(given.get("ignore", []), frame.columns)
    given["categorical"] = _columns(given.get("categorical", []), frame.columns)
    require_columns("--ignore", ignored, frame.columns)
    kept = {column.name: column for column in frame if column.name not in ignored}
    if not kept or given.get("target") in ignored:
        raise InputError(f"--ignore leaves out {'the target' if kept else 'every column'}")
    target = None if "keys" in given else given.get("target", list(kept)[-1])
    require_columns("--target", [] if target is None else [target], kept)
    kinds = [kind_of(name, column.dtype) for name, column in kept.items() if name != target]
    say(f"{file}: {summary(frame.height, kinds, target)}")
    return pl.DataFrame(list(kept.values())) if ignored else frame, target


def _columns(arguments: list[str], columns: "list[str] | tuple[str, ...]") -> list[str]:
    """Names from a repeated option. Commas part names, unless the whole argument is one."""
    known = set(columns)
    names = [each if each in known else each.split(",") for each in arguments]
    return [
        name for each in names for name in ([each] if isinstance(each, str) else filter(None, each))
    ]


def _costs(arguments: list[str]) -> dict[str, str]:
    entries = [entry for each in arguments for entry in re.split(r"(?<=\d),(?=.*=)", each)]
    if faulty := [entry for entry in entries if "=" not in entry]:
        raise InputError(f"--cost: {faulty[0]!r} should be a column and its cost, such as age=2.5")
    return {name: cost for name, _, cost in (entry.rpartition("=") for entry in entries)}


def _noun(question: str, given: dict[str, Any]) -> str:
    if question == "clauses":
        return "clause"
    kinds = {"dynamic": "dynamic", "shortest": "shortest", "costs": "cheapest"}
    kinds |= {"approximate": "approximate"} if given.get("approximate") else {"greedy": "greedy"}
    words = [word for key, word in kinds.items() if key in given]
    return " ".join([*words, "key" if "keys" in given else "reduct"])


def _write_report(path: Path, file: Path, answer: Any, *, narrowed: bool) -> None:
    from secim.report.reduct_page import write_reduct_page

    write_reduct_page(
        path,
        source=file.name,
        target=answer.target,
        columns=answer.columns,
        core=answer.core,
        by_size=answer.by_size,
        by_column=answer.by_column,
        complete=answer.complete,
        scope="only the reducts that the options asked for" if narrowed else None,
    )
    say(f"report: {path}")
