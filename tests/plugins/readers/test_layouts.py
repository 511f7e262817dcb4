"""Files as R, pandas, NumPy and gene archives write them."""

import io

import numpy as np
import pandas as pd
import pytest

from secim import InputError

NUMBERS = np.random.default_rng(0).normal(size=(20, 3)).round(3)


@pytest.mark.parametrize("separator", [" ", "\t", ",", ";"])
@pytest.mark.parametrize("corner", [[], ['""']])
def test_r_row_names_and_bare_na(read, notes, separator, corner):
    rows = [
        [*corner, '"mpg"', '"make"'],
        ['"car one"', "21.5", '"a, NA, b"'],
        ['"car two"', "NA", "NA"],
        ['"car three"', "18.25", '"b"'],
    ]
    frame = read("".join(separator.join(row) + "\n" for row in rows), "t.txt")
    assert frame.to_dict(as_series=False) == {
        "x0": ["car one", "car two", "car three"],
        "mpg": [21.5, None, 18.25],
        "make": ["a, NA, b", None, "b"],
    }
    assert any("row names" in note for note in notes)


@pytest.mark.parametrize(
    ("rows", "cells"),
    [
        ('1,"NA"\n2,NA\n3,"a,NA,b"\n', ["NA", None, "a,NA,b"]),
        ('1,"NA"\n2,"EU"\n', ["NA", "EU"]),
        ('1,NA\n2,"Korea, South"\n', ["NA", "Korea, South"]),
        ('1,NA\n2,EU\n3,"AS"\n', ["NA", "EU", "AS"]),
    ],
)
def test_na_is_missing_among_words_only_if_bare_among_quoted_ones(read, rows, cells):
    assert read("n,region\n" + rows)["region"].to_list() == cells


@pytest.mark.parametrize("index", [True, False])
def test_pandas_with_numbered_columns(read, index):
    frame = read(pd.DataFrame(NUMBERS).to_csv(index=index))
    assert frame.columns == ["x0", "0", "1", "2"][not index :]
    assert frame[:, -3:].to_numpy().tolist() == NUMBERS.tolist()


@pytest.mark.parametrize(("header", "names"), [("a b c", "abc"), ("", ["x0", "x1", "x2"])])
def test_numpy(read, header, names):
    np.savetxt(text := io.StringIO(), NUMBERS, header=header, footer="made today")
    frame = read(text.getvalue(), "t.txt")
    assert (frame.columns, frame.to_numpy().tolist()) == (list(names), NUMBERS.tolist())


def test_whole_numbers_like_those_below_are_data(read):
    rows = [(row, 20 + row * 7 % 30, 100 + row * 13 % 50) for row in range(1, 20)]
    assert read("".join(f"{a},{b},{c}\n" for a, b, c in rows)).rows() == rows


@pytest.mark.parametrize(
    "first",
    [
        "1990,2000,2010",
        "2019,2020,2024",
        "0.1,0.2,0.3",
        "90000.5,70000.5,80000.5",
        "id,39,12",
        "call,7,call",
    ],
)
def test_numbers_that_may_be_names_need_the_option(read, first):
    rows = [first.replace("id", f"g{row}").replace("call", "AP"[row % 2]) for row in range(9)]
    if first[0].isdigit():
        rows = [f"{row * 500},{row * 400},{row * 600}" for row in range(9)]
    with pytest.raises(InputError, match="could be names or data"):
        read("\n".join([first, *rows]))


def test_a_geo_series_matrix(read):
    above = (
        '!Series_summary\t"It\'s a study, of 5" disks"\n' * 120 + '\n!Sample_age\t"3"\t"4"\n' * 9
    )
    table = '"ID_REF"\t"GSM1"\t"GSM2"\n"1007_s_at"\t1.5\tnull\n"1053_at"\t2.25\t3.5\n'
    text = f"{above}!series_matrix_table_begin\n{table}!series_matrix_table_end\n"
    frame = read(text, "t.txt")
    assert frame.columns == ["ID_REF", "GSM1", "GSM2"]
    assert frame.rows() == [("1007_s_at", 1.5, None), ("1053_at", 2.25, 3.5)]


@pytest.mark.parametrize(
    ("text", "columns", "height"),
    [
        ("##version=4\n#CHROM\tPOS\n1\t5\n2\t6\n", ["#CHROM", "POS"], 2),
        ("% change,n\n1.5,2\n3.5,4\n", ["% change", "n"], 2),
        ("#,n\n#1,2\n#2,3\n", ["#", "n"], 2),
        ("tag,n\nred,2\n#ff0000,3\n", ["tag", "n"], 2),
        ("tag,n\nred,2\nNote: blue,3\n", ["tag", "n"], 2),
        ("tag,n,y\nred,2,a\n*blue,?,b\n", ["tag", "n", "y"], 2),
        ("tag,n,y\nred,2,a\n\nblue,,b\n", ["tag", "n", "y"], 2),
        ('tag,text\nred,a\n*blue,"two\nlines"\n', ["tag", "text"], 2),
        ("il,n,m\nVan,1,2\nNew York,,\n", ["il", "n", "m"], 2),
        ('n,text\n1,a\n2,"first\n\nSource: a book"\n', ["n", "text"], 2),
        ("il,n\n\nVan,1\n\nMuş,2\n\nOrdu,?\n", ["il", "n"], 3),
    ],
)
def test_what_only_looks_like_a_comment_or_a_note_is_kept(read, text, columns, height):
    frame = read(text)
    assert (frame.columns, frame.height) == (columns, height)


def test_numbered_footnotes(read):
    text = 'il,n,m\nVan,1,2\nMuş,3,4\n\nFootnotes:\n1,"Counted in May, 2021."\n2,Estimated\n'
    assert read(text).rows() == [("Van", 1, 2), ("Muş", 3, 4)]


def test_a_source_line_with_a_word_for_each_column(read):
    assert read("a b c\n1 2 3\n4 5 6\nSource: our office\n").rows() == [(1, 2, 3), (4, 5, 6)]


def test_a_padded_title_above_rows_with_no_header(read):
    assert read("Report,,\n,,\n1,0.5,a\n2,1.5,b\n", "t.data").shape == (2, 3)


def test_aligned_numbers_and_a_name_after_a_tab(read):
    text = '18.0   8   ?\t"ford pinto"\n9.5    4   95.0\t"vw"\n15.0   6   88.0\t"fiat 128"\n'
    assert read(text, "t.data").row(0) == (18.0, 8, None, "ford pinto")


@pytest.mark.parametrize(
    ("rows", "last"),
    [("1;2;\n3;4\n5;6;x\n", [None, None, "x"]), ("1;2\n3;4;7\n5;6\n7;8\n", [None, 7, None, None])],
)
def test_rows_that_leave_out_an_empty_last_cell(read, notes, rows, last):
    assert read("a;b;c\n" + rows)["c"].to_list() == last
    assert "short rows" in notes[0]
