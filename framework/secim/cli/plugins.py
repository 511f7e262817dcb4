"""The commands about components: ``secim plugins``, ``secim schema`` and ``secim new-plugin``."""

import json
import shutil
from pathlib import Path
from typing import Annotated, Literal

import typer

from secim.cli.console import results_only
from secim.cli.options import Plugins
from secim.io.files import create, require_absent
from secim.io.toml_text import shell_word
from secim.text import printable

_WIDEST = 120


def _names(incomplete: str) -> list[str]:
    from secim.api.registry import installed
    from secim.authoring.catalogue import names

    return [name for name in names(installed()) if name.startswith(incomplete)]


def plugins(
    name: Annotated[
        str | None,
        typer.Argument(help="A component whose help and options to show.", autocompletion=_names),
    ] = None,
    files: Plugins = None,
) -> None:
    """List the selectors, models, solvers and readers, or show the options of one."""
    from secim.api.registry import Registry
    from secim.authoring.catalogue import details, note_broken, overview, refuse_clashes

    with results_only():
        registry = Registry(files or ())
    note_broken(registry)
    width = min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST)
    if name is not None:
        print(details(registry, name, width))
        return
    print(*overview(registry, width), sep="\n", flush=True)
    refuse_clashes(registry)


def schema(plugins: Plugins = None) -> None:
    """Print a JSON Schema of specs, with which an editor completes and checks every key."""
    from secim.api.registry import Registry
    from secim.authoring.catalogue import note_broken, refuse_clashes
    from secim.authoring.json_schema import spec_schema

    with results_only():
        registry = Registry(plugins or ())
        note_broken(registry)
        refuse_clashes(registry)
        document = spec_schema(registry)
    print(json.dumps(document, indent=1))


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
