"""Where a target could be read in two ways, the user is asked."""

import numpy as np
import pytest

from secim import InputError
from secim.data.build import assemble


def classes(y, **options):
    return assemble(np.zeros((len(y), 1)), y, **options).classes


@pytest.mark.parametrize(
    "y",
    [
        [*map(str, range(2000)), "refused"],
        [*(f"${pay}" for pay in range(30)), *["refused"] * 20],
        ["0", "1"] * 10 + ["refused"],
    ],
)
def test_a_word_among_numbers(y):
    with pytest.raises(InputError, match=r"'refused' among .* numbers.*na_values.*task"):
        classes(y)
    with pytest.raises(InputError, match="regression needs numbers, but 'y' holds 'refused'"):
        classes(y, task="regression")


def test_classes_may_mix_digits_and_words():
    assert classes(["1", "2", "3+"] * 4) == ("1", "2", "3+")
    assert len(classes([*map(str, range(22)), "X"] * 2, task="classification")) == 23


@pytest.mark.parametrize("odd", ["No", "NO", "no."])
def test_one_class_in_two_spellings(odd):
    y = ["yes", "no"] * 5 + [odd]
    with pytest.raises(InputError, match=f"'{odd}'.* differ only in case.*`categorical`"):
        classes(y, task="classification")
    assert set(classes(y, categorical=["y"])) == {"yes", "no", odd}


@pytest.mark.parametrize(
    "y", [[*range(11)] * 2, [*range(1, 27)] * 2, [*range(100, 220, 10)] * 5, [*np.arange(12.0)] * 3]
)
def test_whole_numbers_that_may_be_classes_need_the_task(y):
    with pytest.raises(InputError, match=r"could be classes or a quantity.*task"):
        classes(y)
    assert len(classes(y, task="classification")) == len(set(y))
    assert classes(y, task="regression") == ()


@pytest.mark.parametrize("y", [[*range(18, 80)] * 5, [*range(12), 40] * 3, [*range(500)] * 2])
def test_other_whole_numbers_are_a_quantity(y):
    assert classes(y) == ()


def test_declared_codes_are_ordered_and_found_by_value():
    y = ["10.0", "9.0"] * 2
    assert classes(y, categorical=["y"]) == ("9.0", "10.0")
    assert classes(y, categorical=["y"], positive=9) == ("10.0", "9.0")
