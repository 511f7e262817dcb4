"""``secim new-plugin``."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from secim.cli.console import results_only
from secim.io.files import create, require_absent
from secim.io.toml_text import shell_word
from secim.text import printable


def new_plugin(
    name: Annotated[str, typer.Argument(help='The name for specs to use, such as "my-filter".')],
    kind: Annotated[
        Literal["selector", "model", "metric", "split", "solver", "reader"],
        typer.Option(
            "--kind", metavar="KIND", help="selector, model, metric, split, solver or reader."
        ),
    ] = "selector",
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The new folder; by default secim-NAME.")
    ] = None,
) -> None:
    """Write a working plugin package, with an entry point and tests, to start from."""
    from secim.authoring.scaffold import Scaffold

    with results_only():
        scaffold = Scaffold.of(name, kind)
    folder = out or Path(scaffold.project)
    require_absent(folder)
    create(scaffold.files(folder))
    lines = [
        f"Wrote {folder}, with the {kind} in {folder / scaffold.source}",
        "Next, in the environment that has secim:",
        f"  cd {shell_word(folder)}",
        '  pip install -e ".[test]"',
        "  pytest",
        f"  secim plugins {scaffold.name}",
    ]
    print(*map(printable, lines), sep="\n")
