"""``secim run``."""

import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from secim.cli.console import exit_at_once, progress_bar, results_only, say
from secim.cli.options import Categorical, Jobs, Json, Plugins, Scheduler, Task, reads_table
from secim.errors import InputError, prefixing_errors
from secim.io.files import create, require_apart, table_name
from secim.notes import collecting_notes

_INTERRUPTED = "Interrupted. Finished work is saved: run the same command to go on."


@reads_table
def run(
    specs: Annotated[
        list[Path], typer.Argument(metavar="SPEC...", help="TOML specs; or with --target, a table.")
    ],
    reading: dict[str, Any],
    target: Annotated[
        str | None,
        typer.Option(metavar="COL", help="Study the table in one step, to predict this column."),
    ] = None,
    task: Task = None,
    categorical: Categorical = None,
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
    """Say which columns to keep, with scores from rows that selection never saw.

    For a table, it writes the spec that `secim init` would, and runs that.
    """
    from secim import runner

    sources: list[Any] = list(specs)
    if target is not None:
        if len(specs) > 1 or specs[0].suffix.lower() == ".toml":
            raise InputError("--target goes with one table. A spec names its own target")
        with results_only():
            sources = [_spec_of(specs[0], target, reading, plugins or [], task, categorical or [])]
        specs = [Path(f"{table_name(specs[0])}.toml")]
    elif reading or task or categorical:
        raise InputError("the options of a table need --target. In a spec, they go under [data]")
    folders = _folders(specs, out)
    if len(specs) > 1:
        with results_only():
            _check_all(specs, folders, plugins or [])
    failed = False
    for spec, source, folder in zip(specs, sources, folders, strict=True):
        with results_only():
            try:
                with progress_bar(spec.name) as progress:
                    result = runner.run(
                        source,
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


def _spec_of(
    table: Path,
    target: str,
    reading: dict[str, Any],
    plugins: list[Path],
    task: str | None,
    categorical: list[str],
) -> Path | dict[str, Any]:
    """Save a table's first spec here. If another file has its name, the spec is only returned."""
    import tomli

    from secim.api.registry import Registry
    from secim.authoring.starter import starter_spec

    text = starter_spec(
        table, target, reading, Path(), Registry(plugins), task, categorical, quietly=True
    )
    path = Path(f"{table_name(table)}.toml")
    with suppress(InputError):
        create({path: text.encode()})
        say(f"Wrote {path}, the spec of this study")
    with suppress(OSError):
        if path.read_bytes() == text.encode():
            return path
    say(f"{path} is left as it is. The spec of this study is spec.toml in the run folder")
    return tomli.loads(text)


def _check_all(specs: list[Path], folders: list[Path], plugins: list[Path]) -> None:
    """Find a slip in the last spec, or a run that would replace another's input, before any run."""
    from secim.api.registry import Registry
    from secim.study.run_folder import inputs_of, require_usable
    from secim.study.spec.loading import read_toml, validated
    from secim.study.spec.several import parts_of

    registry, inputs = Registry(plugins), []
    for spec in specs:
        tables = read_toml(spec)
        with prefixing_errors(f"{spec}: "):
            parts = parts_of(tables)
        with collecting_notes():
            for each in [part.tables for part in parts] if parts else [tables]:
                inputs += inputs_of(validated(each, registry, str(spec)), spec, plugins)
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
