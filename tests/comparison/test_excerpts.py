"""Results that show only some cells, or do not say what they hold."""

import numpy as np
import polars as pl
import pytest

import pcaparity as pp
from pcaparity.comparison.lineup.alignment import likeliest_that_fits
from pcaparity.result import Excerpt


@pytest.fixture
def fit(data):
    return pp.prcomp(data, scale=True)


PASTES = {
    "head": (lambda f: f.x.head().to_string(), "5 of 30 rows"),
    "tail": (lambda f: f.x.tail().to_string(), "5 of 30 rows"),
    "numbered tail": (lambda f: f.x.reset_index(drop=True).tail().to_string(), "5 of 30 rows"),
    "unlabelled tail": (lambda f: str(f.x.to_numpy()[-5:]), "5 of 30 rows"),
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
    assert [cell.where for cell in comparison.differences] == ["score of s2 on PC3"]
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


def abridged(scores):
    return scores.to_string(max_rows=6, show_dimensions=True)


@pytest.mark.parametrize(
    ("rows", "stated", "verdict"),
    [(100, 90, "same"), (100, 91, "inconclusive"), (3000, 1000, "same"), (3000, 1001, "inconclusive")],
)
def test_a_print_of_a_slice_states_its_own_size(rows, stated, verdict):
    x = np.random.default_rng(0).normal(size=(rows, 3)) * [3, 2, 1]
    assert pp.compare(pp.prcomp(x), abridged(pp.prcomp(x).x[:stated])).verdict == verdict
    of_fewer_rows = pp.compare(pp.prcomp(x), abridged(pp.prcomp(x[:stated]).x))
    assert (of_fewer_rows.verdict, of_fewer_rows.problems[0]) == (
        "different",
        f"A has {rows:,} rows and B has {stated:,}.",
    )


SLICES = {
    "Polars": lambda x: str(pl.DataFrame(x[:20], ["PC1", "PC2", "PC3", "PC4"], orient="row")),
    "NumPy, with no size": lambda x: np.array2string(x[:20], threshold=5),
    "from the middle": lambda x: repr(x[10:15]),
    "abridged, from the middle": lambda x: np.array2string(x[5:25], threshold=5),
}


@pytest.mark.parametrize("kind", SLICES)
def test_unlabelled_slices_are_placed_by_their_numbers(kind, fit, data):
    scores = fit.x.to_numpy().copy()
    assert pp.compare(fit, SLICES[kind](scores)).ok
    assert pp.compare(SLICES[kind](scores), fit).ok
    assert pp.compare(pp.prcomp(data), SLICES[kind](scores)).verdict == "different"
    scores[[14, 19, 24], 1] += 0.01
    assert pp.compare(fit, SLICES[kind](scores)).verdict == "different"


@pytest.mark.parametrize(("decimals", "is_found"), [(1, False), (3, True)])
def test_one_line_is_placed_only_if_it_shows_enough_digits(decimals, is_found, fit):
    line = {"scores": fit.x.to_numpy()[10:11].round(decimals), "excerpts": {"scores": Excerpt()}, "decimals": decimals}
    assert pp.compare(fit, line).ok == is_found


@pytest.mark.parametrize(
    ("cells", "where"), [(np.s_[[7, 2, 20]], "in lines 8, 3 and 21"), (np.s_[:5, 1:3], "in PC2 and PC3")]
)
def test_unlabelled_numbers_from_elsewhere_prove_neither(cells, where, fit, data):
    comparison = pp.compare(fit, repr(fit.x.to_numpy()[cells]))
    assert (comparison.verdict, where in comparison.problems[0]) == ("inconclusive", True)
    assert pp.compare(fit, repr(pp.prcomp(data).x.to_numpy()[cells])).verdict == "different"
    with_wrong_sdev = f">>> scores\n{fit.x.to_numpy()[cells]}\n> f$sdev\n[1] 1.5768 1.1583\n"
    assert pp.compare(fit, with_wrong_sdev).verdict == "different"


@pytest.mark.parametrize("lines", [np.s_[:5], np.s_[10:15]])
def test_one_wrong_sign_is_a_difference_wherever_the_lines_stand(lines, fit):
    scores = fit.x.to_numpy()[lines].copy()
    scores[2, 1] *= -1
    assert pp.compare(fit, repr(scores)).verdict == "different"


@pytest.mark.parametrize("command", [">>> Z[:5, 1:3]", ">> score(1:5,2:3)", "> f$x[1:5, 2:3]"])
def test_a_subscript_says_which_components_are_shown(command, fit):
    assert pp.compare(fit, f"{command}\n{fit.x.to_numpy()[:5, 1:3]}").ok
    assert pp.compare(fit, f"{command}\n{fit.x.to_numpy()[:5, :2]}").verdict == "different"


@pytest.mark.parametrize("end", ["head", "tail"])
def test_a_long_head_of_a_tibble(end, fit, data, r_packages):
    paste = r_packages.printed(f"{end}(tibble::as_tibble(x), 25)", x=fit.x)
    assert "# A tibble: 25" in paste
    assert pp.compare(fit, paste).ok
    assert pp.compare(pp.prcomp(data), paste).verdict == "different"
    assert end == "tail" or pp.audit(data, fit, paste).ok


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


def test_a_subscript_that_may_be_r_or_python_places_nothing(fit):
    assert pp.compare(fit, f"scores[1:5, 1:2]\n{fit.x.to_numpy()[:5, :2]}").ok


@pytest.mark.parametrize("quantity", ["sdev", "proportions"])
def test_a_later_part_of_a_spectrum_proves_no_difference(quantity, fit, data):
    comparison = pp.compare({"sdev": fit.sdev}, repr(getattr(fit, quantity).to_numpy()[1:]))
    assert (comparison.verdict, "in PC2, PC3 and PC4" in comparison.problems[0]) == ("inconclusive", True)
    assert pp.compare(fit, repr(getattr(pp.prcomp(data), quantity).to_numpy()[1:])).verdict == "different"


@pytest.mark.parametrize(("error", "verdict"), [(1e-5, "inconclusive"), (4e-5, "different")])
def test_how_closely_numbers_from_elsewhere_must_agree(error, verdict, fit):
    assert pp.compare(fit, repr(fit.sdev.to_numpy()[1:] * (1 + error))).verdict == verdict


def test_absolute_loadings_prove_no_difference(fit):
    comparison = pp.compare(fit, fit.rotation.abs().to_string())
    assert (comparison.verdict, "without their signs" in comparison.problems[0]) == ("inconclusive", True)


def test_a_label_that_the_print_changed_proves_no_difference(fit, data):
    def paste(fit):
        return fit.x.head().assign(group="a").set_index("group", append=True).swaplevel().to_string()

    assert pp.compare(fit, paste(fit)).verdict == "inconclusive"
    assert pp.compare(fit, paste(pp.prcomp(data))).verdict == "different"


@pytest.mark.parametrize(("misfit", "chosen"), [(0.51, "likelier"), (0.49, "closer")])
def test_a_less_likely_reading_must_fit_twice_as_well(misfit, chosen):
    assert likeliest_that_fits(["likelier", "closer"], [1.0, misfit]) == chosen
