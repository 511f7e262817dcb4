"""Counts beyond 64 bits."""

import json
from decimal import Decimal

import numpy as np
import pytest

import secim


def pairs(folder, count):
    """Clauses that share no column, so that there are 2 ** count reducts."""
    (file := folder / "c.hg").write_text("".join(f"{2 * n} {2 * n + 1}\n" for n in range(count)))
    return file


@pytest.mark.parametrize("exponent", [63, 70, 1100])
def test_a_huge_count_is_exact_wherever_it_is_shown(cli, tmp_path, exponent):
    file, count = pairs(tmp_path, exponent), 2**exponent
    found = secim.find_reducts(file, count=True)
    assert found
    assert (found.count, found.by_size, found.by_column["0"]) == (
        count,
        {exponent: count},
        count // 2,
    )
    assert f"{count:,}" in repr(found)
    with pytest.raises(OverflowError, match="use the attribute `count`"):
        len(found)
    assert f"{count:,}" in cli("reducts", file, "--count", "--report", "page.html").stdout
    assert json.loads(cli("reducts", file, "--count", "--json").stdout)["count"] == count


def test_a_count_of_more_digits_than_python_prints(tmp_path):
    found = secim.find_reducts(pairs(tmp_path, 1), count=True)
    huge = secim.Tally(np.array([0, 10**5000, 0], object), np.zeros(2, object))
    text = repr(secim.Reducts(**vars(found) | {"tally": huge}))
    assert Decimal(text[1:].split()[0].replace(",", "")) == 10**5000


def test_no_reducts_are_false(tmp_path):
    assert not secim.find_reducts(pairs(tmp_path, 2), max_size=1)


def test_a_failed_check_of_clauses_names_the_clause_and_no_rows(tmp_path):
    check = secim.Discernibility(pairs(tmp_path, 2)).check(["0"])
    assert repr(check) == "<not a reduct: it misses the clause ('2', '3')>"
