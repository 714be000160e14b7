"""The tokeniser against what NumPy, pandas, Polars and R really print, on seeded tables."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

import pcaparity as pp
from pcaparity.io.results.reading import as_result
from pcaparity.result import Excerpt

SEEDS = range(12)
NAMES = ["New York", "Merc 230", "α-pinene", "s_1", "ID 7 b", "x.y"]
# Each takes a command and what it printed.
CONSOLES = {
    "bare": lambda _, text: text + "\n",
    "stripped": lambda _, text: text.strip() + "\n",
    "python": lambda command, text: f">>> {command}\n{text}\n>>> ",
    "ipython": lambda command, text: f"In [3]: {command}\nOut[3]: \n{text}\n\nIn [4]: ",
    "r": lambda command, text: f"> {command}\n{text}\n> ".replace("\n", "\r\n"),
    "knitr": lambda command, text: f"```r\n{command}\n```\n\n" + "".join(f"## {line}\n" for line in text.splitlines()),
    "reprex": lambda command, text: f"{command}\n" + "".join(f"#> {line}\n" for line in text.splitlines()),
}


def drawn_scores(seed):
    rng = np.random.default_rng(seed)
    n, k = int(rng.choice([12, 70, 400])), int(rng.choice([2, 5, 23]))
    values = rng.normal(size=(n, k)) * 10.0 ** rng.uniform(-1, 1, k) * 10.0 ** rng.choice([-6, 0, 0, 2, 7])
    labels = [f"{NAMES[i % len(NAMES)]}{'_' * (i > 5)}{i if i > 5 else ''}" for i in range(n)] if seed % 2 else None
    return pd.DataFrame(values, labels, [f"PC{j + 1}" for j in range(k)])


def misfits(reading, quantity, whole):
    """Each cell's error in units of its rounding, with the cells placed as the reading says. None if they cannot be."""
    shown, excerpt = getattr(reading, quantity), reading.excerpts.get(quantity, Excerpt())
    if shown is None or excerpt.length not in (None, len(whole)) or len(shown) > len(whole):
        return None
    places = list(reading.places or range(shown.shape[1]))
    lines = np.r_[: len(shown) - excerpt.tail, len(whole) - excerpt.tail : len(whole)]
    if isinstance(shown.index[0], str):
        lines = whole.index.get_indexer(shown.index)
    elif shown.index[0] > 1:  # R's tail() numbers its rows from 1
        lines = shown.index - 1
    if max(places) >= whole.shape[1]:
        return None
    wanted = whole.to_numpy()[np.ix_(lines, places)]
    return np.abs(shown.to_numpy() - wanted) / (reading.rounding.get(quantity, 0) + 1e-15 * np.abs(wanted))


def assert_read_truly(text, whole, *, least_cells):
    """Some reading has the true scores within their rounding, and that is no wider than the digits make it."""
    result = as_result(text)
    for reading in (result, *(other for other, _ in result.other_readings)):
        errors = misfits(reading, "scores", whole)
        if errors is not None and (errors <= 1 + 1e-6).all():
            assert errors.size >= least_cells, text
            assert errors.size < 10 or errors.max() > 0.4 or (errors < 1e-3).all(), text
            return
    pytest.fail(f"No reading is true:\n{text}")


PYTHON = {
    "repr": lambda t: repr(t.to_numpy()),
    "print": lambda t: str(t.to_numpy()),
    "first rows": lambda t: repr(t.to_numpy()[:5]),
    "last rows": lambda t: str(t.to_numpy()[-5:]),
    "narrow": lambda t: np.array2string(t.to_numpy(), max_line_width=40, precision=4, threshold=20),
    "list": lambda t: str(t.to_numpy()[:4].tolist()),
    "column": lambda t: repr(t.to_numpy()[:, 0]),
    "frame": lambda t: t.to_string(max_rows=10, max_cols=6, show_dimensions=True),
    "wrapped": lambda t: t.head().to_string(line_width=60),
    "no headings": lambda t: t.set_axis(range(t.shape[1]), axis=1).to_string(max_rows=8, max_cols=4),
    "with text": lambda t: t.iloc[:5, :2].assign(kind="Iris setosa", batch=2).rename_axis("sample id").to_string(),
    "turned": lambda t: t.iloc[:4, :3].T.to_string(),
    "series": lambda t: repr(t["PC2"]),
    "polars": lambda t: str(pl.DataFrame(t.to_numpy(), list(t.columns), orient="row")),
}


@pytest.mark.parametrize("form", PYTHON)
def test_what_python_prints(form):
    for seed in SEEDS:
        scores = drawn_scores(seed)
        if np.abs(scores).max(axis=None) < 1e-3 and form not in ("repr", "print", "list"):
            scores *= 1e6  # pandas and Polars may print nothing but zeros
        console = list(CONSOLES.values())[seed % len(CONSOLES)]
        assert_read_truly(console("t", PYTHON[form](scores)), scores, least_cells=6)


@pytest.mark.parametrize(
    "command",
    [
        "head(t)",
        "tail(t, 4)",
        "unname(t[1:5, ])",
        "print(t, max = 100)",
        "print(as.data.frame(t), max = 100)",
        "print(head(t), digits = 3)",
        "signif(head(t), 3)",
        "t[, 1]",
        "print(t[, 2], max = 10)",
        "t[1:7, 2, drop = FALSE]",
        "tibble::as_tibble(t)",
        "dput(unname(t[1:6, 1:2]))",
    ],
)
def test_what_r_prints(command, r_packages):
    for seed in SEEDS[:7]:
        scores = drawn_scores(seed)
        names = "" if seed % 2 else "rownames(t) <- NULL;"
        text = r_packages.printed(f"t <- as.matrix(x); {names} {command}", x=scores)
        assert_read_truly(list(CONSOLES.values())[seed](command, text), scores, least_cells=6)


@pytest.mark.parametrize(
    ("text", "bounds"),
    [
        ("[0.5        0.25       0.12345678]", 5e-9),  # dropped zeros
        ("[7.01111e+03 2.01990e+02 4.21100e+01 6.16000e+00]", 5e-3),  # rounded first, then padded
        ("[1] 1.570 0.995 0.597", [5e-3, 5e-4, 5e-4]),  # signif()
        ("[7011.,  202.,   42.]", 0.5),
        ("PC1: 73% variance, PC2: 23% variance", 5e-3),
        ("PC1 (36.2%)\nPC2 (19.21%)", 5e-5),
    ],
)
def test_rounding(text, bounds):
    readings = [as_result(text), *(other for other, _ in as_result(text).other_readings)]
    reading = next(each for each in readings if "deviations" in each.assumed or not each.assumed)
    assert_allclose(next(iter(reading.rounding.values())), bounds)


@pytest.mark.parametrize("show", [repr, str])
@pytest.mark.parametrize("size", [1, 1e5])
def test_float32_is_known_with_or_without_its_name(show, size):
    values = np.random.default_rng(1).normal(size=(5, 3)) * [size, 1, 1]
    assert as_result(show(values.astype("float32"))).precision == "float32"
    assert as_result(show(values)).precision == "float64"


def test_columns_after_a_gap_are_placed_or_named():
    values = np.random.default_rng(0).normal(size=(60, 20))
    with_shape, without = as_result(repr(values)), as_result(str(values))
    if "shape=" in repr(values):  # NumPy 2.2 and later
        assert (with_shape.places, with_shape.excerpts) == ((0, 1, 2, 17, 18, 19), {"scores": Excerpt(3, 60)})
    assert (without.scores.shape, without.unchecked, without.n_obs) == ((6, 3), ("scores of other components",), None)


@pytest.mark.parametrize(
    "text",
    [
        "PC2 (12.0%)\nPC3 (7.5%)",
        "Dim2 (12%) Dim3 (7.5%)",
        "Axis.2   [12%]\nAxis.3   [7.5%]",
        '[1] "PC2: 12% variance" "PC3: 7.5% variance"',
    ],
)
def test_axis_titles(text, saved):
    for result in (as_result(text), as_result(saved(text, "a.txt"))):
        assert (result.places, result.proportions.to_dict(), result.assumed) == (
            (1, 2),
            {"PC2": 0.12, "PC3": 0.075},
            "",
        )


def test_a_bare_list_has_every_reading_and_a_member_has_one():
    bare = as_result("[0.62 0.25 0.09 0.04]")
    meanings = [note.removeprefix("its table holds ") for note in (bare.assumed, *dict(bare.other_readings).values())]
    assert meanings == ["shares of the variance", "variances", "standard deviations", "singular values"]
    assert_allclose(as_result("[0.62 0.87 0.96 1.  ]").proportions, [0.62, 0.25, 0.09, 0.04])
    member = as_result("> f$sdev\n[1] 2.62 1.25 0.09\n")
    assert (member.assumed, member.other_readings, member.sdev.iloc[0]) == ("", (), 2.62)


def test_several_prints_in_one_paste(data):
    fit = pp.prcomp(data, scale=True)
    prints = [data.abs().head(), "Mean:", data.mean().to_numpy(), fit.variances.to_numpy(), fit.proportions.to_numpy()]
    prints += ["Total explained: 0.958", fit.rotation, fit.x.head(), "> tail(x)", fit.x.tail(2)]
    result = as_result("\n".join(map(str, prints)))
    assert (result.scores.shape, result.excerpts, len(result.unchecked)) == ((7, 4), {"scores": Excerpt(2)}, 3)
    assert len(pp.compare(fit, result).verified) == 4


def test_a_whole_table_is_known_only_by_enough_digits(data):
    scores = pp.prcomp(data, scale=True).x
    assert (as_result(scores.to_string()).n_obs, as_result(scores.round(2).to_string()).n_obs) == (30, None)


@pytest.mark.parametrize(
    ("command", "shapes"),
    [
        ("FactoMineR::PCA(x, graph = FALSE)$var", {"loadings": (11, 5)}),
        ("summary(FactoMineR::PCA(x, graph = FALSE))", {"sdev": (11,), "loadings": (10, 3), "scores": (10, 3)}),
        ("psych::principal(x, 3, rotate = 'none')", {"sdev": (3,), "loadings": (11, 3)}),
        ("print(psych::principal(x, 3, rotate = 'none'), cut = 0.4, sort = TRUE)", {"loadings": (11, 3)}),
    ],
)
def test_packages_prints(command, shapes, r_packages):
    fit = pp.princomp(r_packages.run("mtcars"), cor=True).result
    result = as_result(r_packages.printed(f"x <- mtcars; {command}"))
    assert {name: getattr(result, name).shape for name in shapes} == shapes
    assert pp.compare(fit.replace(loadings=fit.loadings * fit.sdev), result).verdict == "same"


def test_a_paste_that_was_cut_short_keeps_what_it_has(r):
    lines = r.printed("prcomp(mtcars)").rstrip().splitlines()
    result = as_result("\n".join(lines[:-2]))
    assert (len(result.loadings), len(result.unchecked)) == (11, 1)
    assert as_result("\n".join(lines[:10])).excerpts == {"loadings": Excerpt(0, 11)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("PC_ 1\nPositive:  CST3, TYROBP\nNegative:  MALAT1, LTB\n", "holds no numbers of a PCA"),
        ("[[0.1 0.2]\n [0.3]\n [0.5 0.6]]", "rows of this array differ in length"),
        pytest.param("[1] 1.5\n" * 101, "more than 100 tables", id="a whole log"),
        ("PC1 (36%)\nPC1 (99%)", "two shares for PC1"),
        ("Loadings:\nComp.1 Comp.2 Comp.3\na 0.5 0.4\nb 0.7\n", "a number under each heading"),
    ],
)
def test_faults(text, message):
    with pytest.raises(pp.InputError, match=message):
        as_result(text)


@pytest.mark.parametrize(("rows", "is_excerpt"), [(1_600, True), (1_700, False)])
def test_a_long_file_in_fixed_widths_is_a_saved_table(rows, is_excerpt, tmp_path):
    np.savetxt(tmp_path / "scores.txt", np.random.default_rng(0).normal(size=(rows, 3)) + 1, fmt="%9.4f")
    assert bool(as_result(tmp_path / "scores.txt").excerpts) == is_excerpt


# As Octave prints them after fixed_point_format(true). MATLAB's differ in the colon and in "through".
OCTAVE = """>> latent'
ans =

  1.0e+03 *

 Columns 1 through 8:

   5.2592   4.0965   0.7001   0.0327   0.0138   0.0036   0.0014   0.0003

 Columns 9 and 10:

   0.0001   0.0000

score =

  1.0e+01 *

 Columns 1 through 8:

  -1.7566  -8.9662  -4.4974  -0.5000  -0.4009   0.1900   0.0773  -0.0296
  -4.4358  -7.7681   2.2915   0.4526  -0.3673  -0.2158   0.0127   0.0367

 Columns 9 and 10:

  -0.0186  -0.0008
   0.0257   0.0113
"""


@pytest.mark.parametrize("text", [OCTAVE, OCTAVE.replace(":", "").replace(" and ", " through ").replace("\n\n", "\n")])
def test_matlab_and_octave(text, saved):
    for result in (as_result(text), as_result(saved(text, "a.txt"))):
        assert_allclose(result.variances, [5259.2, 4096.5, 700.1, 32.7, 13.8, 3.6, 1.4, 0.3, 0.1, 0])
        assert_allclose(result.scores.iloc[1, [0, 7, 9]], [-44.358, 0.367, 0.113])
        assert_allclose(result.rounding["scores"], 5e-4)


@pytest.mark.parametrize("factor", ["1.0e-04 *", "1.0000e-04   *", "10⁻⁴ ×", "10^-4 ×"])
def test_a_common_factor_is_of_its_own_table_alone(factor):
    result = as_result(f"latent =\n{factor}\n  5.2592\n  0.7001\n\nexplained =\n  88.2520\n  11.7480\n")
    assert_allclose([result.variances, result.proportions], [[5.2592e-4, 0.7001e-4], [0.88252, 0.11748]])


def test_later_columns_alone_are_refused():
    with pytest.raises(pp.InputError, match="columns from 9 on"):
        as_result(OCTAVE[OCTAVE.index(" Columns 9") :])


@pytest.mark.parametrize("title", ["Mean:", "Column means:", "mu =", "center:"])
def test_a_titled_centre_is_no_result(title):
    result = as_result(f">>> show(pca.explained_variance_ratio_)\n{title} [170.76 65.54 7.78]\nRatio: [0.62 0.24]\n")
    assert (result.widths, len(result.unchecked)) == ({"proportions": 2}, 1)


def test_a_named_vector_that_lost_its_alignment():
    text = "> f$x[, 1]\nMazda RX4 Datsun 710 Valiant\n-0.6468 -2.7356 -0.0552\nMerc 230 Merc 280\n-2.2513 -0.5180\n"
    assert_allclose(as_result(text).scores["PC1"], [-0.6468, -2.7356, -0.0552, -2.2513, -0.5180])


BY_COLUMN = {
    "glimpse": "tibble::glimpse(data.frame(g = 'a', x))",
    "str": "str(data.frame(g = 'a', x))",
    "dput": "dput(head(as.data.frame(x), 3))",
    "dput of a matrix": "dput(as.matrix(x)[1:3, ])",
    "write.csv": "write.csv(head(x))",
}


@pytest.mark.parametrize("kind", BY_COLUMN)
def test_other_ways_in_which_r_shows_a_data_frame(kind, data, r_packages):
    fit = pp.prcomp(data, scale=True)
    assert as_result(paste := r_packages.printed(BY_COLUMN[kind], x=fit.x)).widths == {"scores": 4}
    assert pp.compare(fit, paste).ok
    assert pp.compare(fit.result.replace(scores=fit.x * [1, 1, 1, 1.1]), paste).verdict == "different"


def test_a_wrapped_table_that_repeats_its_headings_below():
    text = "    PC1   PC2\n1: 1.52 -0.31\n2: 2.25  0.77\n    PC1   PC2\n    PC3\n1: 0.12\n2: 0.05\n    PC3\n"
    assert_allclose(as_result(text).scores, [[1.52, -0.31, 0.12], [2.25, 0.77, 0.05]])


@pytest.mark.parametrize("label", ["", "PC{}: "])
def test_whole_numbers_in_a_list_are_part_of_it(label):
    text = "\n".join(label.format(i) + cell for i, cell in enumerate(["2517", "497.5", "115", "24.15"], 1))
    assert_allclose(as_result(f"Eigenvalues:\n{text}").variances, [2517, 497.5, 115, 24.15])


def test_short_headings_of_a_spectrum():
    result = as_result("  PC   var  prop\n1  1 32.28 0.657\n2  2 16.85 0.343\n")
    assert_allclose([result.variances, result.proportions], [[32.28, 16.85], [0.657, 0.343]])


def test_statistics_of_the_scores_are_no_scores(data):
    with pytest.raises(pp.InputError, match="holds no numbers of a PCA"):
        as_result(str(pp.prcomp(data).x.describe()))


def test_some_columns_of_square_components_lie_either_way(data):
    fit = pp.prcomp(data, scale=True)
    assert pp.compare(fit, fit.rotation.T.reset_index(drop=True).to_string(max_cols=2)).ok


def test_numbers_that_were_rounded_twice():
    paste = "   PC1     PC2\n  1.24 0.0310\n -2.51 0.0125\n"  # 1.23496 became 1.2350, and then 1.24
    for cell, is_within in ((1.23496, True), (1.2349, False)):
        result = as_result(f"> round(f$x, 4)\n{paste}")
        assert (abs(result.scores.iloc[0, 0] - cell) <= result.rounding["scores"][0, 0]) == is_within


def test_float32_that_was_printed_with_fixed_decimals():
    scores = pd.DataFrame(np.random.default_rng(1).normal(size=(5, 2)) * [300, 0.1], columns=["PC1", "PC2"])
    assert as_result(scores.astype("float32").to_string()).precision == "float32"
    assert as_result(scores.to_string()).precision == "float64"


@pytest.mark.parametrize(
    "text",
    [
        '"";"PC1";"PC2"\n"a";1,52;-0,31\n"b";2,25;0,77\n',
        "\\hline\n & PC1 & PC2\\\\\n\\hline\na & 1.52 & -0.31\\\\\n\\hline\nb & 2.25 & 0.77\\\\\n",
        "  weight .fitt…¹ .fitt…²\n1   60.5    1.52   -0.31\n2   71.5    2.25    0.77\n"
        "# … with 1 more variable: .fittedPC3 <dbl>, and abbreviated variable names\n"
        "#   ¹\u200b.fittedPC1, ²\u200b.fittedPC2\n",
    ],
    ids=["write.csv2", "LaTeX", "abbreviated tibble"],
)
def test_further_notations(text):
    assert_allclose(as_result(text).scores, [[1.52, -0.31], [2.25, 0.77]])


def test_a_tibble_that_hides_all_its_components():
    with pytest.raises(pp.InputError, match="holds no numbers of a PCA"):
        as_result("  weight  gain\n1   60.5 -1.52\n2   71.5  2.25\n# ℹ 2 more variables: PC1 <dbl>, PC2 <dbl>\n")


@pytest.mark.parametrize(
    "text",
    [
        "D =\n\nDiagonal Matrix\n\n  2480.0       0       0\n       0  989.80       0\n       0       0  35.660\n",
        "latent =\n\n   2480   989.8   35.66\n",
    ],
)
def test_spectra_as_octave_prints_them(text):
    assert_allclose(as_result(text).variances, [2480, 989.8, 35.66])


def test_one_row_of_scores_may_look_like_a_spectrum():
    scores = pd.DataFrame([[2.4986, 1.5274, 0.5925, 0.3386]], ["Ohio"], ["PC1", "PC2", "PC3", "PC4"])
    result = as_result(repr(scores.loc["Ohio"]))
    assert any(each.scores is not None for each in (result, *(other for other, _ in result.other_readings)))
