"""``secim report``."""

from pathlib import Path
from typing import Annotated

import typer

from secim.text import printable


def report(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="The folder of a finished run.")],
    svg: Annotated[bool, typer.Option("--svg", help="Save each figure in RUN/figures/.")] = False,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Save the honest scores as RUN/scores.md.")
    ] = False,
    latex: Annotated[
        bool, typer.Option("--latex", help="Save the honest scores as RUN/scores.tex.")
    ] = False,
) -> None:
    """Rebuild a run's report.html from its folder, and save its figures and table for a thesis."""
    from secim.report.page import write_report

    for path in write_report(run, svg=svg, markdown=markdown, latex=latex):
        print(printable(str(path)))
