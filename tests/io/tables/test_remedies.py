"""The option that a refusal names lifts it, on the command line and in Python."""

import ast
import json
import re
import shlex

import numpy as np
import pytest

import pcaparity as pp

ROWS = "x,1.5,2\ny,2.5,7\nz,4.5,3\n"
VALUES = [[1.5, 2], [2.5, 7], [4.5, 3]]
REFUSED = {
    "a dot": ("n,a,b\n" + ROWS + "w,.,1\n", "na_values", VALUES),
    "a row of dashes": ("n,a,b\n" + ROWS + "w,-,-\n", "na_values", VALUES),
    "infinity": ("n,a,b\n" + ROWS + "w,-Inf,1\n", "na_values", VALUES),
    "units": ("n,a,b\n,mg,kg\n" + ROWS, "skip_rows", VALUES),
    "a footnote": ("n,a,b\n" + ROWS + "\nSource: the clinic\n", "skip_rows", VALUES),
    "a repeated name": ("n,a,a\n" + ROWS, "make_unique", VALUES),
    "percentages": ("a,b\n1.5,2%\n2.5,7 %\n4.5,3%\n", "strip", VALUES),
    "money": ("a,b\n$1.50,2\n-$2.50,7\n", "strip", [[1.5, 2], [-2.5, 7]]),
    "a total under years": (
        "Year,a,b\n1,1.5,9\n7,2.5,3\n4,1,1\nAll,5,13\n",
        "skip_rows",
        [[1, 1.5, 9], [7, 2.5, 3], [4, 1, 1]],
    ),
    "thousands": ('a,b\n1.5,"1,234.5"\n2.5,987\n', "thousands", [[1.5, 1234.5], [2.5, 987]]),
    "thousands in doubt": ("a;b\n1;1.234\n2;987\n", "thousands", [[1, 1234], [2, 987]]),
    "spaced thousands": ("a;b\n1,5;1\xa0234,5\n2,5;987\n", "thousands", [[1.5, 1234.5], [2.5, 987]]),
    "row names like thousands": ("a,b\n1,613,5\n2,200,7\n", "header", [[613, 5], [200, 7]]),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_in_python(kind, saved):
    text, option, values = REFUSED[kind]
    path = saved(text)
    with pytest.raises(pp.InputError) as caught:
        pp.read_table(path, na="omit")
    remedy = {option: ast.literal_eval(re.search(f"{option}=(.*?) to ", str(caught.value))[1])}
    np.testing.assert_array_equal(pp.read_table(path, na="omit", **remedy), values)
    np.testing.assert_array_equal(np.vstack(list(pp.scan_table(path, na="omit", **remedy))), values)


@pytest.mark.parametrize("kind", REFUSED)
def test_on_the_command_line(kind, cli, saved):
    text, option, values = REFUSED[kind]
    path = saved(text)
    remedy = re.search(f"(--{option.replace('_', '-')}.*?) to ", cli("pca", path, "--na", "omit").err)[1]
    found = json.loads(cli("pca", path, "--na", "omit", "--json", *shlex.split(remedy)).out)
    np.testing.assert_allclose(found["sdev"], pp.prcomp(values).sdev, atol=1e-9)


def test_a_number_may_mark_missing_cells_in_any_format(data, tmp_path):
    data.mask(data == data.iloc[4, 1], -999).to_parquet(tmp_path / "t.parquet")
    assert list(pp.read_table(tmp_path / "t.parquet", na_values=-999, na="omit").index) == list(data.index.drop("s4"))


def test_only_the_unit_that_was_named_is_stripped(saved):
    with pytest.raises(pp.InputError, match=r"'2\.5 g' is not a number"):
        pp.read_table(saved("a,b\n1.5 mg,2\n2.5 g,7\n"), strip="mg")


def test_logicals_are_numbers_only_when_chosen(saved):
    path = saved("u,v,w\nTrue,FALSE,1.5\nFalse,NA,2\nTrue,TRUE,4\n")
    assert list(pp.read_table(path)) == ["w"]
    np.testing.assert_array_equal(pp.read_table(path, columns=["u", "v"], na="keep"), [[1, 0], [0, np.nan], [1, 1]])


def test_repeated_names_can_be_numbered_or_left_out(saved):
    path = saved("gene,s1,s2\na,1,5\nb,7,2\na,4,4\na.1,0,9\n")
    assert list(pp.read_table(path, transpose=True, make_unique=True)) == ["a", "b", "a.2", "a.1"]
    assert list(pp.read_table(path, transpose=True, exclude="a")) == ["b", "a.1"]
