import polars as pl
import pytest

from secim.api.reading import read_frame, reader_for
from secim.api.registry import installed
from secim.io.cells.grid import cast_all
from secim.notes import collecting_notes


@pytest.fixture
def notes():
    with collecting_notes() as collected:
        yield collected


@pytest.fixture
def read(tmp_path, notes):
    """Read a path, or content saved under `name`, as the commands do. Text comes as String."""

    def call(content, name="table.csv", *, verbatim=False, categorical=(), **options):
        path = content
        if isinstance(content, str | bytes):
            path = tmp_path / name
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        reader = reader_for(path, options, installed())
        frame = read_frame(path, reader, verbatim=verbatim, categorical=categorical)
        return cast_all(frame, pl.Categorical, pl.String)

    return call
