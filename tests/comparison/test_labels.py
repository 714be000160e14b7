"""Which labels name the same row or variable."""

import numpy as np
import pandas as pd
import pytest
from spectra import with_sdev

import pcaparity as pp
from pcaparity import compare
from pcaparity.comparison.lineup.labels import match
from pcaparity.stats.names import make_names

X = pd.DataFrame(with_sdev(np.random.default_rng(0), 30, 4, [4, 3, 2, 1]), columns=list("abcd"))


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (["age", "a__b"], ["remainder__a__b", "num__age"]),
        (["pre__num__x", "pre__cat__y"], ["scale__y", "scale__x"]),
        (["MT_CO1", "HLA-A"], ["HLA-A", "MT-CO1"]),
        (["num__MT_CO1", "num__1 x"], ["X1.x", "MT_CO1"]),
        ([400.0, 400.5], ["X400.5", "X400"]),
    ],
)
def test_rewritten_names_match(a, b):
    for found in (match(pd.Index(a), pd.Index(b)), match(pd.Index(b), pd.Index(a))):
        assert (found.complete, found.b.tolist()) == (True, [1, 0])


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (["CD8+", "z"], ["CD8-", "z"]),
        (["a_b", "a-b"], ["a-b", "a-b"]),
        (["num__x", "log__x"], ["x", "x"]),
        ([2000, 2001, 2002], [2001, 2002, 2003]),
    ],
)
def test_names_are_never_paired_by_a_guess(a, b):
    assert not match(pd.Index(a), pd.Index(b)).complete


@pytest.mark.parametrize(("start", "verdict"), [(1, "different"), (0, "inconclusive")])
def test_scores_under_the_wrong_numbers(start, verdict):
    x = X.set_axis(range(start, start + 30))
    fit = pp.prcomp(x).result
    assert compare(fit, fit.replace(scores=fit.scores.set_axis(sorted(map(str, x.index))))).verdict == verdict
    assert compare(fit, pp.prcomp(x.sample(frac=1, random_state=0))).ok


@pytest.mark.live
def test_make_names_equals_r_beyond_ascii(r):
    names = ["हिंदी", "①a", "٣a", "a٣", "Ⅻ", "ⓐ", "e\u0301", "ภาษาไทย", "a‿b", ".٣", "😀", "µg", "ª", "a·b"]
    assert make_names(names) == list(r.run("make.names(names, unique = TRUE)", names=names))


@pytest.mark.parametrize(
    ("name", "other", "is_same"),
    [("Sepal.Length", "sepal_length", True), ("UrbanPop", "URBAN POP", True), ("x1.5", "x15", False)],
)
def test_letter_case_and_separators(name, other, is_same, data):
    first, second = (pp.prcomp(data.rename(columns={data.columns[0]: each})) for each in (name, other))
    assert pp.compare(first, second).ok == is_same
