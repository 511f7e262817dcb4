"""From a path and reader options to a frame."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, cast

from pydantic import Field

from secim.api.component import Reader
from secim.api.registry import Registry
from secim.data.positions import is_pattern, matching_columns
from secim.errors import InputError, SecimError, join_names
from secim.io.files import table_ending
from secim.io.limits import require_size
from secim.io.toml_text import toml_value
from secim.io.zips import is_zip, table_in, unzipped
from secim.notes import collecting_notes, note
from secim.options import validation_errors

if TYPE_CHECKING:
    import polars as pl

    from secim.data.encoder import Encoder
    from secim.io.cells import Grid


class TextCellReader(Reader):
    """Reads a format whose cells are text, and infers their types as for a CSV file."""

    format_name: ClassVar[str] = "a table"
    """The format, for the message "cannot be read as …"."""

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
    def read_cells(self, path: Path, *, verbatim: bool, categorical: Collection[str]) -> Grid:
        """The table's cells as text.

        For speed, a column may come converted, unless `verbatim` or it is named in `categorical`.
        """

    def read(self, path: Path) -> pl.DataFrame:
        import polars as pl

        from secim.io.cells.grid import cast_all

        return cast_all(self.read_declared(path, ()), pl.Categorical, pl.String)

    def read_declared(self, path: Path, categorical: Collection[str]) -> pl.DataFrame:
        with reading_errors(path, self.format_name):
            cells = self.read_cells(path, verbatim=False, categorical=categorical)
            return self._typed(cells, categorical)

    def read_verbatim(self, path: Path) -> pl.DataFrame:
        with reading_errors(path, self.format_name):
            return self.read_cells(path, verbatim=True, categorical=()).named()

    def read_transposed(
        self, path: Path, categorical: Collection[str], *, verbatim: bool
    ) -> pl.DataFrame:
        from secim.io.cells.transposing import transposed

        with reading_errors(path, self.format_name):
            cells = transposed(self.read_cells(path, verbatim=True, categorical=()))
            return cells.named() if verbatim else self._typed(cells, categorical)

    def _typed(self, cells: Grid, categorical: Collection[str]) -> pl.DataFrame:
        from secim.io.cells.type_inference import infer_types

        options = {key: getattr(self, key) for key in ("decimal", "date_order", "na_values")}
        return infer_types(cells, **options, categorical=categorical).named()


def reader_name(path: Path, registry: Registry) -> str:
    """The name of the reader that claims the longest ending of this file's name.

    A zip that none claims has the name of the table in it.
    """
    readers = [cast("type[Reader]", offer.component) for offer in registry.offers("reader")]
    claims = {ending: reader.name for reader in readers for ending in reader.endings}
    matching = [ending for ending in claims if path.name.lower().endswith(ending)]
    if not matching and is_zip(path):
        with reading_errors(path, "a zip"):
            return reader_name(Path(table_in(path).filename), registry)
    if not matching:
        raise InputError(
            f"no reader is known for {path.name}. Known endings: {join_names(sorted(claims))}. "
            "Name a reader with the `use` key or the --reader option"
        )
    return claims[max(matching, key=len)]


def reader_for(path: Path, options: Mapping[str, Any], registry: Registry) -> Reader:
    """The reader that ``options["use"]`` names, or else the one for this file's ending."""
    use = options.get("use") or reader_name(path, registry)
    reader = registry.find("reader", use)
    with validation_errors(f"reader {use!r}"):
        own = {key: value for key, value in options.items() if key != "use"}
        return cast("Reader", reader.model_validate(own, context=registry))


def reader_like(
    data: Mapping[str, Any], table: Path, given: Mapping[str, Any], registry: Registry
) -> Reader:
    """The reader and options in a run's `data`, if `table` has the ending of the run's own table.

    With another ending, only the options that say what the cells mean carry over. The `given`
    options replace the run's one by one, and ``use`` replaces them all.
    """
    if "use" in given or "use" not in data:
        return reader_for(table, given, registry)
    is_alike = table_ending(Path(str(data.get("path")))) == table_ending(table)
    use = data["use"] if is_alike else reader_name(table, registry)
    try:
        fields = registry.find("reader", use).model_fields
    except InputError as error:
        raise InputError(f"{error}\nLoad it with --plugin, or give --reader") from None
    saved = {
        key: data[key]
        for key, field in fields.items()
        if data.get(key) not in (None, field.default) and key not in given
        if is_alike or key in ("na_values", "date_order")
    }
    if saved:
        note(f"{table} is read as in the run, with {toml_value(saved)}. --reader turns that off")
    return reader_for(table, {"use": use, **saved, **given}, registry)


def read_new_rows(
    path: Path, reader: Reader, encoder: Encoder, categorical: Collection[str] = ()
) -> pl.DataFrame:
    """Read a table so that the encoder's columns have the types that they had in training."""
    numbers = [name for name in encoder.names if name not in encoder.levels]
    spelled = [*encoder.levels, *categorical]
    frame = read_frame(path, reader.with_numbers(numbers), categorical=spelled)
    return reader.completed(frame, encoder.names)


def read_frame(
    path: Path, reader: Reader, *, verbatim: bool = False, categorical: Collection[str] = ()
) -> pl.DataFrame:
    """Read a table, typed or as the file spells it. Any fault is an `InputError` that names it.

    `categorical` may hold patterns.
    """
    with reading_errors(path):
        if not path.is_file():
            raise InputError("this is a folder, not a file" if path.is_dir() else "no such file")
        if not (size := path.stat().st_size):
            raise InputError("the file is empty")
        require_size(n_bytes=size)
        is_packed = is_zip(path) and not any(each.endswith(".zip") for each in reader.endings)
        with unzipped(path) if is_packed else nullcontext(path) as file:
            if any(map(is_pattern, categorical)):
                with collecting_notes():
                    columns = _read(file, reader, (), verbatim=True).columns
                categorical = matching_columns(categorical, columns)
            frame = _read(file, reader, categorical, verbatim=verbatim)
        if frame.is_empty():
            raise InputError("the table has no rows")
        require_size(*frame.shape)
    return frame


def _read(
    path: Path, reader: Reader, categorical: Collection[str], *, verbatim: bool
) -> pl.DataFrame:
    import polars as pl

    frame: object
    if reader.transpose:
        frame = reader.read_transposed(path, categorical, verbatim=verbatim)
    else:
        frame = reader.read_verbatim(path) if verbatim else reader.read_declared(path, categorical)
    if not isinstance(frame, pl.DataFrame):
        raise InputError(
            f"reader {reader.name!r} gave {type(frame).__name__}, not a Polars DataFrame"
        )
    return frame


@contextmanager
def reading_errors(path: Path, format_name: str = "a table") -> Iterator[None]:
    """Turn whatever fails in the block into an `InputError` that names the file, once."""
    try:
        yield
    except InputError as error:
        if path.name in str(error).partition(": ")[0]:
            raise
        raise InputError(f"{path}: {error}") from None
    except (SecimError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in a library written in Rust is no Exception.
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        raise InputError(f"{path}: cannot be read as {format_name}: {cause}") from error
