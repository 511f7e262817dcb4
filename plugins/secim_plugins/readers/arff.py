"""Weka's attribute-relation files."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from secim_plugins.readers.spelled import Encoding, SpelledReader

if TYPE_CHECKING:
    import secim


class Arff(SpelledReader):
    """Weka's ARFF, dense or sparse, and KEEL's dialect of it.

    Nominal and string attributes are categorical, even where their values are digits.
    """

    name = "arff"
    endings = (".arff", ".arff.gz")
    expected = "ARFF"

    encoding: Encoding = None

    def cells(
        self, path: Path, *, verbatim: bool, categorical: Collection[str]
    ) -> secim.cells.Grid:
        from secim_plugins.readers.parsing import attributes, loading

        return attributes.arff_cells(loading.text_of(path, self.encoding), verbatim=verbatim)
