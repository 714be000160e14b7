"""Files and printouts made by real R."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pcaparity as pp
from pcaparity.io.results.reading import as_result


@pytest.fixture
def loaded(tmp_path):
    def load(r, code):
        r.run(f"saveRDS({code}, f); NULL", f=tmp_path / "fit.rds")
        return as_result(tmp_path / "fit.rds")

    return load


@pytest.mark.parametrize(
    ("code", "options"),
    [
        ("prcomp(USArrests)", {}),
        ("prcomp(~ ., USArrests, scale. = TRUE, rank. = 2)", {"scale": True, "rank": 2}),
        ("summary(prcomp(USArrests, center = FALSE))", {"center": False}),
        ("prcomp(~ ., rbind(USArrests, gap = NA), na.action = na.exclude)", {}),
    ],
)
def test_prcomp(code, options, r, loaded):
    result, wanted = loaded(r, code), pp.prcomp(r.run("USArrests"), **options).result
    pp.testing.assert_pca_equal(result, wanted, min_components=2)
    assert (result.tool, result.route, result.n_obs, dict(result.rounding)) == ("prcomp", "svd", 50, {})
    assert list(result.scores.index) == list(wanted.scores.index)
    for ours, theirs in ((wanted.center, result.center), (wanted.scale, result.scale)):
        assert theirs is None if ours is None else np.allclose(ours, theirs)


def test_princomp_and_eigen(r, loaded):
    data = r.run("USArrests")
    result = loaded(r, "princomp(USArrests, cor = TRUE)")
    pp.testing.assert_pca_equal(result, pp.princomp(data, cor=True), min_components=4)
    assert (result.tool, result.route) == ("princomp", "eigen")
    bare = loaded(r, "princomp(covmat = cov(USArrests))")
    assert (bare.center, bare.scale, bare.n_obs, bare.scores) == (None,) * 4
    for code in (
        "eigen(cov(USArrests))",
        "unclass(eigen(cov(USArrests)))",
        "with(prcomp(USArrests), list(sdev = sdev, scores = x))",
    ):
        pp.testing.assert_pca_equal(loaded(r, code), pp.prcomp(data), min_components=4)


def test_workspaces(r, tmp_path):
    path = tmp_path / "work.RData"
    r.run("fit <- prcomp(iris[1:4]); d <- iris; m <- lm(mpg ~ wt, mtcars); save(d, m, fit, file = f)", f=path)
    assert as_result(path).scores.shape == (150, 4)
    r.run("a <- prcomp(USArrests); b <- princomp(USArrests); save(a, b, file = f)", f=path)
    with pytest.raises(pp.InputError, match="several PCAs: 'a' and 'b'"):
        as_result(path)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("lm(mpg ~ wt, mtcars)", "which we do not know"),
        ("structure(list(sdev = 1), class = 'prcomp')", r"lacks \$rotation"),
        ("iris", "looks like data"),
        ("sum", "holds no PCA"),
    ],
)
def test_other_objects(code, message, r, loaded):
    with pytest.raises(pp.InputError, match=f"fit.rds.*{message}|{message}.*fit.rds"):
        loaded(r, code)


@pytest.mark.parametrize(
    ("code", "tool", "variances", "scores"),
    [
        ("FactoMineR::PCA(USArrests, graph = FALSE)", "FactoMineR::PCA", "f$eig[, 1]", "f$ind$coord"),
        ("FactoMineR::PCA(mtcars, FALSE, ncp = 1, graph = FALSE)", "FactoMineR::PCA", "f$eig[, 1]", "f$ind$coord"),
        ("ade4::dudi.pca(USArrests, scannf = FALSE)", "ade4::dudi.pca", "f$eig", "f$li"),
        ("psych::principal(USArrests, 2)", "psych::principal", "f$values", "f$scores"),
        ("vegan::rda(USArrests)", "vegan::rda", "f$CA$eig", "f$CA$u"),
    ],
)
def test_packages(code, tool, variances, scores, r_packages, loaded):
    result = loaded(r_packages, code)
    wanted = r_packages.run(f"f <- {code}; list(v = {variances}, s = as.matrix({scores}))")
    assert result.tool == tool
    assert_allclose(result.variances, wanted["v"], rtol=1e-8)
    assert_allclose(np.abs(result.scores), np.abs(wanted["s"]), rtol=1e-8)
    if result.center is not None:
        data = r_packages.run("mtcars" if "mtcars" in code else "USArrests")
        scaled = (data - result.center) / (1 if result.scale is None else result.scale)
        assert_allclose(scaled @ (result.loadings / np.linalg.norm(result.loadings, axis=0)), result.scores, atol=1e-6)


@pytest.mark.parametrize("data", ["mtcars", "t(mtcars)", "longley * 1e-7", "unname(as.matrix(USArrests)) * 1e6"])
@pytest.mark.parametrize("shown", ["f", "summary(f)", "print(f, digits = 3)", "print(f); summary(f)"])
def test_printed_prcomp(data, shown, r, loaded):
    exact = loaded(r, f"prcomp({data})")
    exact = exact.replace(proportions=exact.variances / exact.variances.sum())
    result = as_result(r.printed(f"f <- prcomp({data}); {shown}"))
    assert (result.tool, result.route) == ("prcomp", "svd")
    for name, bound in result.rounding.items():
        error = np.abs(getattr(result, name).to_numpy() - getattr(exact, name).to_numpy())
        assert (error <= bound * (1 + 1e-6)).all()
        assert (error > bound / 10).any()
    if result.loadings is not None:
        assert list(result.loadings.index) == list(exact.loadings.index)


@pytest.mark.parametrize(
    ("shown", "tool", "quantities"),
    [
        ("f", "princomp", {"sdev"}),
        ("summary(f, loadings = TRUE)", "princomp", {"sdev", "proportions", "loadings"}),
        ("f$loadings", "princomp", {"loadings"}),
        ("f$scores", None, {"scores"}),
        ("eigen(cor(mtcars))", "eigen", {"sdev", "loadings"}),
    ],
)
def test_other_printouts(shown, tool, quantities, r, saved):
    text = r.printed(f"f <- princomp(mtcars, cor = TRUE); {shown}")
    result, exact = as_result(saved(text, "a.txt")), pp.princomp(r.run("mtcars"), cor=True).result
    assert (result.tool, set(result.rounding)) == (tool, quantities)
    for name, bound in result.rounding.items():
        assert (
            np.abs(np.abs(getattr(result, name).to_numpy()) - np.abs(getattr(exact, name).to_numpy())) <= bound
        ).all()


@pytest.mark.parametrize("width", [80, 40])
def test_factominers_printed_eigenvalues(width, r_packages):
    text = r_packages.printed(f"print(FactoMineR::PCA(USJudgeRatings, graph = FALSE)$eig, width = {width})")
    assert set(as_result(text).rounding) == {"sdev", "proportions"}
    pp.testing.assert_pca_equal(text, pp.prcomp(r_packages.run("USJudgeRatings"), scale=True), min_components=12)


def test_a_printout_as_people_paste_it(r, saved):
    text = r.printed("prcomp(mtcars, scale. = TRUE)")
    clean = as_result(text)
    for pasted in (
        f"> pca <- prcomp(mtcars, scale. = TRUE)\n> pca\n{text}\n> ".replace("\n", "\r\n"),
        "```r\n" + "".join(f"## {line}\n" for line in text.splitlines()) + "```\n",
        "".join(f"#> {line}\n" for line in text.splitlines()).replace("  ", " \xa0"),
        "".join(" ".join(line.split()) + "\n" for line in text.splitlines()) + "\nWhy does Python differ?",
    ):
        assert_array_equal(as_result(saved(pasted, "a.txt", "utf-16")).loadings, clean.loadings)


def test_members_printed_one_by_one(r):
    shown = ["f$sdev", "round(f$rotation[, 1:2], 2)", "f$center"]
    text = "".join(f"> {code}\n{r.printed(f'f <- prcomp(USArrests); {code}')}\n" for code in shown)
    result = as_result(text)
    assert_allclose(result.rounding["loadings"], np.full((4, 2), 0.005))
    pp.testing.assert_pca_equal(result, pp.prcomp(r.run("USArrests")), min_components=2)
    assert as_result("> f$sdev^2\n[1] 7011.1 201.9\n").assumed == "its table holds variances"


def test_short_numbers_are_not_taken_for_rough_ones(r):
    text = r.printed("summary(prcomp(cbind(c(-2, 0, 2), c(1, -2, 1) / sqrt(3))))")
    assert pp.compare(text, {"sdev": [2, 1]}).ok
    assert not pp.compare(text, {"sdev": [2.02, 1]}).ok


def test_damaged_printouts(r):
    lines = r.printed("prcomp(mtcars)").rstrip().splitlines()
    other = r.printed("summary(prcomp(mtcars, scale. = TRUE))")
    for text, message in [
        ("\n".join([lines[0], *lines[2:]]), r"line 2 should hold numbers from position \[1\]"),
        ("\n".join([*lines, other]), "give different sdev"),
        ("\n".join([*lines[:8], lines[8][:30], *lines[9:]]), "line 9 should hold a number under each heading"),
    ]:
        with pytest.raises(pp.InputError, match=message):
            as_result(text)


def test_tables_from_r_have_fifteen_digits(r, loaded, tmp_path):
    exact = loaded(r, "prcomp(longley)")
    r.run(
        "f <- prcomp(longley); for (n in c('sdev', 'rotation', 'x')) write.csv2(f[[n]], paste0(d, '/', n, '.csv'))",
        d=tmp_path,
    )
    result = as_result(tmp_path)
    for name in ("sdev", "loadings", "scores"):
        values, bound = getattr(exact, name).to_numpy(), result.rounding[name]
        assert (np.abs(getattr(result, name).to_numpy() - values) <= bound + np.spacing(np.abs(values))).all()
        assert np.mean(bound <= 5e-15 * np.abs(values)) > 0.95  # all but small cells that lost a trailing zero
        assert (bound <= 5e-15 * np.abs(values).max(axis=0)).all()


def test_the_points_of_cmdscale_are_scores(r, loaded):
    code, wanted = "cmdscale(dist(USArrests), eig = TRUE, x.ret = TRUE)", pp.prcomp(r.run("USArrests")).x.iloc[:, :2]
    result = loaded(r, code)
    assert_allclose(result.scores.abs(), wanted.abs())
    assert (result.unidentified, result.unchecked) == ({}, ())
    printed = as_result(r.printed("cmdscale(dist(USArrests), eig = TRUE)"))
    assert_allclose(printed.scores.abs(), wanted.abs(), atol=1e-5)


@pytest.mark.parametrize(
    ("code", "unidentified"),
    [
        ("list(fit = f, d = USArrests, m = lm(mpg ~ wt, mtcars), both = cbind(USArrests, f$x))", []),
        ("list(fit = f, scores = f$x * 1:50)", ["scores"]),
        ("list(sdev = f$sdev, rows = list(coord = f$x * 1:50))", ["rows$coord"]),
        ("local({e <- eigen(cov(USArrests)); e$projected <- f$x * 1:50; e})", ["projected"]),
    ],
)
def test_tables_beside_a_fit_or_within_a_list(code, unidentified, r, loaded):
    assert list(loaded(r, f"local({{f <- prcomp(USArrests); {code}}})").unidentified) == unidentified


def test_a_workspace_completes_its_fit(r, loaded):
    result = loaded(r, "local({e <- eigen(cor(USArrests)); list(e = e, pcs = scale(USArrests) %*% e$vectors)})")
    assert (result.tool, result.scores.shape) == ("eigen", (50, 4))


def test_what_a_package_holds_beyond_the_comparison_is_named(r_packages, loaded):
    result = loaded(r_packages, "FactoMineR::PCA(USArrests, graph = FALSE)")
    assert {"var$contrib", "ind$cos2"} <= set(result.unchecked)
    assert (result.unidentified, "var$coord" in result.unchecked) == ({}, False)
    assert loaded(r_packages, "ade4::dudi.pca(USArrests, scannf = FALSE)").unchecked == ("co", "l1")
    assert loaded(r_packages, "summary(prcomp(USArrests))").unchecked == ()
