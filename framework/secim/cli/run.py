"""``secim run``."""

import os
import sys
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from secim.cli.console import progress_bar, say
from secim.cli.options import Jobs, Json, Plugins, Scheduler
from secim.errors import InputError
from secim.notes import collecting_notes


def run(
    specs: Annotated[list[Path], typer.Argument(metavar="SPEC...", help="TOML specs.")],
    as_json: Json = False,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The run folder. By default runs/NAME, after the spec."),
    ] = None,
    report: Annotated[bool, typer.Option(help="Write report.html in the run folder.")] = True,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    plugins: Plugins = None,
) -> None:
    """Compare selectors, with scores from rows that selection never saw."""
    from secim.registry import Registry
    from secim.running import runner
    from secim.spec.loading import read_toml, validated

    # A slip in the last spec should not wait for the first one's run.
    for spec in specs[1:]:
        with collecting_notes():
            validated(read_toml(spec), Registry(plugins or ()), str(spec))
    failed = False
    for spec, folder in zip(specs, _folders(specs, out), strict=True):
        try:
            # What a plugin prints must not end up in the JSON.
            with progress_bar(spec.name) as progress, redirect_stdout(sys.stderr):
                result = runner.run(
                    spec,
                    out=folder,
                    report=report,
                    jobs=jobs,
                    scheduler=scheduler,
                    plugins=plugins or (),
                    progress=progress,
                )
        except KeyboardInterrupt:
            say("Interrupted. Finished work is saved: run the same command to go on.")
            # A task may be deep in compiled code, which an orderly exit would have to survive.
            os._exit(130)
        if as_json:
            print(result.to_json(), flush=True)
        else:
            from rich.console import Console

            from secim.report.terminal import show

            show(result, Console(width=None if sys.stdout.isatty() else 120))
        say(f"Saved in {folder}" + (f"; open {folder / 'report.html'}" if report else ""))
        failed |= bool(result.failed)
    raise typer.Exit(1 if failed else 0)


def _folders(specs: list[Path], out: Path | None) -> list[Path]:
    if out is not None and len(specs) == 1:
        return [out]
    if len(set(specs)) < len(specs):
        raise InputError("a spec is given twice")
    stems = Counter(spec.stem for spec in specs)
    return [
        (out or Path("runs")) / (spec.stem if stems[spec.stem] == 1 else f"{spec.stem}-{number}")
        for number, spec in enumerate(specs, start=1)
    ]
