"""Text with a row a line."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field, field_validator

from secim_plugins.readers.spelled import Encoding, LaidOutReader

if TYPE_CHECKING:
    import secim

ARFF_START = rb"(?i)(?:\s|%[^\r\n]*+)*+@relation\b"


class Csv(LaidOutReader):
    """Text separated by commas, semicolons, tabs, bars or spaces, gzipped or not.

    The separator, the header and the spelling of numbers and dates are taken from the file. Where
    it leaves one of them open, the error names the option that settles it.
    """

    name = "csv"
    endings = tuple(
        ending + packed for ending in (".csv", ".tsv", ".tab", ".txt") for packed in ("", ".gz")
    )
    expected = "delimited text"

    encoding: Encoding = None
    separator: str | None = Field(
        None, description='One character, "tab", or "space" for any run of blanks.'
    )

    @field_validator("separator")
    @classmethod
    def _one_character(cls, given: str | None) -> str | None:
        if given is None:
            return None
        character = {"tab": "\t", r"\t": "\t", "space": " "}.get(given, given)
        if len(character) != 1 or not character.isascii() or character in '"\r\n\0':
            raise ValueError(
                f'should be one character such as ";", "tab" or "space", not {given!r}'
            )
        return character

    def cells(
        self, path: Path, *, verbatim: bool, categorical: Collection[str]
    ) -> secim.cells.Grid:
        from secim_plugins.readers.parsing import loading, splitting

        text = loading.text_of(path, self.encoding)
        if re.match(ARFF_START, text[: 1 << 20]):
            from secim_plugins.readers.parsing.attributes import arff_cells

            return arff_cells(text, verbatim=verbatim)
        return splitting.delimited_cells(text, self, verbatim=verbatim, categorical=categorical)


class Uci(Csv):
    """The files of the UCI repository: as `csv`, but with no header unless the rows show one.

    Columns without a header are named x0, x1 and so on. KEEL's .dat files are read as ARFF.
    """

    name = "uci"
    endings = tuple(
        ending + packed
        for ending in (".data", ".data-numeric", ".dat", ".train", ".test", ".trn", ".tst")
        for packed in ("", ".gz")
    )
    usually_headed = False
