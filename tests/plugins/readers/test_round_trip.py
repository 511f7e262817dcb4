"""Any table, written by another library, reads back cell for cell, and as its frames do."""

from datetime import date, timedelta

import arff
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet

from secim.api.registry import installed
from secim.study.plan import make_plan

WORDS = ["İzmir", "New York", "a, b", "it's", 'say "hi"', "x;y", "50% off"]
CELLS = {
    "INTEGER": lambda rng: int(rng.integers(-(10**9), 10**9)),
    "REAL": lambda rng: float(f"{rng.normal() * 10.0 ** rng.integers(-8, 8):.12g}"),
    "STRING": lambda rng: WORDS[rng.integers(len(WORDS))],
    "DATE": lambda rng: date(1990, 1, 1) + timedelta(int(rng.integers(20_000))),
}


def random_table(seed, width):
    """The cells and the ARFF type of each column. Some have gaps, and the last is the target."""
    rng = np.random.default_rng(seed)
    height, columns, types = int(rng.integers(10, 16)), {}, {}
    # Dates are typed a column at a time, so a wide table gets few of them.
    shares = [0.25] * 4 if width < 100 else [0.33, 0.33, 0.33, 0.01]
    for place in range(width - 1):
        name, kind = f"ölçü {place}", rng.choice(list(CELLS), p=shares)
        gaps = rng.choice(height, rng.choice([0, 0, 1, 4]), replace=False)
        columns[name] = [None if row in gaps else CELLS[kind](rng) for row in range(height)]
        types[name] = kind
    columns["y"], types["y"] = [("no", "yes")[row % 2] for row in range(height)], "STRING"
    return columns, types


def write_text(columns, types, path):
    separator = "\t" if ".tsv" in path.name else ","
    pd.DataFrame(columns, dtype=object).to_csv(path, sep=separator, index=False)


def write_workbook(columns, types, path):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [list(columns), *zip(*columns.values(), strict=True)]:
        sheet.append(row)
    book.save(path)


def write_arff(columns, types, path):
    # liac-arff has no dates, so they are declared afterwards.
    attributes = [(name, kind.replace("DATE", "NUMERIC")) for name, kind in types.items()]
    rows = list(zip(*columns.values(), strict=True))
    text = arff.dumps({"relation": "r", "attributes": attributes, "data": rows})
    path.write_text(text.replace("NUMERIC", "DATE yyyy-MM-dd"), encoding="utf-8")


def write_parquet(columns, types, path):
    parquet.write_table(pa.table(columns), path)


WRITERS = {
    "t.csv": write_text,
    "t.tsv.gz": write_text,
    "t.xlsx": write_workbook,
    "t.arff": write_arff,
    "t.parquet": write_parquet,
}


def encoded(path=None, frame=None):
    """All that a run knows of its table, and so all that its result can depend on."""
    spec = {"data": {"path": path, "target": "y"}, "selectors": {"f": "f-test"}}
    table = make_plan(spec, frame, installed()).study.table
    features = table.features
    values = np.nan_to_num(features.values, nan=-1).tolist()
    return features.columns, features.kinds, values, table.y.tolist(), table.classes


@pytest.mark.parametrize(("seed", "width"), enumerate([2, 3, 7, 40, 1001, 3000]))
def test_round_trip(read, tmp_path, seed, width):
    columns, types = random_table(seed, width)
    expected = encoded(frame=pl.DataFrame(columns))
    assert encoded(frame=pd.DataFrame(columns)) == expected
    for name, write in WRITERS.items():
        write(columns, types, path := tmp_path / name)
        assert read(path).to_dict(as_series=False) == columns, name
        assert encoded(path) == expected, name
    assert encoded(frame=pd.read_csv(tmp_path / "t.csv", dtype=str)) == expected
