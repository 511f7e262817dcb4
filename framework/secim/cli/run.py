"""``secim run``."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from secim.cli.console import exit_at_once, progress_bar, results_only, say
from secim.cli.options import Jobs, Json, Plugins, Scheduler
from secim.errors import InputError
from secim.io.files import require_apart
from secim.notes import collecting_notes

_INTERRUPTED = "Interrupted. Finished work is saved: run the same command to go on."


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
    from secim import runner

    folders = _folders(specs, out)
    if len(specs) > 1:
        with results_only():
            _check_all(specs, folders, plugins or [])
    failed = False
    for spec, folder in zip(specs, folders, strict=True):
        with results_only():
            try:
                with progress_bar(spec.name) as progress:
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
                # A job may be deep in compiled code, which an orderly exit would have to survive.
                exit_at_once(_INTERRUPTED, 130)
        if as_json:
            print(result.to_json(), flush=True)
        else:
            from rich.console import Console

            from secim.report.terminal import show

            show(result, Console(width=None if sys.stdout.isatty() else 120))
        say(f"Saved in {folder}" + (f"; open {folder / 'report.html'}" if report else ""))
        failed |= bool(result.failed)
    raise typer.Exit(1 if failed else 0)


def _check_all(specs: list[Path], folders: list[Path], plugins: list[Path]) -> None:
    """Find a slip in the last spec, or a run that would replace another's input, before any run."""
    from secim.api.registry import Registry
    from secim.study.run_folder import inputs_of, require_usable
    from secim.study.spec.loading import read_toml, validated

    registry, inputs = Registry(plugins), []
    for spec in specs:
        with collecting_notes():
            inputs += inputs_of(validated(read_toml(spec), registry, str(spec)), spec, plugins)
    require_apart(folders)
    for folder in folders:
        require_usable(folder, inputs)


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
