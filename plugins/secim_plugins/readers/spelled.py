"""What the readers of spelled-out cells share: their options, and the way from cells to types."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from pydantic import AfterValidator, Field, NonNegativeInt

import secim

if TYPE_CHECKING:
    import polars as pl


def _text_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError(f"{name!r} is no known encoding, such as cp1254 or utf-16") from None
    return name


Encoding = Annotated[
    Annotated[str, AfterValidator(_text_encoding)] | None,
    Field(description="The file's encoding. By default, it is detected."),
]


class SpelledReader(secim.Reader):
    """Reads a format in which numbers, dates and gaps can be spelled in several ways."""

    expected: ClassVar[str]
    """The format, as it ends the words "cannot be read as"."""

    decimal: Literal[".", ","] | None = Field(
        None, description="The decimal mark. By default, the one that the cells show."
    )
    date_order: Literal["day-first", "month-first"] | None = Field(
        None, description="How to read 01/02/2024. By default, as the other dates show."
    )
    na_values: tuple[str, ...] | None = Field(
        None, description="What a missing cell holds, if not empty. Replaces the usual spellings."
    )

    @abstractmethod
    def cells(
        self, path: Path, *, verbatim: bool, categorical: Collection[str]
    ) -> secim.cells.Grid:
        """The table's cells. Unless `verbatim`, columns of plain numbers may come converted.

        Those named in `categorical` never do.
        """

    def read(self, path: Path) -> pl.DataFrame:
        import polars as pl

        return secim.cells.cast_all(self.read_declared(path, ()), pl.Categorical, pl.String)

    def read_declared(self, path: Path, categorical: Collection[str]) -> pl.DataFrame:
        with secim.reading_errors(path, self.expected):
            return secim.cells.typed(
                self.cells(path, verbatim=False, categorical=categorical),
                decimal=self.decimal,
                date_order=self.date_order,
                na_values=self.na_values,
                categorical=categorical,
            ).named()

    def read_verbatim(self, path: Path) -> pl.DataFrame:
        with secim.reading_errors(path, self.expected):
            return self.cells(path, verbatim=True, categorical=()).named()


class LaidOutReader(SpelledReader):
    """Reads a format that does not mark where its table starts."""

    usually_headed: ClassVar[bool] = True

    header: bool | None = Field(
        None, description="Whether the first row names the columns. By default, as the rows show."
    )
    skip_rows: NonNegativeInt | None = Field(
        None, description="Lines above the table. By default, titles and comments are skipped."
    )
