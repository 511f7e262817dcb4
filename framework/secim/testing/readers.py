"""The contract of a reader."""

from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from secim.api.component import Reader
from secim.api.reading import read_frame
from secim.data.frames import kind_of
from secim.errors import InputError, join_names
from secim.testing.contract import Given, case, checked, require


def check_reader(
    reader: Given[Reader], sample: str | PathLike[str], expected: pl.DataFrame | None = None
) -> None:
    """Raise `ContractError` unless a reader keeps its contract on copies of a sample file.

    It must give a Polars frame of single values with null for missing cells, equal to `expected` if
    that is given; give it again, also under an unusual file name; never return an earlier file's
    rows; and leave the folder as it was.
    """
    reader, sample = checked(Reader.named, reader), Path(sample)
    content = sample.read_bytes()
    with case(reader, "as a class"):
        bad = [each for each in reader.endings if each != each.lower() or not each.startswith(".")]
        require(not bad, f'endings are a tuple of lower-case texts such as (".csv",), not {bad}')
    with TemporaryDirectory() as scratch:
        plain, unusual = Path(scratch, sample.name), Path(scratch, f"[ığ] 50% {sample.name}")
        for path in (plain, unusual):
            path.write_bytes(content)
        with case(reader, f"on {sample.name}"):
            frame = _check_frame(reader, plain, expected)
        with case(reader, f"on the same file named {unusual.name!r}"):
            require(frame.equals(reader.read(unusual)), "it gave another table")
            require(
                {path: path.read_bytes() for path in Path(scratch).iterdir()}
                == {plain: content, unusual: content},
                "it wrote to the file or beside it. The user's data may be read-only",
            )
        unread = Path(scratch, f"cut-{sample.name}")
        for path in (plain, unread):
            path.write_bytes(content[: len(content) // 2])
        with case(reader, f"on {sample.name} after it was cut short"):
            require(
                _attempt(reader, plain).equals(_attempt(reader, unread)),
                "it gave the table that the file held before. Keep no cache",
            )


def _check_frame(reader: Reader, path: Path, expected: pl.DataFrame | None) -> pl.DataFrame:
    frame = reader.read(path)
    require(
        isinstance(frame, pl.DataFrame),
        f"it gave {type(frame).__name__}, not a Polars DataFrame",
    )
    require(not frame.is_empty(), "it gave no rows")
    for name, dtype in frame.schema.items():
        kind_of(name, dtype)
    with_nan = [each.name for each in frame if each.dtype.is_float() and each.is_nan().any()]
    require(
        not with_nan, f"{join_names(with_nan)}: a missing cell is null, not NaN. Use fill_nan(None)"
    )
    require(expected is None or frame.equals(expected), f"it gave\n{frame}\ninstead of\n{expected}")
    require(frame.equals(reader.read(path)), "two reads gave different tables")
    verbatim = reader.read_verbatim(path)
    require(
        (verbatim.columns, len(verbatim)) == (frame.columns, len(frame)),
        "read_verbatim gave other rows or columns than read, so `secim apply` would go wrong",
    )
    return frame


def _attempt(reader: Reader, path: Path) -> pl.DataFrame:
    """Read a damaged file. Any error is fine, since secim turns it into one that names the file."""
    try:
        return read_frame(path, reader)
    except InputError:
        return pl.DataFrame()
