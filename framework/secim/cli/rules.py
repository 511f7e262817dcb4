"""``secim rules``: the decision rules of a table."""

import json
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from secim.cli.console import results_only, say, search_progress
from secim.cli.decision_table import (
    Bins,
    Columns,
    Discretise,
    Ignore,
    Missing,
    Report,
    SaveCuts,
    Target,
    Timeout,
    Uncut,
    check_cuts_file,
    command_line,
    flag,
    given,
    option,
    read_decision_table,
    write_cuts,
)
from secim.cli.options import Json, Plugins, reads_table
from secim.errors import InputError
from secim.io.files import require_writable

if TYPE_CHECKING:
    from secim.reducts import Discernibility


@reads_table
def rules(
    file: Annotated[Path, typer.Argument(help="A table.")],
    target: Target = None,
    ignore: Ignore = None,
    cover: Annotated[bool, flag("--cover", "A few rules that match every row (LEM2).")] = False,
    classes: Annotated[Columns, option("LABEL", "Only this class. Repeatable.", "--class")] = None,
    max_length: Annotated[int | None, option("N", "Only those of at most N conditions.")] = None,
    min_support: Annotated[int | None, option("N", "Only those that N rows support.")] = None,
    min_confidence: Annotated[float | None, option("SHARE", "Only those this sure.")] = None,
    min_coverage: Annotated[
        float | None, option("SHARE", "Only those that match this share of their class.")
    ] = None,
    missing: Missing = None,
    discretise: Discretise = None,
    bins: Bins = None,
    categorical: Uncut = None,
    save_cuts: SaveCuts = None,
    limit: Annotated[int | None, option("N", "Stop after N (100,000).")] = None,
    timeout: Timeout = None,
    stream: Annotated[
        bool, flag("--stream", "Print each rule as it is found, with no default limit.")
    ] = False,
    out: Annotated[
        Path | None, option("FILE", "Write them as a table: .csv, .tsv, .parquet or .xlsx.")
    ] = None,
    report: Report = None,
    plugin: Plugins = None,
    as_json: Json = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Find the minimal decision rules of a table, with their support, confidence and coverage."""
    from secim.api.registry import Registry
    from secim.io.writing import require_known_ending
    from secim.reducts import Discernibility
    from secim.report import reducts as views

    question = given(cover=cover, classes=classes, max_length=max_length, limit=limit)
    question |= given(
        min_support=min_support, min_confidence=min_confidence, min_coverage=min_coverage
    )
    if stream and (out or report):
        raise InputError(f"--{'out' if out else 'report'} does not go with --stream")
    if out:
        require_known_ending(out)
    check_cuts_file(save_cuts, discretise)
    require_writable([out, report, save_cuts], [file, *(plugin or ())])
    start = time.monotonic()
    with results_only():
        source = read_decision_table(
            file,
            reading,
            Registry(plugin or ()),
            target=target,
            ignore=ignore or [],
            categorical=categorical or [],
        )
    source |= given(missing=missing, discretise=discretise, bins=bins, timeout=timeout)
    if stream:
        write_cuts(save_cuts, table := Discernibility(**source))
        _stream(table, question, as_json)
        return
    with search_progress() as progress:
        table = Discernibility(**source, progress=progress)
        seconds_reading = time.monotonic() - start
        answer = table.rules(**question)
    if out:
        answer.save(out)
    noun = "covering rule" if cover else "rule"
    if as_json:
        print(json.dumps(views.as_json(answer, seconds_reading, table.cuts)))
    else:
        print(views.as_text(answer, noun, out, table.cuts))
    write_cuts(save_cuts, table)
    if report:
        from secim.report.reduct_page import method_of, write_rule_page

        write_rule_page(report, answer, file.name, noun, method_of(table, answer, command_line()))
        say(f"report: {report}")
    if answer.stopped == "interrupt":
        raise typer.Exit(130)


def _stream(table: "Discernibility", question: dict[str, Any], as_json: bool) -> None:
    """A line for each rule. A timeout is an error, so that a part is not taken for the whole."""
    from secim.report.reducts import rule_as_json, rule_as_text

    for rule in table.stream_rules(**question):
        print(json.dumps(rule_as_json(rule)) if as_json else rule_as_text(rule))
