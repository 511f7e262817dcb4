"""The files of SPSS and Stata, by pyreadstat."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import Field, PrivateAttr

import secim
from secim_plugins.readers.base import Encoding

if TYPE_CHECKING:
    import polars as pl


class _LabelledReader(secim.Reader):
    function: ClassVar[str]
    """The name of pyreadstat's function."""

    encoding: Encoding = None
    value_labels: bool = Field(
        True, description="Read a column as its labels, if each of its values has one."
    )
    _numbers: frozenset[str] = PrivateAttr(frozenset())

    def with_numbers(self, columns: Collection[str]) -> secim.Reader:
        reader = self.model_copy()
        reader._numbers = frozenset(columns)
        return reader

    def read(self, path: Path) -> pl.DataFrame:
        return self._read(path, ())

    def read_declared(self, path: Path, categorical: Collection[str]) -> pl.DataFrame:
        return self.declared(self._read(path, categorical), categorical)

    def _read(self, path: Path, categorical: Collection[str]) -> pl.DataFrame:
        import polars as pl

        try:
            import pyreadstat
        except ImportError:
            command = f"{sys.executable} -m pip install pyreadstat"
            raise secim.SecimError(f"reading {path} needs pyreadstat. Run: {command}") from None
        with secim.reading_errors(path, f"a file of {type(self).__name__}"):
            read = getattr(pyreadstat, self.function)
            _, about = read(
                str(path), metadataonly=True, output_format="dict", encoding=self.encoding
            )
            secim.require_size(about.number_rows or 0, about.number_columns)
            frame, about = read(str(path), output_format="polars", encoding=self.encoding)
            return pl.DataFrame(
                [
                    self._column(each, about, each.name in categorical)
                    for each in frame.get_columns()
                ]
            )

    def _column(self, cells: pl.Series, about: Any, is_categorical: bool) -> pl.Series:
        import polars as pl

        if cells.dtype == pl.String:
            cells = cells.replace("", None)
        elif cells.dtype.is_float():
            cells = cells.fill_nan(None)
        labels = about.variable_value_labels.get(cells.name)
        if not (labels and self.value_labels) or cells.name in self._numbers:
            return cells
        values = cells.drop_nulls().unique().sort().to_list()
        if not values or not (is_categorical or labels.keys() >= set(values)):
            return cells
        # Two values may have one label, as "other" often is.
        counts = Counter(labels.values())
        texts = [labels.get(value) or str(value).removesuffix(".0") for value in values]
        texts = [
            f"{text} ({value})" if counts[text] > 1 else text
            for text, value in zip(texts, values, strict=True)
        ]
        is_ordered = about.variable_measure.get(cells.name) == "ordinal"
        return cells.replace_strict(values, texts).cast(
            pl.Enum(texts) if is_ordered else pl.Categorical
        )


class SPSS(_LabelledReader):
    """An SPSS file. It needs the extra `stats`.

    A value that is declared missing is a missing cell. An ordinal column keeps its labels' order.
    """

    name = "spss"
    endings = (".sav", ".zsav")
    function = "read_sav"


class Stata(_LabelledReader):
    """A Stata file. It needs the extra `stats`. Each of `.`, `.a` and so on is a missing cell."""

    name = "stata"
    endings = (".dta",)
    function = "read_dta"
