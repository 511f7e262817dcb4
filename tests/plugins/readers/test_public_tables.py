"""Reducts depend on which cells are equal, so reading must keep exactly that."""

import csv

import pytest

from secim import InputError


def by_value(cell):
    try:
        return float(cell)
    except ValueError:
        return cell


def test_every_table_keeps_its_distinct_values(read, public_data):
    for path in sorted((public_data / "uci").glob("*.csv")):
        with path.open(newline="") as file:
            columns = list(zip(*csv.reader(file), strict=True))
        frame = read(path)
        assert frame.columns == [name for name, *_ in columns]
        for (name, *cells), column in zip(columns, frame, strict=True):
            pairs = set(zip(cells, column.to_list(), strict=True))
            pairs = {(by_value(cell), value) for cell, value in pairs}
            assert len(pairs) == len(dict(pairs)) == column.n_unique(), (path.name, name)


@pytest.mark.parametrize(
    ("raw", "clean", "arrange"),
    [
        ("agaricus-lepiota.data", "mushroom", lambda columns: columns[1:] + columns[:1]),
        ("anneal.data", "anneal", list),
        ("australian.dat", "australian", list),
        ("german.data-numeric", "german-numeric", list),
        ("student-mat.csv", "student-mat", list),
        ("vote.arff", "vote", list),
        ("zoo.data", "zoo", lambda columns: columns[1:]),
    ],
)
def test_a_raw_file_equals_its_clean_twin(read, public_data, raw, clean, arrange):
    columns = arrange(read(public_data / "raw" / raw).get_columns())
    twins = read(public_data / "uci" / f"{clean}.csv").get_columns()
    assert [each.to_list() for each in columns] == [each.to_list() for each in twins]


def test_keel_is_read_and_orange_is_refused_by_name(read, public_data):
    frame = read(public_data / "raw/keel-cleveland.dat")
    assert (frame.shape, frame["ca"].null_count(), frame["age"][0]) == ((303, 14), 4, 63)
    with pytest.raises(InputError, match="this is an Orange file"):
        read(public_data / "raw/orange-zoo.tab")
