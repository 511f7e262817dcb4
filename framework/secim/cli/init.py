"""``secim init``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from secim.authoring.examples import EXAMPLES, example_files
from secim.cli.console import results_only
from secim.cli.options import Categorical, Plugins, Task, reads_table
from secim.errors import InputError, join_names
from secim.io.files import create, require_absent, table_name
from secim.io.toml_text import shell_word
from secim.text import printable


@reads_table
def init(
    reading: dict[str, Any],
    table: Annotated[Path | None, typer.Argument(help="The table to study.")] = None,
    target: Annotated[
        str | None, typer.Option(metavar="COL", help="The column to predict; by default the last.")
    ] = None,
    task: Task = None,
    categorical: Categorical = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH", help="The spec, by default named after the table; an example's folder."
        ),
    ] = None,
    example: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=f"Write an example with its data instead: {join_names(EXAMPLES)}.",
            autocompletion=lambda: list(EXAMPLES),
        ),
    ] = None,
    plugins: Plugins = None,
) -> None:
    """Write a short, commented spec that suits a table. No file is ever overwritten."""
    if example is not None:
        if table or target or task or categorical or reading:
            raise InputError("an example brings its own table: give --example, or a table")
        files = example_files(example, out or Path())
    elif table is not None:
        spec = out or Path(f"{table_name(table)}.toml")
        require_absent(spec)
        from secim.api.registry import Registry
        from secim.authoring.starter import starter_spec

        with results_only():
            registry = Registry(plugins or ())
            text = starter_spec(
                table, target, reading, spec.parent, registry, task, categorical or ()
            )
        files = {spec: text.encode()}
    else:
        raise InputError("give a table, as in: secim init data.csv --target COL; or --example ders")
    create(files)
    loading = [f"--plugin {shell_word(plugin)}" for plugin in plugins or ()]
    print(printable(f"Wrote {join_names(map(str, files))}"))
    print(printable(" ".join(["Next: secim run", shell_word(next(iter(files))), *loading])))
