import io
import re
from datetime import date, datetime

import openpyxl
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


def test_notes_at_the_foot_leave_the_types_alone(read, notes):
    frame = read(workbook(veri=[["n", "a"], [1, 0.5], [2, 1.5], [], ["Kaynak: TÜİK"]]), "t.xlsx")
    assert frame.rows() == [(1, 0.5), (2, 1.5)]
    assert ["ends above row 5" in note for note in notes] == [True]


def test_unsaved_formulas_and_merged_cells_are_named(read, notes):
    book = openpyxl.Workbook()
    book.active.append(["about"])
    sheet = book.create_sheet("veri")
    for row in [["Rapor"], ["il", "n", "twice"], ["Van", 1, "=B3*2"], [None, 2, "=B4*2"]]:
        sheet.append(row)
    sheet.merge_cells("A1:C1")
    sheet.merge_cells("A3:A4")
    book.save(content := io.BytesIO())
    assert read(content.getvalue(), "t.xlsx").rows() == [("Van", 1, None), (None, 2, None)]
    assert "formulas with no saved value are read as missing: C3, C4." in notes[-2]
    assert re.search("merged cells .* missing: A3:A4\\.", notes[-1])


@pytest.mark.parametrize(("saved", "is_noted"), [(0, True), (4, False)])
def test_formulas_that_were_never_computed_are_named(read, notes, saved, is_noted):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["n", "twice"])
        sheet.write(1, 0, 2)
        sheet.write_formula(1, 1, "=A2*2", None, saved)
    assert read(content.getvalue(), "t.xlsx").row(0) == (2, saved)
    assert any("formula" in note for note in notes) == is_noted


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
