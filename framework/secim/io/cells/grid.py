"""A table's cells before they are typed, and operations on frames that may be very wide."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress, islice
from typing import Any

import polars as pl

from secim.errors import InputError
from secim.io.cells.patterns import PADDING
from secim.io.limits import require_size

BATCH_CELLS = 1_000_000
PARSED_CELLS = 2_000_000
"""How many cells are held as Python strings at a time."""
FRAME_ADVICE = "Convert the column first, or give it a categorical type to keep it as it is"


@dataclass(frozen=True)
class Grid:
    """Cells, with what is needed to type them and to point at one of them."""

    frame: pl.DataFrame
    """Its columns are keyed by position, "0", "1", since Polars takes ``*`` for a pattern."""
    names: Sequence[str]
    place: Callable[[int], str]
    """Where a row of the frame is in the file, such as "line 7"."""
    decimal: str | None = None
    """The decimal mark, if the format or the converted columns show it."""
    point_is_usual: bool = False
    """Whether 1.234 is a fraction when no other cell tells, as between commas."""
    header_is_guessed: bool = False
    declared_text: frozenset[str] = frozenset()
    """The keys of the columns that the file declares to be categorical."""
    date_formats: Mapping[str, str] = field(default_factory=dict)
    """The format, as for strptime, that the file declares for the dates under each key."""
    quotes_text: bool = False
    """Whether text is quoted, as R does, and no NA is. Then NA is missing among words too."""
    is_file: bool = True
    """Whether a reader's options apply. They do not to a frame."""

    @classmethod
    def of(cls, frame: pl.DataFrame) -> Grid:
        """The cells of a frame that has no file to point into."""
        keyed = frame.clone()
        keyed.columns = list(map(str, range(frame.width)))
        return cls(
            keyed,
            frame.columns,
            lambda row: f"data row {row + 1}",
            point_is_usual=True,
            is_file=False,
        )

    def advice(self, for_file: str) -> str:
        """How to settle what the cells leave open."""
        return for_file if self.is_file else FRAME_ADVICE

    def name(self, key: str) -> str:
        """The name of the column with this key."""
        return self.names[int(key)]

    def named(self) -> pl.DataFrame:
        """The frame under the columns' own names."""
        frame = self.frame.clone()
        frame.columns = [self.name(key) for key in frame.columns]
        return frame

    def text(self, key: str) -> pl.Series:
        """The cells of one column of text, without padding."""
        return self.frame.get_column(key).str.strip_chars(PADDING)

    def cite(self, key: str, culprits: pl.Series) -> str:
        """The place and content of the first cell of a column where `culprits` is true."""
        row = culprits.arg_true()[0]
        cell = self.text(key)[row]
        return f"column {short_repr(self.name(key))} holds {short_repr(cell)} in {self.place(row)}"


def text_frame(rows: Iterable[Sequence[str | None]], n_columns: int) -> pl.DataFrame:
    """A grid's frame, from one or more rows of equal length. Too large a table is refused early."""
    rows, frames, n_rows = iter(rows), [], 0
    while batch := list(islice(rows, PARSED_CELLS // n_columns + 1)):
        require_size(n_rows := n_rows + len(batch), n_columns)
        columns = enumerate(zip(*batch, strict=True))
        # A list, since Polars cuts any other iterable into pieces of 1,000 and stacks them as rows.
        frames.append(pl.DataFrame([pl.Series(str(at), each, pl.String) for at, each in columns]))
    return pl.concat(frames)


def columns_of(frame: pl.DataFrame, *dtypes: type[pl.DataType]) -> list[pl.Series]:
    """The columns of these types. In a wide table, asking each for its type takes far longer."""
    wanted = [type(dtype) in dtypes for dtype in frame.dtypes]
    return list(compress(frame.get_columns(), wanted)) if any(wanted) else []


def map_columns(columns: Sequence[pl.Series], conversion: pl.Expr) -> list[pl.Series]:
    """Apply an expression over the column "cell" to each of the columns, which are equally long.

    Short columns go through it end to end, so that a wide table costs what a tall one does.
    """
    results = []
    height = len(columns[0])
    batch_size = max(1, BATCH_CELLS // height)
    for start in range(0, len(columns), batch_size):
        batch = columns[start : start + batch_size]
        cells = pl.concat(batch, rechunk=True).to_frame("cell").select(conversion).to_series()
        results += [
            cells.slice(place * height, height).alias(column.name)
            for place, column in enumerate(batch)
        ]
    return results


def with_replaced(frame: pl.DataFrame, columns: Mapping[str, pl.Series]) -> pl.DataFrame:
    """The frame with some of its columns replaced, without planning a query for each."""
    if not columns:
        return frame
    return pl.DataFrame([columns.get(column.name, column) for column in frame.get_columns()])


def cast_all(frame: pl.DataFrame, old: type[pl.DataType], new: type[pl.DataType]) -> pl.DataFrame:
    """The frame with every column of one type cast to another."""
    return with_replaced(frame, {each.name: each.cast(new) for each in columns_of(frame, old)})


def from_arrow(column: Any, name: str) -> pl.Series:
    """Convert a pyarrow column. An ordered dictionary becomes an Enum, and a zoned time UTC."""
    if getattr(column.type, "tz", None):  # Polars refuses a zone such as +05:30.
        naive = pl.Series(name, column.cast(f"timestamp[{column.type.unit}]"))
        return naive.dt.replace_time_zone("UTC")
    series = pl.Series(name, column)
    if not getattr(column.type, "ordered", False):
        return series
    whole = column.combine_chunks() if hasattr(column, "chunks") else column
    return series.cast(pl.String).cast(pl.Enum(pl.Series(whole.dictionary).cast(pl.String)))


def require_distinct(names: Sequence[str], place: str, advice: str = "") -> None:
    """Refuse a header that names two columns alike."""
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        first = names.index(name)
        raise InputError(
            f"{place}: columns {first + 1} and {names.index(name, first + 1) + 1} are both named "
            f"{short_repr(name)}. Rename one{advice}"
        )


def short_repr(cell: Any) -> str:
    """A cell in quotes, cut to a length that suits a message."""
    text = str(cell)
    return repr(text if len(text) <= 60 else text[:57] + "...")
