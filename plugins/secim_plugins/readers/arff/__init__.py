"""Weka's attribute-relation files."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

import secim
from secim_plugins.readers.base import Encoding


class Arff(secim.TextCellReader):
    """Weka's ARFF, dense or sparse, and KEEL's dialect of it.

    Nominal and string attributes are categorical, even where their values are digits.
    """

    name = "arff"
    endings = (".arff", ".arff.gz")
    format_name = "ARFF"

    encoding: Encoding = None

    def read_cells(
        self, path: Path, *, verbatim: bool, categorical: Collection[str]
    ) -> secim.cells.Grid:
        from secim_plugins.readers.arff.parser import arff_cells

        return arff_cells(secim.read_utf8(path, self.encoding), verbatim=verbatim)
