"""``secim apply``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from secim.cli.console import results_only, say
from secim.cli.options import Keep, Plugins, Selector, reads_table


@reads_table
def apply(
    run: Annotated[Path, typer.Argument(help="The folder of a finished run.")],
    table: Annotated[Path, typer.Argument(help="A table that has the chosen columns.")],
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="The new table: .csv, .tsv, .parquet or .xlsx.")
    ],
    reading: dict[str, Any],
    selector: Selector = None,
    keep: Keep = None,
    plugin: Plugins = None,
) -> None:
    """Keep a run's chosen columns, and its target, in a copy of a table. Values are untouched."""
    from secim.api.registry import Registry
    from secim.io.files import require_writable
    from secim.report.provenance import files_of_run
    from secim.study.export import copy_columns, reader_of_run
    from secim.study.result import Result

    result = Result.load(run)
    chosen = result.chosen(selector)
    require_writable([out], [*(plugin or ()), *files_of_run(run)])
    if selector is None:
        say(f"The run recommends {chosen.name}")
    with results_only():
        reader = reader_of_run(run, table, reading, Registry(plugin or ()))
        say(
            copy_columns(
                table, reader, out, chosen.columns or (), keep=keep or (), target=result.target
            )
        )
