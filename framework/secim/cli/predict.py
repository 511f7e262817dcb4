"""``secim predict``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from secim.cli.console import results_only, say
from secim.cli.options import Keep, Plugins, reads_table
from secim.errors import prefixing_errors
from secim.text import counted


@reads_table
def predict(
    model: Annotated[Path, typer.Argument(help="A model that `secim fit` has saved.")],
    table: Annotated[Path, typer.Argument(help="A table that has the chosen columns.")],
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="The predictions: .csv, .tsv, .parquet or .xlsx.")
    ],
    reading: dict[str, Any],
    keep: Keep = None,
    plugin: Plugins = None,
    trust: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="A class or function of your own that the model may use. Repeatable.",
        ),
    ] = None,
) -> None:
    """Write a prediction for each row of a table, with each class's probability."""

    from secim.api.reading import read_new_rows, reader_like
    from secim.api.registry import Registry
    from secim.data.positions import matching_columns
    from secim.fitting.model_file import load_model
    from secim.io.files import require_writable
    from secim.io.writing import require_known_ending, with_sheet_digits, write_frame

    require_writable([out], [model, table, *(plugin or ())])
    require_known_ending(out)
    with results_only():
        registry = Registry(plugin or ())
        final, origin = load_model(model, registry, trust or ())
        reader = reader_like(origin.reading, table, reading, registry)
        frame = read_new_rows(table, reader, final.encoder, keep or ())
        copied = matching_columns(keep or (), frame.columns, "--keep")
        with prefixing_errors(f"{table}: "):
            predictions = final.predictions(frame)
        if out.suffix.lower() == ".xlsx":
            predictions = with_sheet_digits(predictions)
        if copied:
            from secim.study.export import with_copied

            predictions = with_copied(predictions, table, reader, copied, out)
        write_frame(predictions, out)
    say(f"Wrote predictions for {counted(frame.height, 'row')} to {out}")
