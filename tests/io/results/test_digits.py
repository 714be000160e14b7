"""A bound must cover the true rounding error, and be no wider than the format makes it."""

import numpy as np
import pandas as pd
import pytest

import pcaparity as pp
from pcaparity.io.results.reading import as_result


def _significant(values, digits):
    return 0.5 * 10.0 ** (np.floor(np.log10(np.abs(values))) - digits + 1)


FORMATS = {
    "%.3f": lambda x: 5e-4,
    "%.1f": lambda x: 5e-2,
    "%.0f": lambda x: 0.5,
    "%.12f": lambda x: 5e-13,
    "%.4g": lambda x: _significant(x, 4),
    "%.15g": lambda x: _significant(x, 15),
    "%.5e": lambda x: _significant(x, 6),
}


@pytest.fixture(params=[30, 12_000], ids=["small", "large"])
def scores(request):
    return pd.DataFrame(np.random.default_rng(5).normal(size=(request.param, 3)) * [200, 3, 0.05]).add_prefix("PC")


@pytest.mark.parametrize("form", FORMATS)
def test_formats(form, scores, tmp_path):
    scores.to_csv(tmp_path / "scores.csv", float_format=form)
    result = as_result(tmp_path / "scores.csv")
    wanted = np.broadcast_to(FORMATS[form](result.scores.where(result.scores != 0, 1).to_numpy()), scores.shape)
    # The smallest cell alone cannot show whether a zero was dropped from its end.
    others = scores.abs().to_numpy() > scores.abs().min(axis=None)
    np.testing.assert_allclose(result.rounding["scores"][others], wanted[others], rtol=1e-9, atol=1e-18)


@pytest.mark.parametrize("kind", ["csv", "parquet", "npz"])
def test_dropped_trailing_zeros_do_not_widen_the_bound(kind, scores, tmp_path):
    rounded = scores.round(3)
    rounded.iloc[0] = [100, 0.5, 0]
    path = tmp_path / f"scores.{kind}"
    np.savez(path, scores=rounded) if kind == "npz" else getattr(rounded, f"to_{kind}")(path)
    np.testing.assert_allclose(as_result(path).rounding["scores"], 5e-4)


def test_each_column_may_have_its_own_decimals(scores, tmp_path):
    scores.round({"PC0": 1, "PC1": 3, "PC2": 6}).to_csv(tmp_path / "scores.csv", sep=";", decimal=",")
    np.testing.assert_allclose(as_result(tmp_path / "scores.csv").rounding["scores"].max(axis=0), [5e-2, 5e-4, 5e-7])


@pytest.mark.parametrize("form", [None, "%.18e", "%.17g"])
def test_full_precision_has_no_rounding(form, scores, tmp_path):
    scores.assign(PC3=0.5).to_csv(tmp_path / "scores.csv", float_format=form)
    result = as_result(tmp_path / "scores.csv")
    assert (dict(result.rounding), result.precision) == ({}, "float64")


@pytest.mark.parametrize("form", [None, "%.18e"])
def test_float32_is_known_by_its_digits(form, scores, tmp_path):
    scores.astype("float32").to_csv(tmp_path / "scores.csv", float_format=form)
    result = as_result(tmp_path / "scores.csv")
    assert result.precision == "float32"
    np.testing.assert_array_equal(result.scores, scores.astype("float32"))


def test_a_few_cells_can_show_float32(scores, tmp_path):
    scores[:5].astype("float32").to_csv(tmp_path / "scores.csv")
    assert as_result(tmp_path / "scores.csv").precision == "float32"


def test_round_numbers_are_not_float32(saved):
    assert as_result(saved("4\n1\n0.25\n0.0625\n0.00390625\n", "variances.csv")).precision == "float64"


def test_eight_digits_are_not_float32(scores, tmp_path):
    scores.to_csv(tmp_path / "scores.csv", float_format="%.8g")
    assert as_result(tmp_path / "scores.csv").precision == "float64"


def test_excel_gives_small_numbers_fewer_digits(saved):
    result = as_result(saved("x\n12.34567891\n0.123456789\n0.012345678\n1.23457E-05\n", "sdev.csv"))
    np.testing.assert_allclose(result.rounding["sdev"], [5e-9, 5e-10, 5e-10, 5e-11])


def test_a_worked_example_in_whole_numbers_is_exact(saved):
    assert not pp.compare(saved("x\n4\n1\n", "variances.csv"), {"variances": [4.3, 1]}).ok
    assert pp.compare(saved("x\n7011\n202\n42\n", "variances.csv"), {"variances": [7011.1, 201.99, 42.1]}).ok


@pytest.mark.parametrize(("name", "truth"), [("variances", [62.3, 24.8, 8.9]), ("proportions", [0.623, 0.248, 0.089])])
def test_whole_numbers_that_may_be_rounded_prove_no_difference(name, truth, saved):
    comparison = pp.compare({name: truth}, saved("x\n62\n25\n9\n", f"{name}.csv"))
    assert (comparison.verdict, "B's numbers were rounded" in comparison.problems[0]) == ("inconclusive", True)
    assert pp.compare({name: truth}, saved("x\n63\n25\n9\n", f"{name}.csv")).verdict == "different"


def test_stored_scores_with_one_decimal_are_rounded(data, tmp_path):
    fit = pp.prcomp(data, scale=True)
    np.savez(tmp_path / "a.npz", scores=fit.x.round(1))
    assert pp.compare(fit, tmp_path / "a.npz").ok


def test_one_unit_in_the_last_digit_is_a_difference(data, tmp_path):
    fit = pp.prcomp(data, scale=True)
    rounded = fit.rotation.round(3)
    rounded.to_csv(path := tmp_path / "loadings.csv")
    assert pp.compare(fit, path).ok
    rounded.iloc[1, 0] += np.copysign(0.001, rounded.iloc[1, 0] - fit.rotation.iloc[1, 0])
    rounded.round(3).to_csv(path)
    assert not pp.compare(fit, path).ok


@pytest.mark.parametrize(
    ("values", "is_exact"),
    [([99, 2], True), ([100, 2], False), (range(90, 10, -5), True), (range(95, 10, -5), False)],
)
def test_the_limits_of_a_worked_example(values, is_exact, saved):
    text = "x\n" + "".join(f"{value}\n" for value in values)
    assert (not as_result(saved(text, "sdev.csv")).rounding) == is_exact


@pytest.mark.parametrize(("sdev", "is_exact"), [([2.5, 1.5], True), ([1.6, 0.5], False), ([0.25, 0.15], False)])
def test_only_whole_numbers_and_halves_are_exact(sdev, is_exact, tmp_path):
    np.savez(tmp_path / "a.npz", sdev=sdev)
    assert (not as_result(tmp_path / "a.npz").rounding) == is_exact


@pytest.mark.parametrize(("cells", "precision"), [(2, "float64"), (4, "float32")])
def test_too_few_cells_may_look_like_float32_by_chance(cells, precision, saved):
    """Of the nine-digit numbers near 12, one in ten is a float32 number."""
    text = "x\n" + "".join(f"{value}\n" for value in ["13.5000105", "12.5000105", "11.5000105", "10.5000105"][:cells])
    assert as_result(saved(text, "sdev.csv")).precision == precision


@pytest.mark.parametrize(("first", "share"), [(1.01, 1.01), (1.02, 0.0102)])
def test_a_share_above_one_is_a_percentage(first, share):
    assert as_result({"proportions": [first]}).proportions.iloc[0] == pytest.approx(share)


@pytest.mark.parametrize(("rows", "bound"), [(2, 5e-5), (3, 5e-3)])
def test_how_many_cells_show_that_a_column_has_its_own_decimals(rows, bound, saved):
    text = "PC1,PC2\n" + "".join(["1.25,1.1234\n", "2.75,2.4321\n", "3.25,3.1235\n"][:rows])
    np.testing.assert_allclose(as_result(saved(text, "scores.csv")).rounding["scores"][:, 0], bound)


@pytest.fixture(scope="module")
def small_fit():
    return pp.prcomp(np.random.default_rng(1).normal(size=(30, 4)) * [0.4, 0.3, 0.2, 0.1])


@pytest.mark.parametrize(("dtype", "error"), [("float32", 2e-5), ("float16", 3e-3)])
@pytest.mark.parametrize("form", ["%.6f", "%.18e", "%s", "npz", "array", "result", "paste"])
def test_scores_in_fewer_bits_agree_and_a_wrong_one_does_not(dtype, error, form, small_fit, tmp_path):
    def verdict(scores):
        scores = scores.astype(dtype)
        np.savez(tmp_path / "a.npz", scores=scores)
        np.savetxt(tmp_path / "scores.txt", scores, fmt=form if "%" in form else "%s")
        forms = {"npz": tmp_path / "a.npz", "array": scores, "result": pp.PCAResult(scores=scores)}
        forms["paste"] = f"{scores[:5]!r}\n"
        return pp.compare(small_fit, forms.get(form, tmp_path / "scores.txt")).verdict

    scores = np.array(small_fit.x)
    assert verdict(scores) == "same"
    scores[0, 0] += error
    assert verdict(scores) == "different"


def test_one_wrong_last_digit_does_not_pass_for_float32(small_fit, tmp_path):
    scores = np.array(small_fit.x).round(6)
    scores[0, 0] += 2e-6
    np.savetxt(tmp_path / "scores.txt", scores, fmt="%.6f")
    assert pp.compare(small_fit, tmp_path / "scores.txt").verdict == "inconclusive"


def test_float32_is_not_assumed_of_digits_that_rule_it_out(small_fit, tmp_path):
    np.savetxt(tmp_path / "scores.txt", small_fit.x + 1e-7, fmt="%.10f")
    assert pp.compare(small_fit, tmp_path / "scores.txt").verdict == "different"
