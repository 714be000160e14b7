"""A case on each side of the readers' limits. Those of rounding are in results/test_digits.py."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pcaparity as pp
from pcaparity.io.formats.rfiles import read_r
from pcaparity.io.results.r_objects import decompositions
from pcaparity.io.results.reading import as_result
from pcaparity.io.tables.summary_labels import RowLabels
from pcaparity.io.tables.summary_rows import find_summaries
from pcaparity.numerics.moments import ColumnMoments
from pcaparity.result import Excerpt


def readings(value):
    result = as_result(value)
    return [result, *(other for other, _ in result.other_readings)]


def outcome(path):
    """The number of rows that were read, or "refused"."""
    try:
        return len(pp.read_table(path))
    except pp.InputError:
        return "refused"


@pytest.mark.parametrize(("rows", "may_be_scores"), [(3, True), (4, False)])
def test_a_falling_list_may_be_scores_only_if_it_is_short(rows, may_be_scores):
    assert any(each.scores is not None for each in readings(str([9.25, 4.75, 2.25, 1.75][:rows]))) == may_be_scores


@pytest.mark.parametrize(("last", "is_spectrum"), [(-3e-4, True), (-4e-4, False)])
def test_negative_round_off_in_a_spectrum(last, is_spectrum):
    assert (as_result([1.0, 0.75, 0.5, last]).sdev is not None) == is_spectrum


@pytest.mark.parametrize(("excess", "may_be_shares"), [(0.5e-6, True), (2e-6, False)])
def test_percentages_add_up_to_at_most_100(excess, may_be_shares):
    assert any(each.proportions is not None for each in readings([50 + excess, 30, 15, 5])) == may_be_shares


@pytest.mark.parametrize(("decimals", "is_whole"), [(4, True), (3, False)])
def test_the_digits_that_prove_a_print_whole(decimals, is_whole):
    paste = "PC1\n" + "".join(
        f"{label} {cell:.{decimals}f}\n" for label, cell in zip("abc", [1.2341, -2.1113, 0.8772], strict=True)
    )
    assert (not as_result(f"> f$x\n  {paste}").excerpts) == is_whole


@pytest.mark.parametrize(("columns", "is_summary"), [(6, True), (7, False)])
def test_a_wide_table_is_no_summary(columns, is_summary):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(9, columns))).add_prefix("v")
    table = table.drop(columns="v0").assign(sd=np.linspace(3, 1, 9))
    assert (as_result(table).sdev is not None) == is_summary


@pytest.mark.parametrize(("stated", "may_be_head"), [(1000, True), (1001, False)])
def test_a_long_print_is_no_head(stated, may_be_head):
    paste = f"> f$x\n# A tibble: {stated} × 2\n   PC1   PC2\n1 1.52 -0.31\n2 2.25  0.77\n"
    assert any(each.excerpts.get("scores") == Excerpt() for each in readings(paste)) == may_be_head


@pytest.mark.parametrize(("rows", "is_print"), [(2300, True), (2400, False)])
def test_a_long_file_in_fixed_widths_is_whole(rows, is_print, tmp_path):
    np.savetxt(tmp_path / "scores.txt", np.random.default_rng(0).normal(size=(rows, 2)), "%10.5f", delimiter=" ")
    text = (tmp_path / "scores.txt").read_text().replace("\n ", "\n")
    (tmp_path / "scores.txt").write_text(text)
    assert bool(as_result(tmp_path / "scores.txt").excerpts) == is_print


@pytest.mark.parametrize(("words", "is_row"), [(6, True), (7, False)])
def test_a_line_of_many_words_is_prose(words, is_row):
    result = as_result(f"> f$x\n{'word ' * words}1.52 -0.31\nother 2.25 0.77\n")
    assert (result.scores.size == 4) == is_row


@pytest.mark.parametrize(("columns", "rows"), [(6, 41), (7, "refused"), (9, "refused"), (10, 40)])
def test_a_rising_first_row_is_data_then_doubtful_then_a_header(columns, rows, saved):
    """Its chance is 2/columns!, which passes 1e-3 at seven columns and 1e-6 at ten."""
    below = pd.DataFrame(np.random.default_rng(0).integers(1, 100, (40, columns)))
    first = ",".join(map(str, [21, 24, 32, 37, 41, 53, 58, 66, 67, 79][:columns]))
    assert outcome(saved(f"{first}\n{below.to_csv(index=False, header=False)}")) == rows


@pytest.mark.parametrize(("columns", "rows"), [(4, "refused"), (5, 40)])
def test_a_first_row_that_counts_from_zero(columns, rows, saved):
    assert (
        outcome(saved(pd.DataFrame(np.random.default_rng(0).integers(0, 9, (40, columns))).to_csv(index=False))) == rows
    )


def measurements(rows, columns):
    return pd.DataFrame(np.random.default_rng(1).normal(10, 2, (rows, columns))).add_prefix("v")


@pytest.mark.parametrize(("added_up", "rows"), [(6, "refused"), (5, 13)])
def test_how_many_cells_of_a_total_must_match(added_up, rows, saved):
    table = measurements(12, 10).round(2)
    table.loc[12] = np.where(np.arange(10) < added_up, table.sum(), 9.87)
    assert outcome(saved(table.round(2).to_csv(index=False))) == rows


@pytest.mark.parametrize(("others", "rows"), [(3, "refused"), (2, 3)])
def test_how_many_rows_a_summary_needs(others, rows, saved):
    table = measurements(others, 4)
    assert outcome(saved(pd.concat([table, table.agg(["mean"])]).to_csv(index=False))) == rows


@pytest.mark.parametrize(("decimals", "rows"), [(4, "refused"), (2, 13)])
def test_how_unlikely_an_unnamed_mean_must_be(decimals, rows, saved):
    table = measurements(12, 1).round(decimals)
    assert outcome(saved(pd.concat([table, table.agg(["mean"])]).round(decimals).to_csv(index=False))) == rows


@pytest.mark.parametrize(("spread", "rows"), [(5, "refused"), (2, 31)])
def test_an_unnamed_mean_in_whole_numbers_needs_a_wide_spread(spread, rows, saved):
    table = (measurements(30, 16) * spread / 2).round()
    assert outcome(saved(pd.concat([table, table.agg(["mean"])]).round().to_csv(index=False))) == rows


@pytest.mark.parametrize(("spread", "is_mean"), [(12, True), (8, False)])
def test_how_unlikely_a_mean_must_be_beside_a_total(spread, is_mean):
    """The chances that an ordinary row matches are 0.008 and 0.012."""
    table = (measurements(12, 1) * spread / 2).round(1)
    values = pd.concat([table, table.agg(["mean", "sum"])]).round(1).to_numpy()
    found = find_summaries(values, ColumnMoments.of(values[:0]), RowLabels([]))
    assert (found[13], found.get(12)) == ("sum", "mean" if is_mean else None)


@pytest.mark.parametrize(("gap", "is_covariance"), [(0.9e-4, True), (1.1e-4, False)])
def test_equal_singular_vectors_show_a_covariance_matrix(gap, is_covariance):
    u, d, _ = np.linalg.svd(measurements(12, 3).cov())
    result = decompositions.svd({"d": pd.Series(d), "u": pd.DataFrame(u), "v": pd.DataFrame(u + gap)})
    assert (result.scores is None) == is_covariance


@pytest.mark.parametrize(("mean", "has_sdev"), [(0.9e-12, True), (1.1e-12, False)])
def test_pca_methods_states_sdev_only_of_centred_scores(mean, has_sdev):
    fit = read_r(Path(__file__).parent / "objects/saved/pcares-uncentred.rds")
    scores = fit["scores"]
    scores -= scores.mean()
    scores += mean * scores.abs().max()
    assert (decompositions.pca_methods(fit).sdev is not None) == has_sdev
