"""``secim plugins``."""

import shutil
from typing import Annotated

import typer

from secim.cli.console import results_only
from secim.cli.options import Plugins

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
