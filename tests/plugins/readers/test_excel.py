import io
from datetime import date, datetime

import pytest
import xlsxwriter

from secim import InputError

TABLE = [["İl", "yaş", "oran"], ["Van", 34, 0.1234567890123], ["Muş", 45, None]]
ROWS = [tuple(row) for row in TABLE[1:]]


def workbook(corner=(0, 0), **sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for place, row in enumerate(rows):
                sheet.write_row(corner[0] + place, corner[1], row)
    return content.getvalue()


def test_stored_types_are_kept(read, notes):
    rows = [[7, 1e-15, True, date(2024, 1, 31), datetime(2024, 1, 31, 14, 5), "x"]]
    frame = read(workbook(veri=[list("abcdef"), *rows]), "t.xlsx")
    assert [list(row) for row in frame.rows()] == rows
    assert list(map(type, frame.row(0))) == list(map(type, rows[0]))
    assert notes == []


def test_title_offset_empty_row_and_totals(read, notes):
    rows = [["Rapor"], [], *TABLE[:2], [], TABLE[2], ["Toplam", 79]]
    frame = read(workbook((2, 1), veri=rows), "t.xlsx")
    assert (frame.columns, frame.rows()) == (TABLE[0], ROWS)
    for place, note in zip(["starts in row 5", "first in row 7", "row 9"], notes, strict=True):
        assert place in note


def test_text_cells_are_typed_as_in_any_file(read):
    rows = [["a", "b", "c"], ["1,5", "31.01.2024", "007"], ["2", "yok", 7], ["-", "x", "7A"]]
    frame = read(workbook(veri=rows), "t.xlsx")
    assert frame["a"].to_list() == [1.5, 2, None]
    assert frame["c"].to_list() == ["007", "7", "7A"]
    assert read(workbook(veri=rows), "t.xlsx", verbatim=True)["a"].to_list() == ["1,5", "2", "-"]


def test_numbers_beside_text_keep_every_digit(read):
    numbers = [1.234, 0.1234567890123, 1e-15]
    content = workbook(veri=[["n", "a"], *enumerate([*numbers, "NA"])])
    for decimal in (None, ","):
        assert read(content, "t.xlsx", decimal=decimal)["a"].to_list() == [*numbers, None]
    assert read(content, "t.xlsx", verbatim=True)["a"][-1] == "NA"


def test_sheets(read, notes):
    content = workbook(notlar=[["About"], ["this file"]], veri=TABLE, eski=TABLE[:2])
    assert read(content, "t.xlsx").rows() == ROWS
    assert "sheet 'veri' is read, of 'notlar', 'veri', 'eski'" in notes[0]
    for sheet in ("eski", 3, "3"):
        assert read(content, "t.xlsx", sheet=sheet).height == 1
    with pytest.raises(InputError, match=r"no sheet 'data'\. Its sheets: 'notlar'"):
        read(content, "t.xlsx", sheet="data")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (workbook(veri=TABLE)[:-100], "cannot be read as a workbook"),
        (b"a,b\n1,2\n", "cannot be read as a workbook"),
        (workbook(veri=[]), "no rows"),
        (workbook(veri=[["a", "a"], [1, 2]]), "row 1: columns 1 and 2 are both named 'a'"),
        (workbook(veri=[*TABLE, *[[]] * 99_999, [None] * 16_000 + [1]]), "cells, and the limit"),
    ],
    ids=["cut short", "text", "empty", "duplicate names", "stray cell"],
)
def test_faults(read, content, message):
    with pytest.raises(InputError, match=rf"t\.xlsx: .*{message}"):
        read(content, "t.xlsx")
