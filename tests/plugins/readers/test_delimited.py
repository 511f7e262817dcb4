"""A table as people save it gives the same frame as the clean one, or a message with the place."""

import csv
import gzip
import io
from datetime import date
from importlib.util import find_spec

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from secim import InputError
from secim.io import encoding as decoding

CLEAN = """yaş,gelir,İl,tarih,sınıf
34,1234.5,İzmir,2024-01-15,a
45,,Iğdır,2024-02-20,b
51,-0.75,Muş,2023-12-03,a
"""
EXPECTED = pl.DataFrame(
    {
        "yaş": [34, 45, 51],
        "gelir": [1234.5, None, -0.75],
        "İl": ["İzmir", "Iğdır", "Muş"],
        "tarih": [date(2024, 1, 15), date(2024, 2, 20), date(2023, 12, 3)],
        "sınıf": ["a", "b", "a"],
    }
)
TURKISH = """yaş;gelir;İl;tarih;sınıf\r
34;1.234,5;İzmir;15.01.2024;a\r
45;;Iğdır;20.02.2024;b\r
51;-0,75;Muş;03.12.2023;a\r
"""
QUIET_FORMS = {
    "clean": CLEAN,
    "turkish excel": TURKISH,
    "byte-order mark": "\ufeff" + CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("a\n", "a\r\n").replace("b\n", "b\r"),
    "no last line end": CLEAN.rstrip(),
    "blank lines around": "\n\n" + CLEAN + "\n\n",
    "bare separators below": CLEAN + ",,,,\n,,,,\n",
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",,", ",?,").replace(",", " "),
    "aligned": CLEAN.replace(",,", ",?,").replace(",", " \t  ").replace("\n", " \n  "),
    "padded cells": CLEAN.replace(",", " , "),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "padded quotes": CLEAN.replace(",İzmir,", ', "İzmir" ,'),
    "separator after each line": CLEAN.replace("\n", ",\n"),
    "separator after the header": CLEAN.replace("\n", ",\n", 1),
    "separator after the rows": CLEAN.replace("a\n", "a,\n").replace("b\n", "b,\n"),
    "decomposed letters": CLEAN.replace("ş", "s\N{COMBINING CEDILLA}"),
    "question mark": CLEAN.replace(",,", ",?,"),
}
NOTED_FORMS = {
    "cp1254": (TURKISH.encode("cp1254"), "read as cp1254.*--encoding"),
    "utf-16": (TURKISH.replace(";", "\t").encode("utf-16"), "read as utf-16"),
    "title": ("Rapor 2024\n" + CLEAN, "starts in line 2.*'Rapor 2024'"),
    "title with commas": ("Yaş, gelir, il, tarih, sınıf\n\n" + CLEAN, "starts in line 3"),
    "padded title": ("Rapor;;;;\r\n;;;;\r\n" + TURKISH, "starts in line 3.*--skip-rows"),
    "comments": ("# made: 2024\n# by: a, b\n" + CLEAN, "starts in line 3"),
    "details": ("Exported:,2024-05-01\n" + CLEAN, "starts in line 2"),
    "group names": ("Kişi,Para,Yer,,\n" + CLEAN, "starts in line 2"),
    "sep line": ("sep=;\n" + TURKISH, "starts in line 2"),
    "empty row": (CLEAN.replace("b\n", "b\n\n"), "skipped: 1, the first in line 4"),
    "row of spaces": (CLEAN.replace("b\n", "b\n   \n,,,,\n"), "skipped: 2, the first in line 4"),
    "totals": (CLEAN + "Toplam,1233.75,,,\n", r"line 5 \('Toplam'\) holds totals"),
    "many comments": ("!a,b,c,d,e\n" * 300 + CLEAN, "starts in line 301.*'!a,b,c,d,e'"),
    "comment with a quote": ('// a,"b\n//\n' + CLEAN, "starts in line 3"),
    "comment between rows": (CLEAN.replace("b\n", "b\n# late\n"), "comments.*line 4"),
    "source line": (CLEAN + "Kaynak: TÜİK, 2024\n", "ends above line 5.*'Kaynak: TÜİK"),
    "padded source line": (TURKISH + ";;;;\r\nSon güncelleme;;;;\r\n", "ends above line 6"),
    "notes": (CLEAN + '\nFlags\np,provisional\n"Two\nlines"\n', "ends above line 6"),
    "count of rows": (CLEAN + "(3 rows)", "ends above line 5"),
    "closing comment": (CLEAN + "!end\n", "ends above line 5"),
    "NA": (CLEAN.replace(",,", ",NA,"), "'NA': read as missing"),
}


@pytest.mark.parametrize("form", QUIET_FORMS)
def test_a_form_reads_as_the_clean_table(read, notes, form):
    assert_frame_equal(read(QUIET_FORMS[form]), EXPECTED)
    assert notes == []
    verbatim = read(QUIET_FORMS[form], verbatim=True)
    assert (verbatim.columns, verbatim.height) == (EXPECTED.columns, 3)


@pytest.mark.parametrize("form", NOTED_FORMS)
def test_what_was_decided_is_noted(read, notes, form):
    content, pattern = NOTED_FORMS[form]
    assert_frame_equal(read(content), EXPECTED)
    assert pl.Series(notes).str.contains(pattern).to_list() == [True]


@pytest.mark.parametrize("name", ["a [1].CSV", "t.tsv", "t.txt", "t.csv.gz", "t.data.gz"])
def test_names_and_gzip(read, name):
    content = gzip.compress(CLEAN.encode()) if name.endswith("gz") else CLEAN
    assert_frame_equal(read(content, name), EXPECTED)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1254", "utf-16"])
@pytest.mark.parametrize("word", ["ş", "ÖĞÜŞ", "Müller", "µm", "€", "ıİ"])
def test_short_text_is_not_garbled(read, encoding, word):
    assert read(f"{word};b\n{word}x;1\n".encode(encoding)).to_dicts() == [
        {word: word + "x", "b": 1}
    ]


@pytest.mark.skipif(not find_spec("chardetng_py"), reason="the detector is not installed")
@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", "область доход пол женский мужской"),
        ("cp1253", "ηλικία εισόδημα πόλη Αθήνα Πάτρα"),
        ("gbk", "年龄 收入 城市 北京 上海"),
        ("cp932", "年齢 性別 データ はい いいえ"),
        ("cp949", "나이 소득 지역 서울 부산"),
        ("cp1254", "İL GÜÇ KİŞİ ÜÇ İÇ"),
        ("cp1252", "âge durée m² Orléans Besançon"),
    ],
)
def test_legacy_encodings(read, notes, encoding, words):
    *names, first, second = words.split()
    text = ";".join(names) + f"\n1;2;{first}\n3;4;{second}" * 200
    frame = read(text.encode(encoding))
    assert (frame.columns, frame[names[-1]].head(2).to_list()) == (names, [first, second])
    assert "is read as" in notes[0]


def test_without_the_detector_other_text_is_cp1254(read, monkeypatch):
    monkeypatch.setattr(decoding, "find_spec", lambda name: None)
    assert_frame_equal(read(TURKISH.encode("cp1254")), EXPECTED)


def test_a_letter_far_down_decides_the_encoding(read):
    content = "a,b\n" + "1,x\n" * 300_000 + "2,ğ\n"
    assert read(content.encode("cp1254"))["b"][-1] == "ğ"


def test_options_override_what_would_be_detected(read, notes):
    assert read("a,b\n1,Да\n".encode("cp1251"), encoding="cp1251")["b"][0] == "Да"
    assert read("a;b,c\n1;2,x\n", separator=",").columns == ["a;b", "c"]
    assert read("a:b\n1:2\n", separator=":").row(0) == (1, 2)
    assert read("p,q\na,b\n1,2\n", skip_rows=1).columns == ["a", "b"]
    assert notes == []
    assert read("a,b\nx,y\n", header=False).rows() == [("a", "b"), ("x", "y")]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("5.1,3.5,setosa\n4.9,3.0,setosa\n", "t.csv"),
        ("1,0,0\n0,1,1\n", "t.csv"),
        ("x,s,x\nx,y,n\n", "t.csv"),
        ("1,2,3\n4,5,6\n", "t.data"),
        ("p,q,r\ns,t,u\n", "t.data"),
        ("1,,\n4,5,6\n", "t.data"),
        ("a,,\nb,5,6\n", "t.data"),
    ],
)
def test_a_first_row_of_data_is_kept(read, notes, content, name):
    frame = read(content, name)
    assert (frame.columns, frame.height) == (["x0", "x1", "x2"], 2)
    assert "line 1 is read as data" in notes[0]


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("0,1,y\n0.5,0.25,1\n", ["0", "1", "y"]),
        (",a\n0,5\n1,6\n", ["x0", "a"]),
        (",x0,x1\n0,5,7\n1,6,8\n", ["x0_1", "x0", "x1"]),
        (",x0,x0_1\n0,5,7\n1,6,8\n", ["x0_2", "x0", "x0_1"]),
        ("#,a,b\n1,2,3\n", ["#", "a", "b"]),
        ('*,^a$,cell,key\n1,x ,NaN,"2,5"\n', ["*", "^a$", "cell", "key"]),
        ("city\nNew York\nLos Angeles\n", ["city"]),
        ("full name\nAli Can\nAyşe Gül\n", ["full name"]),
        ('"a\nb",c\n1,2\n', ["a b", "c"]),
    ],
)
def test_unusual_headers(read, content, columns):
    assert read(content).columns == columns


@pytest.mark.parametrize("content", ["400,410,420\n0.1,0.2,0.3\n", "il,2023,2024\nVan,5,6\n"])
def test_a_doubtful_header_needs_the_option(read, content):
    with pytest.raises(InputError, match=r"line 1 .* could be names or data.*--no-header"):
        read(content)
    assert read(content, header=True).height == 1
    assert read(content, header=False).height == 2


def test_rows_that_only_look_dispensable_are_kept(read):
    assert read("a,b\n1,2\n?,?\n3,4\n").rows() == [(1, 2), (None, None), (3, 4)]
    assert read("op,n\nTotal,1\nPartial,2\nTotal,3\n").height == 3
    assert read("op,n,y\nPartial,1,no\nTotal,2,yes\n").height == 2


def test_stray_quotes_inside_cells_stay(read):
    assert read('a,b\n1,5" disk\n2,3" disk\n')["b"].to_list() == ['5" disk', '3" disk']


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("\n \n", "no rows"),
        ("a,b\n", "no rows below the header in line 1"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "line 3 has 2 cells, but line 1 has 3: '4,5'"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "line 3 has 3 cells, but line 1 has 2"),
        ("a,b\n" + "1,2\n" * 500 + "3", "line 502 has 1 cells"),
        ('a,b,c\n"x,\ny",1,3\n"z",2\n', "line 4 has 2 cells"),
        ("a,b\n5,1,2\n5,3,4\n", "line 2 has 3 cells"),
        ("a b c\n" + "1 2 3\n4 5\n" * 3 + "1 2 3\n" * 20, "line 3 has 2 cells"),
        ("a,b,c\n1,2,\n1,2,3\n4,5", "line 4 has 2 cells"),
        ("il,n\nVan,1\nMuş,2\nOrdu\n", "line 4 has 1 cells"),
        ("1 1:0.5 7:2\n0 2:1.5 3:1\n", "LIBSVM"),
        ("a,b,a\n1,2,3\n", "line 1: columns 1 and 3 are both named 'a'"),
        ('a,b\n1,"x\n2,y\n3,z\n', "line 2 opens a quote"),
        ('a,b\n1,"x\n2,"y"\n3,z\n', "line 2 opens a quote"),
        ('a,b\n"x\ny",0.5\nz,-inf\n', "column 'b' holds -inf in line 4"),
        ("a,b\n" + "1,0.5\n" * 500 + "2,1e999\n", "column 'b' holds inf in line 502"),
        ("a,b\n" + "1,2\n" * 500 + '3,"\n', "line 502 opens a quote"),
        ("a,b\n" + "1,2\n" * 500 + '3,"456', "line 502 opens a quote"),
        ("boy,kilo\ncm,kg\n170,60\n180,80\n", "'cm' in line 2, a row of words above numbers"),
        ("a\tb\nc\td\nmeta\tclass\n1\tx\n", "Orange"),
        ("a,b\n1,2\n".encode("utf-16-le"), "not plain text.*utf-16-le"),
        (b"\xef\xbb\xbfa,b\n1,\x81\n", "line 2 is not utf-8 text.*--encoding"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_a_fault_is_named_with_its_place(read, content, message):
    with pytest.raises(InputError, match=rf"table\.csv: .*{message}"):
        read(content)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"encoding": "klingon"}, "encoding: 'klingon' is no known encoding"),
        ({"encoding": "ascii"}, "line 1 is not ascii text"),
        ({"separator": ";;"}, "separator: should be one character"),
        ({"skip_rows": 9}, "no rows"),
    ],
)
def test_bad_options(read, options, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN, **options)


cells = st.text('ab1.,;" \n\t', max_size=4)


@given(
    rows=st.lists(st.tuples(st.integers(0, 9).map(str), cells, cells), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t"),
    line_end=st.sampled_from(["\n", "\r\n"]),
)
def test_verbatim_cells_are_what_the_csv_module_wrote(read, rows, separator, line_end):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end).writerows(["npq", *rows])
    frame = read(text.getvalue(), verbatim=True, separator=separator)
    assert frame.fill_null("").rows() == rows


def test_a_suffixed_name_is_the_one_that_notes_and_options_use(read, notes):
    frame = read(",x0\n007,5\n008,6\n", categorical=["x0_1"])
    assert frame.to_dict(as_series=False) == {"x0_1": ["007", "008"], "x0": [5, 6]}
    assert any("so it is called x0_1." in note for note in notes)
