from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import fastexcel
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from secim import InputError, SecimError
from secim.api.reading import read_frame, reader_for
from secim.api.registry import installed
from secim.io import writing
from secim.study.export import copy_columns

TEXT = """id,code,price,n,=name,other,y
1234567890123456789,007,1.50,7,=1+1,x,a
1234567890123456788,8,2.25,,http://localhost/,x,NA
"""
CHOSEN = ["price", "code", "n", "=name"]
TYPED = pl.DataFrame(
    {
        "small": pl.Series([1, None], dtype=pl.Int8),
        "code": ["12", "13"],
        "third": [0.1 + 0.2, 1.5],
        "money": [Decimal("1.50"), Decimal("2.00")],
        "level": pl.Series(["a", "b"], dtype=pl.Categorical),
        "yes": [True, False],
        "day": [date(2024, 1, 31), None],
        "old": [date(1850, 1, 1), None],
        "zoned": [datetime(2024, 1, 31, 14, tzinfo=UTC), None],
        "clock": [time(14, 5), None],
        "span": [timedelta(hours=1), None],
    }
)


def copy(source, out, chosen=CHOSEN, **options):
    copy_columns(source, reader_for(source, {}, installed()), out, chosen, **options)
    return out


def spelled(path):
    frame = read_frame(path, reader_for(path, {}, installed()), verbatim=True)
    return frame.cast(pl.String)


@pytest.fixture
def source(tmp_path):
    (path := tmp_path / "in.csv").write_text(TEXT)
    return path


@pytest.fixture
def typed(tmp_path):
    TYPED.write_parquet(path := tmp_path / "in.parquet")
    return path


@pytest.mark.parametrize("ending", [".csv", ".tsv", ".parquet", ".xlsx"])
def test_cells_stay_as_spelled(source, ending):
    out = copy(source, source.with_name(f"out{ending}"), keep=["id", "n"], target="y")
    expected = spelled(source).select("id", "n", "price", "code", "=name", "y")
    assert_frame_equal(spelled(out), expected)


def test_text_gets_a_type_only_where_nothing_is_lost(source, caplog):
    frame = pl.read_parquet(copy(source, source.with_name("out.parquet"), target="absent"))
    assert frame.row(0) == (Decimal("1.50"), "007", 7, "=1+1")
    assert "to keep the spelling of each cell: 'code'" in caplog.text


def test_thousands_do_not_become_a_fraction(source):
    source.write_text("a;b\n1.234;0,5\n")
    assert pl.read_parquet(copy(source, source.with_name("out.parquet"), ["a"])).item() == "1.234"


def test_parquet_types_stay(typed):
    assert_frame_equal(pl.read_parquet(copy(typed, typed.with_stem("out"), TYPED.columns)), TYPED)


def test_a_sheet_gets_as_text_what_it_cannot_hold(typed):
    out = copy(typed, typed.with_name("out.xlsx"), TYPED.columns)
    row = fastexcel.read_excel(out).load_sheet(0).to_polars().row(0, named=True)
    assert (row["small"], row["code"], row["yes"]) == (1, "12", True)
    assert (row["third"], row["money"], row["old"]) == ("0.30000000000000004", "1.50", "1850-01-01")
    assert row["day"] == datetime(2024, 1, 31)


def test_every_plain_type_goes_into_text(typed):
    assert spelled(copy(typed, typed.with_name("out.csv"), TYPED.columns)).shape == TYPED.shape


@pytest.mark.parametrize("ending", [".csv", ".tsv", ".parquet", ".xlsx"])
@pytest.mark.parametrize("width", [1001, 2000])
def test_any_width(source, ending, width):
    names = [f"g{place}" for place in range(width)]
    rows = [tuple(str(row + place) for place in range(width)) for row in range(3)]
    source.write_text("\n".join(map(",".join, [names, *rows])))
    copied = spelled(copy(source, source.with_name(f"out{ending}"), names))
    assert (copied.columns, copied.rows()) == (names, rows)


@pytest.mark.parametrize("ending", [".csv", ".parquet", ".xlsx"])
def test_amounts_and_times_stay_as_spelled(source, ending):
    source.write_text("pay;share;at;for\n$5.50;5%;9:05;30:00:00\n$7;7%;10:00;1:00:00\n")
    out = copy(source, source.with_name(f"out{ending}"), ["pay", "share", "at", "for"])
    assert_frame_equal(spelled(out), spelled(source))


def test_a_gap_in_a_lone_column_keeps_its_row(source):
    assert pl.read_csv(copy(source, source.with_name("out.csv"), ["n"])).height == 2


@pytest.mark.parametrize(
    ("out", "chosen", "message"),
    [
        ("in.csv", CHOSEN, "it is the input itself"),
        ("link.csv", CHOSEN, "it is the input itself"),
        ("out.doc", CHOSEN, "should end in one of .csv, .tsv, .parquet, .xlsx"),
        ("nowhere/out.csv", CHOSEN, "there is no folder"),
        ("out.csv", ["Price", "age"], "lacks 2 .*'Price', 'age'\n.*Did you mean 'price'"),
        ("out.csv", [], "chose no column"),
    ],
)
def test_refusals_write_nothing(source, out, chosen, message):
    source.with_name("link.csv").symlink_to(source)
    with pytest.raises(InputError, match=message):
        copy(source, source.parent / out, chosen)
    assert sorted(path.name for path in source.parent.iterdir()) == ["in.csv", "link.csv"]
    assert source.read_text() == TEXT


def test_a_failed_write_leaves_the_old_file(source, monkeypatch):
    (out := source.with_name("out.xlsx")).write_text("old")
    source.write_text(f"a,b\n1,{'x' * 40_000}\n")
    with pytest.raises(SecimError, match="row 1 of column 'b' is longer"):
        copy(source, out, ["a", "b"])
    monkeypatch.setattr(writing, "SHEET_COLUMNS", 1)
    with pytest.raises(InputError, match="a sheet holds"):
        copy(source, out, ["a", "b"])
    assert out.read_text() == "old"
    assert len(list(source.parent.iterdir())) == 2
