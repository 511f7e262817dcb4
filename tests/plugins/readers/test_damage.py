"""Whatever happened to a file, reading it gives a table or an `InputError`."""

import gzip
import io

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from secim import InputError
from tests.plugins.readers.test_arff import HEADER
from tests.plugins.readers.test_delimited import CLEAN, EXPECTED, TURKISH
from tests.plugins.readers.test_excel import TABLE, workbook


def parquet():
    content = io.BytesIO()
    EXPECTED.write_parquet(content)
    return content.getvalue()


TEXTS = {
    "clean.csv": CLEAN.encode(),
    "turkish.csv": ("Rapor\r\n" + TURKISH).encode("cp1254"),
    "spaced.data": b" 1  2.5 x\n 2  ?   y\n 3  0.5 x\n",
    "t.arff": (HEADER + "1.5,'a, b',x,2024-01-31\n{0 2, 2 'y'}\n").encode(),
}
PACKED = {
    "wide.csv": TURKISH.encode("utf-16"),
    "t.csv.gz": gzip.compress(CLEAN.encode(), mtime=0),
    "t.xlsx": workbook(veri=TABLE),
    "t.parquet": parquet(),
}
SCRAPS = [b"", b"\n", b"\r", b",", b";", b'"', b"'", b" ", b"\t", b"\0", b"{", b"#", b"inf", b"/"]
edits = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.sampled_from([0, 1, 2, 9, 40, 10**6]),
        st.sampled_from(SCRAPS) | st.binary(max_size=3),
    ),
    min_size=1,
    max_size=4,
)


def damaged(content, edits):
    for share, length, scrap in edits:
        start = int(share * len(content))
        content = content[:start] + scrap + content[start + length :]
    return content


@pytest.mark.parametrize("name", TEXTS | PACKED)
@settings(max_examples=80)
@given(edits)
def test_damage_is_an_input_error(read, name, edits):
    content = damaged((TEXTS | PACKED)[name], edits)
    try:
        frame = read(content, name)
    except InputError as error:
        message, cause = str(error), error.__cause__
    else:
        assert isinstance(frame, pl.DataFrame)
        verbatim = read(content, name, verbatim=True)
        assert (verbatim.columns, verbatim.height) == (frame.columns, frame.height)
        return
    assert name in message
    # Plain text is parsed here, so each of its faults has words of its own.
    assert name in PACKED or cause is None
