"""A header of numbers, and columns of IDs, are told by their numbers."""

import numpy as np
import pandas as pd
import pytest

import pcaparity as pp

RNG = np.random.default_rng(0)
FRACTIONS, COUNTS = RNG.normal(5, 2, (12, 3)).round(2), RNG.integers(1000, 9000, (12, 3))
NAMES = [f"S{i}" for i in range(12)]


@pytest.mark.parametrize(
    ("header", "values", "corner"),
    [
        ([2010, 2015, 2022], FRACTIONS, "Region"),
        ([450, 520, 850], FRACTIONS, None),
        ([2019, 2020, 2021], COUNTS, None),
        ([205, 101, 333], COUNTS // 20, "gene"),
    ],
)
def test_numbers_that_are_plainly_names(header, values, corner, saved):
    table = pd.DataFrame(values, pd.Index(NAMES, name=corner), header)
    np.testing.assert_array_equal(pp.read_table(saved(table.to_csv(index=corner is not None))), values)


@pytest.mark.parametrize("header", [[7, 3, 5], [450.5, 320.1, 850.7], [0, 0, 5]])
def test_numbers_that_may_be_names(header, saved):
    path = saved(pd.DataFrame(FRACTIONS, columns=header).to_csv(index=False))
    with pytest.raises(pp.InputError, match="may be column names or data"):
        pp.read_table(path)


@pytest.mark.parametrize("first", ["0,0,0", "1.25,4.5,9.75", "19.5,21.25,12.75"])
def test_a_first_row_that_is_only_unusual_is_data(first, saved):
    assert len(pp.read_table(saved(f"{first}\n" + pd.DataFrame(FRACTIONS).to_csv(index=False, header=False)))) == 13


def test_a_word_alone_does_not_make_a_header(saved):
    path = saved(pd.DataFrame(FRACTIONS, ["control group", *NAMES[1:]]).to_csv(header=False))
    with pytest.raises(pp.InputError, match="may be column names or data"):
        pp.read_table(path)


@pytest.mark.parametrize(
    ("numbers", "suspected"),
    [
        (RNG.choice(np.arange(10_000, 99_999), 12, replace=False), True),
        (np.repeat([70412, 13377, 52980, 48821], 3), True),
        (RNG.permutation(12) + 101, True),
        (RNG.choice(np.arange(50, 900), 12, replace=False), False),
        (RNG.poisson(3, 12), False),
    ],
)
def test_ids_under_any_name(numbers, suspected, saved):
    table = pd.DataFrame(FRACTIONS, NAMES, list("abc")).assign(Proband=numbers)
    assert ("an ID or a code: 'Proband'" in pp.read_table(saved(table.to_csv())).attrs["statement"]) == suspected
