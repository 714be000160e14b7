import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import pcaparity as pp


@pytest.fixture
def ax():
    return Figure(layout="constrained").subplots()


def test_the_circle_has_an_arrow_to_each_variables_correlations(data, ax):
    fit = pp.prcomp(data)
    pp.plot.circle(fit, components=(1, 3), ax=ax)
    named = {text.get_text(): text.xy for text in ax.texts if text.get_text()}
    assert_allclose([named[name] for name in data], fit.correlations[["PC1", "PC3"]])


def test_contributions_to_several_components_are_weighted_by_their_variances(data, ax):
    fit = pp.prcomp(data.rename(columns={"mass": "$a_$"}), scale=True)
    pp.plot.contributions(fit, components=(1, 2), variables=3, ax=ax).figure.draw_without_rendering()
    variances = fit.variances[:2]
    expected = (fit.contributions.iloc[:, :2] @ variances / variances.sum()).nlargest(3)
    assert_allclose([bar.get_width() for bar in ax.patches], expected)
    assert [label.get_text() for label in ax.get_yticklabels()] == list(expected.index)
    assert ax.lines[0].get_xdata()[0] == 25


def test_new_rows_are_drawn_on_the_training_scores_and_against_the_limits(data, ax):
    fit, new = pp.prcomp(data, scale=True), data[:3].assign(mass=[100, 2000, 100]).add_prefix("new ", axis=0)
    found = pp.outliers(fit, newdata=new)
    pp.plot.scores(fit, newdata=new, ax=ax)
    assert_allclose(ax.collections[-1].get_offsets(), fit.predict(new).iloc[:, :2])
    assert "new s1" in [text.get_text() for text in ax.texts]
    ax = pp.plot.distances(fit, newdata=new, ax=Figure().subplots())
    assert_allclose(ax.collections[-1].get_offsets(), found.distances)
    assert_allclose([ax.lines[0].get_xdata()[0], ax.lines[1].get_ydata()[0]], [found.t2_limit, found.q_limit])
    assert np.shape(ax.collections[0].get_offsets()) == (len(data), 2)
