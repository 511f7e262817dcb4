"""Workbooks."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from pydantic import Field

import secim
from secim_plugins.readers.base import HeaderSniffingReader


class Excel(HeaderSniffingReader):
    """One sheet of an Excel or OpenDocument workbook.

    A formula gives its saved value, and an error such as #DIV/0! is a missing cell. Numbers and
    dates that are stored as text are read as they would be from a CSV file.
    """

    name = "excel"
    endings = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
    format_name = "a workbook"

    sheet: str | int | None = Field(
        None, description="A sheet's name, or its number from 1. By default, the first table."
    )

    def read_cells(
        self, path: Path, *, verbatim: bool, categorical: Collection[str]
    ) -> secim.cells.Grid:
        from secim_plugins.readers.excel.parser import sheet_cells

        return sheet_cells(path, self)
