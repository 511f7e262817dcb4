"""The report of a run: one HTML page that needs nothing else."""

from pathlib import Path

from secim.files import write_text
from secim.report.notebook import as_html
from secim.results.result import Result


def write_report(folder: Path) -> None:
    """Write ``report.html`` in a run folder, from what the folder holds."""
    head = '<!doctype html><meta charset="utf-8"><title>secim report</title>'
    write_text(folder / "report.html", head + as_html(Result.load(folder)))
