"""Numbers beside a result, or in place of one. The summary is that of R's `prcomp(USArrests, scale.=TRUE)`."""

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
        ("  row PC value\n1   a  1 -0.97\n2   a  2 -1.12\n3   b  1 -1.93\n", "last lines of a long table"),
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


SCORES = pp.PCAResult(scores=[[-0.98, -1.12], [-1.93, -1.06], [-1.75, 0.74], [0.14, -1.11], [4.52, 2.55]])


@pytest.mark.parametrize(
    ("paste", "verdict"),
    [
        ("> range(f$x[, 1])\n[1] -2.982760  2.962152\n", "inconclusive"),
        (
            "> apply(f$x, 2, range)\n           PC1       PC2\n[1,] -2.982760 -2.369737\n[2,] 2.962152 1.527427\n",
            "inconclusive",
        ),
        (
            "             PC1          PC2\nPC1 1.000000e+00 2.134561e-16\nPC2 2.134561e-16 1.000000e+00\n",
            "inconclusive",
        ),
        ("[[ 2.51  0.33]\n [-0.47  1.92]\n [ 0.88 -1.35]]\n", "different"),
        ("[1] -2.982760  2.962152\n", "inconclusive"),
        ("[[ 1.   -0.33]\n [-0.33  1.  ]]\n", "inconclusive"),
        ("    age  dose\n0  2.51  0.33\n1 -0.47  1.92\n2  0.88 -1.35\n", "inconclusive"),
        ("   PC1   PC2\n0  2.51  0.33\n1 -0.47  1.92\n2  0.88 -1.35\n", "different"),
        (">>> scores[:3]\n[[ 2.51  0.33]\n [-0.47  1.92]\n [ 0.88 -1.35]]\n", "different"),
        ("    age  dose\n0 -1.21  0.33\n1 -2.47  1.92\n2 -1.88 -1.35\n", "different"),
        ("    age  dose\n0 -1.21  0.33\n1 -2.47  1.92\n", "inconclusive"),
    ],
)
def test_a_table_differs_only_if_something_shows_it_to_be_a_result(paste, verdict):
    comparison = pp.compare(SCORES, paste)
    assert comparison.verdict == verdict
    assert verdict == "different" or "It may be data, or statistics" in comparison.problems[0]


@pytest.mark.parametrize(("columns", "is_range"), [(3, True), (2, False)])
def test_a_negative_row_over_a_positive_one(columns, is_range):
    rows = (["PC1", "PC2", "PC3"], ["-2.98", "-2.37", "-1.36"], ["2.96", "1.53", "1.47"])
    paste = "".join(
        f"{label:4}  {'  '.join(row[:columns])}\n" for label, row in zip(["", "[1,]", "[2,]"], rows, strict=True)
    )
    assert as_result(paste).unmarked == is_range
