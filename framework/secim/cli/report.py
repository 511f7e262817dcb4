"""``secim report``."""

from pathlib import Path
from typing import Annotated

import typer

from secim.report.text import printable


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
    from secim.files import explaining_write_errors, write_text
    from secim.report.exports import as_latex, as_markdown
    from secim.report.page import REPORT_FILE, write_report
    from secim.report.tables import tables_of

    built = write_report(run)
    honest = tables_of(built.result)[0]
    exports: dict[Path, str] = {}
    if svg:
        with explaining_write_errors(figures := run / "figures"):
            figures.mkdir(exist_ok=True)
        exports |= {figures / f"{name}.svg": chart.svg for name, chart in built.charts.items()}
    if markdown:
        exports[run / "scores.md"] = as_markdown(honest)
    if latex:
        exports[run / "scores.tex"] = as_latex(honest)
    for path, text in exports.items():
        write_text(path, text)
    for path in [run / REPORT_FILE, *exports]:
        print(printable(str(path)))
