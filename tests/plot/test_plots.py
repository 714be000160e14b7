import io
import warnings

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Annotation, Text
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA

import pcaparity as pp
from pcaparity.checking.cases import recorded_cases
from pcaparity.plot import fonts

ARRESTS = recorded_cases()["usarrests"].records["prcomp"].question.data
FIT = pp.prcomp(ARRESTS, scale=True)
REGION = pd.Series(np.resize(["north", "south", "west"], 50), index=ARRESTS.index, name="region")
PLOTS = {
    "scree": lambda **options: pp.plot.scree(FIT, **options),
    "scores": lambda **options: pp.plot.scores(FIT, color=REGION, marker=REGION[::-1].to_numpy(), **options),
    "biplot": lambda **options: pp.plot.biplot(FIT, color=ARRESTS["Murder"], **options),
    "parity": lambda **options: pp.plot.parity(pp.compare(FIT, pp.eigen_pca(ARRESTS, scale=True)), **options),
}


@pytest.fixture
def ax():
    return Figure(layout="constrained").add_subplot()


def drawn(ax):
    """Render to pixels. A character that would come out as a box is an error."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        ax.figure.savefig(io.BytesIO(), format="raw", dpi=40)
    return ax


def points(ax):
    return np.vstack([cloud.get_offsets() for cloud in ax.collections])


def names(ax):
    return [text for text in ax.texts if text.get_text()]


def tips(ax):
    return {text.get_text(): text.xy for text in names(ax) if isinstance(text, Annotation)}


def in_legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize("kind", PLOTS)
def test_a_plot_returns_the_given_axes_and_changes_nothing_global(kind, ax):
    before = repr(mpl.rcParams), len(font_manager.fontManager.ttflist)
    assert drawn(PLOTS[kind](ax=ax)) is ax
    assert before == (repr(mpl.rcParams), len(font_manager.fontManager.ttflist))


@pytest.mark.parametrize("kind", PLOTS)
def test_without_axes_a_plot_makes_its_own_figure(kind):
    from matplotlib import pyplot

    ax = PLOTS[kind]()
    assert pyplot.gcf() is ax.figure
    pyplot.close(ax.figure)


def test_scree_shows_shares_and_their_running_total(ax):
    pp.plot.scree(FIT, ax=ax)
    assert_allclose([bar.get_height() for bar in ax.patches], FIT.proportions)
    assert_allclose(ax.lines[0].get_ydata(), FIT.proportions.cumsum())


def test_scores_on_any_pair_with_percentages(ax):
    pp.plot.scores(FIT, components=(3, "PC1"), ax=ax)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("PC3 (8.9%)", "PC1 (62.0%)")
    assert_allclose(points(ax), FIT.x[["PC3", "PC1"]])


def test_percentages_are_of_all_the_variance_or_absent():
    def title(fit):
        return pp.plot.scores(fit, ax=Figure().add_subplot()).get_xlabel()

    z = pp.scale(ARRESTS)
    cut = pp.PCAResult(sdev=FIT.sdev[:2], loadings=FIT.rotation.iloc[:, :2], scores=FIT.x.iloc[:, :2])
    assert title(pp.prcomp(z, rank=2)) == "PC1 (62.0%)"
    assert title(cut) == title(PCA(2).fit_transform(z)) == "PC1"
    assert title(pp.PCAResult(sdev=FIT.sdev[:2], scores=FIT.x.iloc[:, :2])) == "PC1"


def test_colours_follow_names_not_positions(ax):
    pp.plot.scores(FIT, color=REGION.sample(frac=1, random_state=1), ax=ax)
    assert in_legend(ax) == ["region", "north", "south", "west"]
    for cloud, region in zip(ax.collections, ["north", "south", "west"], strict=True):
        assert_allclose(cloud.get_offsets(), FIT.x.loc[region == REGION, ["PC1", "PC2"]])


def test_codes_are_categories_and_a_measure_gets_a_colour_bar(ax):
    assert in_legend(pp.plot.scores(FIT, color=[10, 2, None, 2, 1] * 10, ax=ax)) == ["1", "2", "10", "no label"]
    other = pp.plot.scores(FIT, color=ARRESTS["Murder"], ax=Figure().add_subplot())
    assert other.figure.axes[1].get_ylabel() == "Murder"
    assert_allclose(other.collections[0].get_array(), ARRESTS["Murder"])


def test_no_two_categories_look_alike_and_the_rest_are_lumped(ax):
    pp.plot.scores(FIT, color=[f"plate{i % 25}" for i in range(50)], ax=ax)
    looks = [(line.get_color(), line.get_marker()) for line in ax.get_legend().legend_handles]
    assert len(set(looks)) == len(looks) == 17
    assert in_legend(ax)[1:3] + in_legend(ax)[-2:] == ["plate1", "plate2", "plate15", "9 more"]


def test_outliers_are_named(ax):
    spoilt = ARRESTS.copy()
    spoilt.loc["Ohio", "Rape"] = 210
    assert "Ohio" in tips(pp.plot.scores(pp.prcomp(spoilt, scale=True), ax=ax))
    chosen = pp.plot.scores(FIT, outliers=["Utah"], ax=Figure().add_subplot())
    assert_allclose(tips(chosen)["Utah"], FIT.x.loc["Utah", ["PC1", "PC2"]])


def test_among_many_outliers_those_that_stand_out_in_the_plane_are_named(ax):
    x = np.random.default_rng(0).normal(size=(5000, 20)) * [40, 30, *[1] * 18]
    x[:15, 2:] *= 10
    x[99, 0] = 280
    pp.plot.scores(pp.prcomp(x), ax=ax)
    assert len(tips(ax)) == 10
    assert "99" in tips(ax)
    assert 99 not in pp.outliers(pp.prcomp(x)).positions[:10]


def test_coordinates_arrows_and_ellipses_are_ggfortifys(r_packages, ax):
    code = """
    library(ggfortify)
    plot <- ggplot2::autoplot(prcomp(x, scale. = TRUE), x = 1, y = 3, loadings = TRUE) +
      ggplot2::stat_ellipse(type = "norm", segments = 2000)
    layers <- ggplot2::ggplot_build(plot)$data
    list(points = unname(as.matrix(layers[[1]][c("x", "y")])),
         arrows = unname(as.matrix(layers[[2]][c("xend", "yend")])),
         ellipse = unname(as.matrix(layers[[3]][c("x", "y")])))
    """
    expected = r_packages.run(code, x=ARRESTS)
    pp.plot.biplot(FIT, components=(1, 3), coordinates="autoplot", color=["all"] * 50, ellipses=True, ax=ax)
    assert_allclose(points(ax), expected["points"], atol=1e-12)
    assert_allclose([tips(ax)[name] for name in ARRESTS], expected["arrows"], atol=1e-12)
    assert_allclose(ax.lines[0].get_xydata().max(axis=0), expected["ellipse"].max(axis=0), rtol=1e-3)


def test_a_biplot_of_many_variables_names_the_heaviest_without_overlap(ax):
    rng = np.random.default_rng(0)
    fit = pp.prcomp(pd.DataFrame(rng.normal(size=(12, 20_000))).add_prefix("gene"))
    drawn(pp.plot.biplot(fit, ax=ax))
    assert set(tips(ax)) == set((fit.rotation["PC1"] ** 2 + fit.rotation["PC2"] ** 2).nlargest(12).index)
    ax.figure.draw_without_rendering()
    boxes = [mpl.text.Text.get_window_extent(text) for text in names(ax)]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 12


def test_a_large_cloud_keeps_every_point_and_is_not_a_vector_drawing(ax):
    fit = pp.prcomp(np.random.default_rng(0).normal(size=(100_000, 3)))
    pp.plot.scores(fit, color=np.arange(100_000) % 3, ax=ax)
    assert_allclose(np.sort(points(ax)[:, 0]), np.sort(fit.x["PC1"]))
    assert all(cloud.get_rasterized() for cloud in ax.collections)


ODD = ["分子量", "極性表面積", r"$\frac{1$", "_hidden"]


def odd_biplot(ax):
    fit = pp.prcomp(ARRESTS.set_axis(ODD, axis=1), scale=True)
    pp.plot.biplot(fit, color=pd.Series(np.resize(ODD, 50), index=ARRESTS.index, name="批次"), ax=ax)
    ax.figure.savefig(io.BytesIO())


def test_labels_stay_text_and_a_missing_font_is_one_kind_of_warning(ax, monkeypatch, caplog):
    monkeypatch.setattr(fonts, "_installed", list)
    with pytest.warns(fonts.MissingFontWarning) as caught:
        odd_biplot(ax)
    assert len({str(warning.message) for warning in caught}) == 1
    assert not caplog.records
    assert set(tips(ax)) == set(ODD)
    assert set(in_legend(ax)) == {"批次", *ODD}


@pytest.mark.browser
@pytest.mark.filterwarnings("error")
def test_chinese_labels_use_the_systems_font(ax):
    odd_biplot(ax)
    assert "Noto Sans CJK SC" in ax.get_legend().get_texts()[0].get_fontfamily()


def test_one_component_lies_on_a_line(ax):
    drawn(pp.plot.biplot(pp.prcomp(ARRESTS[["Murder"]]), color=REGION, ax=ax))
    assert not points(ax)[:, 1].any()


def test_parity_lines_up_signs_and_puts_a_wrong_component_above_the_tolerance(ax):
    loadings = FIT.rotation * [-1, 1, 1, 1]
    loadings.iloc[0, 2] += 1e-6
    other = pp.PCAResult(sdev=FIT.sdev, loadings=loadings, scores=FIT.x * [-1, 1, 1, 1])
    drawn(pp.plot.parity(pp.compare(FIT, other), names=("R", "$Python$"), ax=ax))
    _, left, right = ax.figure.axes
    assert (left.get_title(), right.get_title()) == ("R", "$Python$")
    assert_allclose(points(left), points(right))
    assert "sign reversed" in right.get_xlabel()
    assert [round(x) for line in ax.lines for x, y in line.get_xydata() if y > 1] == [3]


@pytest.mark.parametrize(
    "part",
    [
        {"sdev": FIT.sdev},
        {"proportions": FIT.proportions},
        {"loadings": FIT.rotation},
        {"loadings": FIT.rotation.iloc[:, :1]},
        {"scores": FIT.x.iloc[:, :1]},
        {"sdev": FIT.sdev * np.nan, "scores": FIT.x * np.nan},
        {"scores": FIT.x.to_numpy()[:7]},
    ],
)
def test_parity_draws_any_part_of_a_result(part, ax):
    assert len(drawn(pp.plot.parity(pp.compare(FIT, pp.PCAResult(**part)), ax=ax)).figure.axes) == 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pp.plot.scores(FIT, components=(0, 1)), "count from 1"),
        (lambda: pp.plot.scores(FIT, components=(1, 5)), "4 components"),
        (lambda: pp.plot.scores(FIT, color=[1, 2]), "2 labels for 50 rows"),
        (lambda: pp.plot.scores(FIT, coordinates="ggplot"), "'autoplot'"),
        (lambda: pp.plot.scores(FIT, outliers=["Atlantis"]), "no such row"),
        (lambda: pp.plot.biplot(FIT.x), "no loadings"),
        (lambda: pp.plot.scree(pp.PCAResult(loadings=FIT.rotation)), "only loadings"),
        (lambda: pp.plot.parity(FIT), "compare"),
    ],
)
def test_bad_input_names_the_cause(call, message):
    with pytest.raises(pp.InputError, match=message):
        call()


@pytest.mark.parametrize("inches", [3.75, 8])
def test_long_names_of_a_cluster_of_outliers_never_cover_one_another(inches):
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 4))).rename(index="TCGA-A1-A0SB-01A-11R-{}".format)
    fit, new = pp.prcomp(x), x.iloc[:10] / 10 + 30
    ax = Figure((inches, 3.5), layout="constrained").add_subplot()
    pp.plot.distances(fit, newdata=new, rank=2, ax=ax)
    ax.figure.draw_without_rendering()
    boxes = [Text.get_window_extent(text) for text in ax.texts]
    assert ax.texts[0].get_text() == pp.outliers(fit, newdata=new, rank=2).table.index[0]
    assert len(boxes) >= 4
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert all((box.min >= ax.bbox.min - 1).all() for box in boxes)
