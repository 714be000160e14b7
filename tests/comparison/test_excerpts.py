"""Results that show only some cells, or do not say what they hold."""

import numpy as np
import pytest

import pcaparity as pp
from pcaparity.result import Excerpt


@pytest.fixture
def fit(data):
    return pp.prcomp(data, scale=True)


PASTES = {
    "head": (lambda f: f.x.head().to_string(), "5 of 30 rows"),
    "tail": (lambda f: f.x.tail().to_string(), "5 of 30 rows"),
    "numbered tail": (lambda f: f.x.reset_index(drop=True).tail().to_string(), "5 of 30 rows"),
    "unlabelled tail": (lambda f: str(f.x.to_numpy()[-5:]), "the scores of the last rows"),
    "abridged": (lambda f: np.array2string(f.x.to_numpy(), threshold=5), "6 of 30 rows"),
    "corner": (lambda f: f.rotation.iloc[:2, :3].to_string(), "2 of 4 variables"),
    "later": (lambda f: f.x.iloc[:6, 1:3].to_string(), "(PC2 and PC3)"),
    "components_": (lambda f: repr(f.rotation.to_numpy().T), "with a component in each row"),
    "sdev": (lambda f: repr(f.sdev.to_numpy()), "holds standard deviations"),
    "singular": (lambda f: repr(f.sdev.to_numpy() * np.sqrt(29)), "holds singular values"),
    "titles": (lambda f: "PC2 ({:.2%})\nPC4 ({:.2%})".format(*f.proportions.iloc[[1, 3]]), "(PC2 and PC4)"),
}


@pytest.mark.parametrize("kind", PASTES)
def test_the_same_is_said_with_what_was_seen_and_another_analysis_differs(kind, fit, data):
    paste, words = PASTES[kind]
    for sides in ((fit, paste(fit)), (paste(fit), fit)):
        comparison = pp.compare(*sides)
        assert comparison.ok
        assert words in comparison.headline
    assert pp.compare(fit, paste(pp.prcomp(data))).verdict == "different"


def test_one_wrong_digit_is_found_under_its_own_name(fit):
    scores = fit.x.iloc[:6, 1:3].round(4)
    scores.iloc[2, 1] += 2e-4
    comparison = pp.compare(fit, scores.to_string())
    assert [cell.where for cell in comparison.differences] == ["scores[s2, PC3]"]
    assert list(comparison.agreement.index) == ["PC2", "PC3"]
    assert pp.plot.parity(comparison).get_xticklabels()[0].get_text() == "2"


def test_a_guess_is_said_and_a_statement_is_taken_at_its_word(fit):
    sdev = " ".join(f"{value:.7f}" for value in fit.sdev)
    as_variances = {"variances": fit.sdev}
    assert "B's table holds variances" in pp.compare(as_variances, f"[1] {sdev}\n").headline
    assert pp.compare(as_variances, f"> f$sdev\n[1] {sdev}\n").verdict == "different"


@pytest.mark.parametrize(("share", "verdict"), [(0.5111, "inconclusive"), (0.5131, "same")])
def test_few_digits_prove_nothing(share, verdict):
    """51.2%, to four digits, shows just 10 bits."""
    assert pp.compare({"proportions": [share]}, f"PC1 ({share:.2%})").verdict == verdict


def test_rows_that_an_excerpt_cannot_have(fit):
    head = fit.x.head()
    assert pp.compare(head.to_string(), fit.x.tail().to_string()).verdict == "inconclusive"
    assert "B has rows that A lacks" in pp.compare(fit, head.rename({"s1": "new"}).to_string()).headline
    assert pp.compare(fit, fit.x.iloc[:20].to_string(max_rows=6, show_dimensions=True)).verdict == "different"


def test_a_saved_table_with_fewer_rows_still_differs(fit, saved):
    assert pp.compare(fit, saved(fit.x.head().to_csv(), "scores.csv")).verdict == "different"


def test_no_component_in_common(fit):
    assert pp.compare(fit.x.iloc[:5, :2].to_string(), fit.x.iloc[:5, 2:].to_string()).verdict == "inconclusive"


@pytest.mark.parametrize(("size", "verdict"), [(0.5e-7, "same"), (2e-7, "different")])
def test_round_off_in_two_excerpts_is_no_difference(size, verdict):
    sides = [[[1.0, size], [-0.5, size * other]] for other in (0.1, 0.9)]
    assert pp.compare(*(pp.PCAResult(scores=x, excerpts={"scores": Excerpt()}) for x in sides)).verdict == verdict


def test_tied_components_of_an_excerpt_are_undetermined():
    basis = np.linalg.qr(np.random.default_rng(0).normal(size=(6, 3)))[0]
    turned = basis @ [[1, 0, 0], [0, 0.6, 0.8], [0, -0.8, 0.6]]
    whole = pp.PCAResult(sdev=[3, 2, 2, 1, 0.5, 0.1], loadings=basis)
    comparison = pp.compare(whole, pp.PCAResult(loadings=turned[:2], excerpts={"loadings": Excerpt()}))
    assert (comparison.verdict, comparison.verified) == ("same", ("PC1",))
