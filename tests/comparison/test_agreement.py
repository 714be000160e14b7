"""How close two results are when they differ."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import subspace_angles
from spectra import changed, with_sdev

import pcaparity as pp
from pcaparity import compare
from pcaparity.views.compare import compare_document
from pcaparity.views.terminal import render

RNG = np.random.default_rng(0)
X = pd.DataFrame(with_sdev(RNG, 60, 6, [6, 5, 4, 3, 2, 1]), [f"s{i}" for i in range(60)], list("abcdef"))
FIT = pp.prcomp(X).result
OTHER = pp.prcomp((X + RNG.normal(size=X.shape) * 0.3).iloc[:9:-1, :5]).result


def test_the_figures_are_those_of_numpy_and_scipy_on_the_shared_rows():
    comparison = compare(FIT, OTHER)
    a, b = FIT.scores.loc[OTHER.scores.index].iloc[:, :5], OTHER.scores
    np.testing.assert_allclose(comparison.agreement["correlation"], a.corrwith(b).abs())
    np.testing.assert_allclose(comparison.agreement["variance_ratio"], OTHER.variances / FIT.variances[:5])
    planes = [(table - table.mean()).iloc[:, :2] for table in (a, b)]
    assert comparison.angle == pytest.approx(np.degrees(subspace_angles(*planes)[0]))
    assert "share 5 variables (of 6 in A and 5 in B) and 50 rows (of 60 in A and 50 in B)" in str(comparison)
    evidence = json.loads(json.dumps(comparison.to_dict(), allow_nan=False))
    assert evidence["overlap"]["rows"] == {"a": 60, "b": 50, "shared": 50}
    assert evidence["agreement"][1]["correlation"] == comparison.agreement.loc["PC2", "correlation"]


def test_swapped_components_keep_their_plane():
    comparison = compare(FIT, {"scores": FIT.scores.to_numpy()[:, [1, 0, 2]]})
    assert list(comparison.agreement["closest"]) == ["PC2", "PC1", "PC3"]
    np.testing.assert_allclose(comparison.agreement["angle"], [90, 0, 0], atol=1e-5)


@pytest.mark.parametrize("rows", [slice(None), slice(5, None)])
def test_signs_are_lined_up_when_the_sides_differ(rows):
    comparison = compare(FIT, {"scores": FIT.scores.iloc[rows, :2] * [-1.01, 1.01]})
    assert (comparison.verdict, comparison.flipped) == ("different", ("PC1",))
    shown = render(compare_document(comparison, [], {"results": {}, "options": {}, "versions": {}}))
    assert all(words in shown for words in ("Correlation", "opposite sign", "on PC1, B's sign reversed", "° apart"))
    labels = [ax.get_xlabel() for ax in pp.plot.parity(comparison).figure.axes]
    assert "PC1 scores, sign reversed" in labels


@pytest.mark.parametrize(
    "b",
    [
        {"proportions": [0.7, 0.3]},
        {"loadings": np.zeros((6, 2))},
        {"scores": np.full((60, 2), np.nan)},
        {"scores": FIT.scores.iloc[3:4]},
        {"scores": np.ones((7, 1))},
        changed(FIT, scores=lambda v: v[:, [0] * 6]),
    ],
)
def test_what_cannot_be_computed_is_left_out(b):
    comparison = compare(FIT, b)
    assert comparison.verdict == "different"
    assert len(comparison.agreement) == len(comparison.components)
    assert comparison.angle is None or comparison.leading == 1
    assert json.loads(json.dumps(comparison.to_dict()))["headline"] == repr(comparison).splitlines()[0]
