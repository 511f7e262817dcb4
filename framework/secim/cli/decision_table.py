"""What ``secim reducts`` and ``secim rules`` share: their table, and the options that code it."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from secim.cli.console import say
from secim.data.positions import matching_columns
from secim.errors import InputError, require_columns

if TYPE_CHECKING:
    import polars as pl

    from secim.api.registry import Registry
    from secim.reducts import Discernibility


def option(metavar: str, text: str, *flags: str) -> Any:
    """An option that takes a value."""
    return typer.Option(*flags, metavar=metavar, help=text)


def flag(name: str, text: str) -> Any:
    """An option that takes none."""
    return typer.Option(name, help=text)


Text = str | None
Columns = list[str] | None

Target = Annotated[Text, option("COL", "The class column. By default, the last.")]
Ignore = Annotated[Columns, option("COL", "Leave a column out of the table.")]
Missing = Annotated[
    Text, option("value|any", "A missing cell is a value of its own (default), or matches any.")
]
Discretise = Annotated[
    Text, option("exact|mdl|quantile|width|discernibility", "How to cut numeric columns (exact).")
]
Bins = Annotated[int | None, option("N", "Intervals for quantile and width (5).")]
Uncut = Annotated[Columns, option("COL", "Never cut this numeric column.")]
SaveCuts = Annotated[Path | None, option("FILE", "Write the cut points as a table.")]
Timeout = Annotated[float | None, option("S", "Stop after S seconds, and keep what was found.")]
Report = Annotated[Path | None, option("FILE", "Write the answer as an HTML page.")]


def read_decision_table(
    file: Path,
    reading: dict[str, Any],
    registry: "Registry",
    *,
    target: str | None,
    ignore: list[str],
    categorical: list[str],
    keys: bool = False,
) -> dict[str, Any]:
    """The arguments of `Discernibility` that give it a file's table."""
    if keys and target is not None:
        raise InputError("--target does not go with --keys")
    frame = _read(file, reading, registry, categorical)
    uncut = matching_columns(column_names(categorical, frame.columns), frame.columns, "categorical")
    X, y = _decision_columns(file, frame, target, keys, ignore)
    return {"X": X, "y": y, "categorical": list(uncut)}


def check_cuts_file(path: Path | None, discretise: str | None) -> None:
    """Refuse a file for the cut points before the search, if it could not be written after it."""
    if path is not None:
        from secim.io.writing import require_known_ending

        require_known_ending(path)
        if discretise in (None, "exact"):
            raise InputError("--save-cuts needs --discretise")


def write_cuts(path: Path | None, table: "Discernibility") -> None:
    """Save a row for each cut point, if that was asked for."""
    if path is not None:
        import polars as pl

        from secim.io.writing import write_listing

        rows = [(column, cut) for column, cuts in table.cuts.items() for cut in cuts]
        write_listing(pl.DataFrame(rows, {"column": str, "cut": float}, orient="row"), path)
        say(f"cut points: {path}")


def command_line() -> str:
    """The command that is running, as a POSIX shell would take it."""
    return shlex.join(["secim", *sys.argv[1:]])


def given(**options: Any) -> dict[str, Any]:
    """Those of the options that are on the command line."""
    return {
        key: value for key, value in options.items() if value is not None and value is not False
    }


def _read(
    file: Path, reading: dict[str, Any], registry: "Registry", categorical: list[str]
) -> "pl.DataFrame":
    from secim.api.reading import read_frame, reader_for

    # Before the columns are known, an argument with commas may be one name or several.
    names = [*categorical, *column_names(categorical, ())]
    return read_frame(file, reader_for(file, reading, registry), categorical=names)


def _decision_columns(
    file: Path, frame: "pl.DataFrame", target: str | None, keys: bool, ignore: list[str]
) -> "tuple[pl.DataFrame, str | None]":
    """The table without the ignored columns, and its target's name. It says what was read."""
    import polars as pl

    from secim.data.frames import kind_of, summary

    ignored = matching_columns(column_names(ignore, frame.columns), frame.columns, "--ignore")
    kept = {column.name: column for column in frame if column.name not in ignored}
    if not kept or target in ignored:
        raise InputError(f"--ignore leaves out {'the target' if kept else 'every column'}")
    if target is None and not keys:
        target = list(kept)[-1]
    require_columns("--target", [] if target is None else [target], kept)
    kinds = [kind_of(name, column.dtype) for name, column in kept.items() if name != target]
    say(f"{file}: {summary(frame.height, kinds, target)}")
    return pl.DataFrame(list(kept.values())) if ignored else frame, target


def column_names(arguments: list[str], columns: "list[str] | tuple[str, ...]") -> list[str]:
    """Names from a repeated option. Commas separate names, unless the whole argument is one."""
    known = set(columns)
    split = ([each] if each in known else filter(None, each.split(",")) for each in arguments)
    return [name for names in split for name in names]
