"""Numbers beside a result, or in place of one. The pastes are from R's `prcomp(USArrests, scale.=TRUE)`."""

import pytest

import pcaparity as pp
from pcaparity.io.results.reading import as_result

SUMMARY = """Importance of components:
                          PC1    PC2     PC3     PC4
Standard deviation     1.5749 0.9949 0.59713 0.41645
Proportion of Variance 0.6201 0.2474 0.08914 0.04336
Cumulative Proportion  0.6201 0.8675 0.95664 1.00000
"""


def test_cumulative_shares_that_add_up_are_checked():
    assert pp.compare(SUMMARY, SUMMARY).ok
    assert as_result(SUMMARY).unchecked == ()


@pytest.mark.parametrize(("right", "wrong"), [("  0.6201", "  0.6204"), ("0.8675", "0.8775"), ("1.00000", "1.00010")])
def test_a_changed_cumulative_share(right, wrong):
    comparison = pp.compare(SUMMARY, SUMMARY.replace(right, wrong))
    assert comparison.verdict == "inconclusive"
    assert "B's 'Cumulative Proportion' is not the running total" in comparison.problems[0]


def test_a_changed_share_is_a_difference():
    assert pp.compare(SUMMARY, SUMMARY.replace("0.2474", "0.2574")).verdict == "different"


@pytest.mark.parametrize(
    ("paste", "name"),
    [
        (SUMMARY.replace("Proportion of Variance 0.6201 0.2474 0.08914 0.04336\n", ""), "'Cumulative Proportion'"),
        ("        Murder        PC1\nAlabama   13.2 -0.9756604\nAlaska    10.0 -1.9305379\n", "'Murder'"),
        (
            "Loadings:\n        Comp.1 Comp.2\nMurder   0.536  0.418\nAssault  0.583  0.188\n\n"
            "               Comp.1 Comp.2\nSS loadings      1.00   1.00\nProportion Var   0.25   0.25\n",
            "'SS loadings'",
        ),
    ],
)
def test_what_is_left_out_is_listed(paste, name):
    assert as_result(paste).unchecked == (name,)
