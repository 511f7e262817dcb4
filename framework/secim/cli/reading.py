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
