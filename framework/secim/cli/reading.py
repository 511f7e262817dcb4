"""The options of every command that takes a table: the reader keys of ``[data]``."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

_OPTIONS = {
    "use": Annotated[
        str | None,
        typer.Option("--reader", help="The reader. By default it follows from the file's ending."),
    ],
    "encoding": Annotated[str | None, typer.Option(help="The file's encoding, such as cp1254.")],
    "separator": Annotated[
        str | None, typer.Option(help='What separates cells: one character, "tab" or "space".')
    ],
    "decimal": Annotated[str | None, typer.Option(help='The decimal mark: "." or ",".')],
    "header": Annotated[
        bool | None,
        typer.Option("--header/--no-header", help="Whether the first row names the columns."),
    ],
    "skip_rows": Annotated[int | None, typer.Option(min=0, help="Lines above the table.")],
    "date_order": Annotated[
        str | None, typer.Option(help="How to read 01/02/2024: day-first or month-first.")
    ],
    "na_values": Annotated[
        list[str] | None,
        typer.Option(help="A spelling of a missing cell, instead of the usual ones. Repeatable."),
    ],
    "sheet": Annotated[
        str | None, typer.Option(help="A workbook's sheet: its name, or its number from 1.")
    ],
}


def reads_table(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reader's options. Those that are set reach it as the dict `reading`."""

    @functools.wraps(command)
    def with_options(**arguments: Any) -> None:
        given = {key: arguments.pop(key) for key in _OPTIONS}
        command(
            **arguments, reading={key: value for key, value in given.items() if value is not None}
        )

    own = inspect.signature(command, eval_str=True).parameters.values()
    parameters = [parameter for parameter in own if parameter.name != "reading"] + [
        inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for key, annotation in _OPTIONS.items()
    ]
    with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_options
