"""``secim fit``."""

from pathlib import Path
from typing import Annotated

import typer

from secim.cli.console import results_only, say
from secim.cli.options import Plugins, Selector
from secim.text import counted, score_format


def fit(
    run: Annotated[Path, typer.Argument(help="The folder of a finished run.")],
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The file to save the model in.")],
    selector: Selector = None,
    table: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The table to fit on. By default, the run's own."),
    ] = None,
    plugin: Plugins = None,
) -> None:
    """Fit a run's model on all rows and the chosen columns, and save it for `secim predict`."""
    from secim.api.registry import Registry
    from secim.fitting.model_file import save_model
    from secim.io.files import require_writable
    from secim.report.provenance import files_of_run
    from secim.study.final import final_model
    from secim.study.result import Result

    result = Result.load(run)
    row = result.chosen(selector)
    require_writable([out], [*filter(None, [table]), *(plugin or ()), *files_of_run(run)])
    with results_only():
        model, origin = final_model(result, row, table, Registry(plugin or ()))
        save_model(model, origin, out)
    score = score_format([row.test])
    say(
        f"Saved {out}: {model.name} on the {counted(len(model.encoder.names), 'column')} of "
        f"{row.name}. Its honest {result.metric} is {score(row.test)} "
        f"(95% interval {' to '.join(map(score, row.interval or ()))})"
    )
