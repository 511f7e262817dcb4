"""Delimited text: CSV and its relatives."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path

from pydantic import Field, field_validator

import secim
from secim_plugins.readers.base import Encoding, HeaderSniffingReader

ARFF_START = rb"(?i)(?:\s|%[^\r\n]*+)*+@relation\b"


def _gzipped_or_not(*endings: str) -> tuple[str, ...]:
    return tuple(ending + gz for ending in endings for gz in ("", ".gz"))


class Csv(HeaderSniffingReader):
    """Text separated by commas, semicolons, tabs, bars or spaces, gzipped or not.

    The separator, the header and the spelling of numbers and dates are taken from the file. Where
    it leaves one of them open, the error names the option that settles it.
    """

    name = "csv"
    endings = _gzipped_or_not(".csv", ".tsv", ".tab", ".txt")
    format_name = "delimited text"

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

    def read_cells(
        self, path: Path, *, verbatim: bool, categorical: Collection[str]
    ) -> secim.cells.Grid:
        from secim_plugins.readers.arff.parser import arff_cells
        from secim_plugins.readers.csv.parser import csv_cells

        text = secim.read_utf8(path, self.encoding)
        if re.match(ARFF_START, text[: 1 << 20]):
            return arff_cells(text, verbatim=verbatim)
        return csv_cells(text, self, verbatim=verbatim, categorical=categorical)


class Uci(Csv):
    """The files of the UCI repository: as `csv`, but with no header unless the rows show one.

    Columns without a header are named x0, x1 and so on. KEEL's .dat files are read as ARFF.
    """

    name = "uci"
    endings = _gzipped_or_not(".data", ".data-numeric", ".dat", ".train", ".test", ".trn", ".tst")
    expects_header = False
