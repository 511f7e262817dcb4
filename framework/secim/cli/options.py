"""Options that several commands share, the reader keys of ``[data]`` among them."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from secim.errors import InputError

Plugins = Annotated[
    list[Path] | None,
    typer.Option("--plugin", metavar="FILE.py", help="Load components from a file. Repeatable."),
]
Task = Annotated[
    str | None,
    typer.Option(
        metavar="classification|regression", help="By default it follows from the target."
    ),
]
Categorical = Annotated[
    list[str] | None,
    typer.Option(metavar="COL", help="A column whose values are only labels. Repeatable."),
]
Selector = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="A row of the run's result, or a point of its curve such as auto@10. By default, the "
        "recommended one.",
    ),
]
Keep = Annotated[
    list[str] | None,
    typer.Option(metavar="COL", help="Copy this column too, such as an id. Repeatable."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
Jobs = Annotated[
    int | None, typer.Option(min=1, help="Cores to use. By default, all that memory allows.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
]


def _option(values: Any, help: str, *flags: str, **settings: Any) -> Any:
    return Annotated[values | None, typer.Option(*flags, help=help, **settings)]


_OPTIONS = {
    "use": _option(str, "The reader. By default it follows from the file's ending.", "--reader"),
    "encoding": _option(str, "The file's encoding, such as cp1254."),
    "separator": _option(str, 'What separates cells: one character, "tab" or "space".'),
    "decimal": _option(str, 'The decimal mark: "." or ",".'),
    "header": _option(bool, "Whether the first row names the columns.", "--header/--no-header"),
    "skip_rows": _option(int, "Lines above the table.", min=0),
    "date_order": _option(str, "How to read 01/02/2024: day-first or month-first."),
    "na_values": _option(
        list[str], "A spelling of a missing cell, instead of the usual ones. Repeatable."
    ),
    "sheet": _option(str, "A workbook's sheet: its name, or its number from 1."),
    "transpose": _option(
        bool, "The file has a column for each sample.", "--transpose/--no-transpose"
    ),
    "reader_option": _option(list[str], "Any key of the reader. Repeatable.", metavar="KEY=VALUE"),
}


def reads_table(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reader's options. Those that are set reach it as the dict `reading`."""

    @functools.wraps(command)
    def with_options(**arguments: Any) -> None:
        reading = {key: value for key in _OPTIONS if (value := arguments.pop(key)) is not None}
        for key, value in map(_key_and_value, reading.pop("reader_option", ())):
            if key in reading:
                raise InputError(f"--reader-option: {key!r} is given twice")
            reading[key] = value
        command(**arguments, reading=reading)

    own = inspect.signature(command, eval_str=True).parameters.values()
    parameters = [parameter for parameter in own if parameter.name != "reading"] + [
        inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for key, annotation in _OPTIONS.items()
    ]
    with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_options


def _key_and_value(pair: str) -> tuple[str, Any]:
    """Split KEY=VALUE. The value is read as in a spec, and is text if it is not valid TOML."""
    import tomli

    key, equals, text = pair.partition("=")
    if not (key and equals):
        raise InputError(f"--reader-option takes KEY=VALUE, such as skip_rows=2, not {pair!r}")
    try:
        return key, tomli.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return key, text
