"""The user's own values, from which a decision table's codes were made."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from secim.arrays import IntArray
from secim.data.column import Column
from secim.reducts.options import EncodingOptions


@dataclass(frozen=True, eq=False)
class Cells:
    """The columns as they came, less the rows that have no target."""

    columns: dict[str, Any]
    rows: IntArray
    """Each row's position in the table that the user gave."""
    target: Column | None
    """It has all the user's rows."""
    options: EncodingOptions

    def column(self, name: str) -> Column:
        """One column. Unless it is to be cut, each of its values is a level."""
        is_exact = self.options.discretise == "exact" or name in self.options.categorical
        return Column.of(self.columns[name], name, is_exact)

    @property
    def n_missing(self) -> int:
        """How many cells are missing."""
        return sum(int(np.isnan(self.column(name).values).sum()) for name in self.columns)
