"""``secim apply``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from secim.cli.console import results_only, say
from secim.cli.options import Plugins, reads_table
from secim.errors import InputError, join_names


@reads_table
def apply(
    run: Annotated[Path, typer.Argument(help="The folder of a finished run.")],
    table: Annotated[Path, typer.Argument(help="A table that has the chosen columns.")],
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="The new table: .csv, .tsv, .parquet or .xlsx.")
    ],
    reading: dict[str, Any],
    selector: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="A row of the run's result, or a point of its curve such as auto@10. By default, "
            "the recommended one.",
        ),
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="COL", help="Keep this column too, such as an id. Repeatable."),
    ] = None,
    plugin: Plugins = None,
) -> None:
    """Keep a run's chosen columns, and its target, in a copy of a table. Values are untouched."""
    from secim.api.registry import Registry
    from secim.io.files import require_writable
    from secim.report.provenance import recorded_inputs
    from secim.study.export import copy_columns, reader_of_run
    from secim.study.result import Result
    from secim.study.run_files import RUN_OUTPUTS

    result = Result.load(run)
    if (chosen := result.recommended if selector is None else result[selector]) is None:
        names = join_names(row.name for row in result.results)
        raise InputError(f"{run} recommends nothing. Name a row with --selector: {names}")
    if chosen.error is not None or chosen.columns is None:
        raise InputError(
            f"selector {selector!r} failed in {run}, so it chose nothing: {chosen.error}"
        )
    own = [run / name for name in RUN_OUTPUTS]
    require_writable([out], [*(plugin or ()), *recorded_inputs(run), *own])
    if selector is None:
        say(f"The run recommends {chosen.name}")
    with results_only():
        reader = reader_of_run(run, table, reading, Registry(plugin or ()))
        say(copy_columns(table, reader, out, chosen.columns, keep=keep or (), target=result.target))
