from datetime import date, datetime, time

import pytest

from secim import InputError

HEADER = """% A comment
@RELATION demo
@ATTRIBUTE 'body mass' NUMERIC
@attribute grade{2,1,'a, b'}
@attribute note string
@attribute seen date "yyyy-MM-dd"

@data
"""


def test_dense(read):
    body = "1.234, 'a, b', 'it\\'s 5%', 2024-01-31 % remark\n%\n?,1,\"?\",?\n"
    frame = read(HEADER + body, "t.arff")
    assert frame.columns == ["body mass", "grade", "note", "seen"]
    assert frame.rows() == [(1.234, "a, b", "it's 5%", date(2024, 1, 31)), (None, "1", "?", None)]


def test_sparse_rows_omit_zero_and_the_first_level(read):
    frame = read(HEADER + "{0 2.5, 1 'a, b'}\n{}\n{0 ?, 2 x}\n", "t.arff")
    assert frame.drop("seen").rows() == [(2.5, "a, b", None), (0, "2", None), (None, "2", "x")]


@pytest.mark.parametrize(
    "row", ["1.5\t'a b'", "1.5 'a b'", "1.5,'a b',", "1.5 , a b", "{0 1.5 1 'a b'}", "{0 1.5}"]
)
@pytest.mark.parametrize("levels", ["{'a b' c}", "{'a b',c,}"])
def test_commas_and_blanks_both_separate(read, levels, row):
    text = f"@relation r\n@attribute n real\n@attribute w {levels}\n@data\n{row}\n"
    assert read(text, "t.arff").rows() == [(1.5, "a b")]


@pytest.mark.parametrize(
    ("declared", "cell", "value"),
    [
        ("yy-MM-dd", "03-04-05", date(2003, 4, 5)),
        ('"MM.dd.yyyy"', "04.05.2003", date(2003, 4, 5)),
        ("d/M/yyyy", "5/4/2003", date(2003, 4, 5)),
        ("yyyyMMdd", "20030405", date(2003, 4, 5)),
        ("yyyy-MM", "2003-04", date(2003, 4, 1)),
        ("HH:mm", "14:05", time(14, 5)),
        ("'dd MMM yyyy h a'", "'05 Apr 2003 3 PM'", datetime(2003, 4, 5, 15)),
        ("\"yyyy-MM-dd'T'HH:mmZ\"", "2003-04-05T15:00+0300", datetime(2003, 4, 5, 12)),
        ("yyyy-mm-dd", "2003-04-05", date(2003, 4, 5)),
        ("", "2003-04-05T15:00:00", datetime(2003, 4, 5, 15)),
    ],
)
def test_a_declared_date_format(read, declared, cell, value):
    text = f"@relation r\n@attribute t date {declared} % when\n@data\n{cell}\n?\n"
    assert read(text, "t.arff")["t"].to_list() == [value, None]


def test_a_date_format_that_does_not_fit_is_named(read, notes):
    assert read(HEADER + "1,2,x,31.01.2024\n", "t.arff")["seen"][0] == date(2024, 1, 31)
    assert "'31.01.2024' in line 9, which does not fit its date format" in notes[0]


def test_verbatim(read):
    assert read(HEADER + "1.50,1,007,?\n", "t.arff", verbatim=True).row(0) == (
        "1.50",
        "1",
        "007",
        "?",
    )


def test_keel_is_recognised_by_its_content(read, notes):
    keel = "@relation r\n@attribute y {0,1}\n@attribute a real[0.0, 9.0]\n@inputs a\n@outputs y\n"
    assert read(keel + "@data\n0, 1.5\n1, <null>\n", "t.dat").rows() == [("0", 1.5), ("1", None)]
    assert "declares the output 'y'" in notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER, "no rows below @data"),
        (HEADER + "1,2,x\n", "line 9 has 3 values, but there are 4 attributes"),
        (HEADER + "1,2,'x,?\n", "line 9 has a quote that is not closed"),
        (HEADER + "{4 1}\n", "line 9 should hold, in braces"),
        (HEADER + "{0 1}, {5}\n", "line 9 should hold, in braces"),
        (HEADER.replace("string", "relational"), "line 5 should give a name and one of the types"),
        (HEADER.replace("note", "seen") + "1,2,x,?\n", "both named 'seen'"),
        ("a,b\n1,2\n", "line 1 should declare an @attribute"),
    ],
    ids=lambda value: value[-20:],
)
def test_faults(read, content, message):
    with pytest.raises(InputError, match=rf"t\.arff: .*{message}"):
        read(content, "t.arff")
