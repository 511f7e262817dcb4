"""Typing: every cell of a column decides, and nothing changes type in silence."""

from datetime import date, datetime, time, timedelta

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from secim import InputError


@pytest.fixture
def column(read):
    """Read cells as the column of a table that shows no decimal mark elsewhere."""

    def call(cells, separator=";", **options):
        rows = [f"{row}{separator}{cell}" for row, cell in enumerate(cells)]
        return read("\n".join([f"n{separator}v", *rows, ""]), **options)["v"]

    return call


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["0.5", "0.50000", ".5", "5e-1", "+0.5"], [0.5] * 5),
        (["1", "2.5"], [1.0, 2.5]),
        (["1,5", "1.234", "1.234.567,25"], [1.5, 1234.0, 1234567.25]),
        (["1,234.5", "2,000"], [1234.5, 2000.0]),
        (["1.234.567", "1.000"], [1234567, 1000]),
        (["1\N{NO-BREAK SPACE}234,5", "\N{MINUS SIGN}2"], [1234.5, -2.0]),
        (["9007199254740993", "9007199254740992"], [9007199254740993, 9007199254740992]),
        (["TRUE", "false", "", "True"], [True, False, None, True]),
        (["DOĞRU", "YANLIŞ"], [True, False]),
        (["1", "NA", "-", "None", "#DIV/0!", "NaN", ".", " "], [1] + [None] * 7),
        (["t", "f", "n", "none", "-", "?", "N/A"], ["t", "f", "n", "none", "-", None, None]),
        (["+", "-"], ["+", "-"]),
        (["1", ":", "..."], [1, None, None]),
        (["$1,200", "-$3", "($950)", "$ 7", "12"], [1200, -3, -950, 7, 12]),
        (["1.234,50 TL", "5 TL", "-"], [1234.5, 5.0, None]),
        (["12%", "7.5 %", "0", "-1%"], [12.0, 7.5, 0.0, -1.0]),
        (["%12,5", "%3"], [12.5, 3.0]),
        (["9:05", "23:59:30.5", ""], [time(9, 5), time(23, 59, 30, 500_000), None]),
        (["12:05 AM", "12:05 pm", "1:00 PM"], [time(0, 5), time(12, 5), time(13)]),
        (["36:10:00", "0:00:05"], [timedelta(hours=36, minutes=10), timedelta(seconds=5)]),
        (["0 days 01:00:00", "2 days 00:00:00"], [timedelta(hours=1), timedelta(2)]),
        (["59:30", "1:02:03"], ["59:30", "1:02:03"]),
        (["1:2", "16:9"], ["1:2", "16:9"]),
        (["INF", "ART"], ["INF", "ART"]),
        (["1.2.10", "1.2.11"], ["1.2.10", "1.2.11"]),
    ],
)
def test_values(column, cells, values):
    read = column(cells).to_list()
    assert (read, list(map(type, read))) == (values, list(map(type, values)))


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        (["007", "7", "7A"], "holds '7A' in line 4, which is not a number"),
        ([*map(str, range(10_000)), "yok"], "holds 'yok' in line 10002, which is not a number"),
        (["12%", "0.07"], "holds '0.07' in line 3"),
        (["$12", "€7"], "holds '€7' in line 3"),
        (["9:30", "late"], "holds 'late' in line 3, which is not a time"),
        (["Ankara", "ankara", "Van", "Ankara."], "'Ankara', 'Ankara.', 'ankara', which are kept"),
        (["HAYIR", "hayır", "evet"], "'HAYIR', 'hayır', which are kept"),
        (["3.5", "(1.5)"], "holds '(1.5)' in line 3"),
        (["12345678901234567890123", "12345678901234567890124"], "too long for a number"),
        (["EU", "NA", "None"], "'NA' stands among words in column 'v'"),
        (["2024-01-15", "2024-02-30"], "holds '2024-02-30' in line 3 among dates"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_a_column_that_stays_text_keeps_its_cells_and_says_why(column, notes, cells, note):
    assert column(cells).to_list() == cells
    assert [note in each for each in notes] == [True]


def test_leading_zeros_are_numbers_with_a_note(column, notes):
    assert column(["08", "8", "00"]).to_list() == [8, 8, 0]
    assert "holds '08' in line 2, and is read as numbers" in notes[0]


@pytest.mark.parametrize(("late", "value"), [("2.5", 2.5), ("NA", None), ("nan", None), (" 7 ", 7)])
@pytest.mark.parametrize("early", ["1", "0.5"])
def test_a_late_cell_unlike_the_first_rows(column, early, late, value):
    assert column([early] * 200 + [late]).to_list() == [float(early)] * 200 + [value]


def test_na_values_replace_the_usual_spellings(column):
    assert column(["1", "-999", ""], na_values=["-999"]).to_list() == [1, None, None]
    assert column(["a", "NA", "?"], na_values=["NA"]).to_list() == ["a", None, "?"]


@pytest.mark.parametrize(
    ("cell", "point", "comma"), [("1.234", 1.234, 1234), ("1,234", 1234, 1.234)]
)
def test_thousands_or_fraction_needs_the_option(column, cell, point, comma):
    with pytest.raises(InputError, match=f"'v' holds '{cell}' in line 3.*--decimal"):
        column(["5", cell])
    assert column(["5", cell], decimal=".")[1] == point
    assert column(["5", cell], decimal=",")[1] == comma


def test_an_amount_that_could_be_thousands_needs_the_option(column, notes):
    with pytest.raises(InputError, match=r"'1\.234 TL' in line 3.*--decimal"):
        column(["950 TL", "1.234 TL"], ",")
    assert column(["950 TL", "1.234 TL"], ",", decimal=",").to_list() == [950, 1234]
    assert "read as numbers without their unit" in notes[0]


@pytest.mark.parametrize(
    "cells", [["250.1", "250.10"], ["007", "7"], ["1.234", "1E999"], ["01/02/2024", "1/2/2024"]]
)
def test_a_column_declared_categorical_keeps_its_spelling(column, notes, cells):
    assert column([*cells, "?"], categorical=["v", "absent"]).to_list() == [*cells, None]
    assert notes == []


def test_other_columns_settle_the_decimal_mark(read, column):
    assert read("a;b\n1.234;0,5\n").row(0) == (1234, 0.5)
    assert read("a;b\n1.234;0.5\n").row(0) == (1.234, 0.5)
    assert read('a,b\n1.234,"0,5"\n').row(0) == (1234, 0.5)
    assert column(["1.234"], ",")[0] == 1.234
    with pytest.raises(InputError, match=r"'0,5' in line 2, which needs a decimal comma"):
        read("a;b\n1.5;0,5\n")


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-01-31", "2024/1/31", "31.01.2024", "31/01/2024", "1/31/2024", "31-01-2024"),
        *("31 Jan 2024", "31-Jan-24", "January 31, 2024", "31 Ocak 2024", "1/31/24"),
    ],
)
def test_dates(column, cell):
    assert column([cell, "", "NA"]).to_list() == [date(2024, 1, 31), None, None]


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-01-31T14:05:00", "2024-01-31 14:05:00.000", "31.01.2024 14:05"),
        *("1/31/2024 2:05 PM", "2024-01-31T14:05:00Z", "2024-01-31 17:05:00+03:00"),
    ],
)
def test_moments(column, cell):
    expected = [datetime(2024, 1, 31, 14, 5), datetime(2024, 2, 1)]
    assert column([cell, "2024-02-01"]).to_list() == expected


def test_day_or_month_first_needs_the_option(read, column):
    cells = ["01/01/2024", "01/02/2024"]
    with pytest.raises(InputError, match=r"'01/02/2024' in line 3.*--date-order"):
        column(cells)
    assert column(cells, date_order="day-first")[1] == date(2024, 2, 1)
    assert column(cells, date_order="month-first")[1] == date(2024, 1, 2)
    assert column(["01.02.2024"])[0] == date(2024, 2, 1)
    assert read("a,b\n01/02/2024,01/13/2024\n")["a"][0] == date(2024, 1, 2)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=8))
def test_floats_come_back_exactly_with_either_mark(column, numbers):
    cells = [repr(number) for number in [*numbers, 0.5]]
    for spelled in (cells, [cell.replace(".", ",") for cell in cells]):
        assert column(spelled).equals(pl.Series([*numbers, 0.5]))
