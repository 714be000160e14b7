"""Results in a notebook."""

import re
from html.parser import HTMLParser

import nbclient
import nbformat
import numpy as np
import pandas as pd
import pytest

import pcaparity as pp
from pcaparity.stats.stream import Stream
from pcaparity.views.document import in_line

MARKUP = '<u a="1">&$x$'
X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=[MARKUP, "b", "c"]) * [3, 2, 1]
X = X.rename(index=lambda row: f"{MARKUP}{row}")
X.iloc[0, 0] = 40
FIT = pp.prcomp(X)
GROUP = pd.Series([MARKUP, "other"] * 30, X.index, name=MARKUP)
RESULTS = {
    "prcomp": lambda: FIT,
    "princomp": lambda: pp.princomp(X),
    "eigen_pca": lambda: pp.eigen_pca(X),
    "eigen": lambda: pp.eigen(X.cov()),
    "comparison": lambda: pp.compare(FIT, pp.prcomp(X, scale=True)),
    "audit": lambda: pp.audit(X, FIT, pp.prcomp(X.iloc[:, 1:])),
    "batch effect": lambda: pp.batch_effect(FIT, GROUP),
    "outliers": lambda: pp.outliers(FIT),
    "new rows": lambda: pp.outliers(FIT, newdata=X * 9),
}


class Shown(HTMLParser):
    """The tags and the text of some HTML, and its tables as rows of (class, text)."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.tables, self.text, self.cell = set(), [], "", None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "table":
            self.tables.append([])
        elif tag == "tr":
            self.tables[-1].append([])
        elif tag in ("td", "th"):
            self.cell = [dict(attributes)["class"].split()[0], ""]
            self.tables[-1][-1].append(self.cell)

    def handle_endtag(self, tag):
        if tag in ("td", "th"):
            self.cell = None

    def handle_data(self, data):
        self.text += data
        if self.cell:
            self.cell[1] += data


@pytest.mark.parametrize("kind", RESULTS)
def test_a_result_is_tables_with_aligned_columns_and_its_labels_as_text(kind):
    shown = Shown(RESULTS[kind]()._repr_html_())
    assert "u" not in shown.tags
    assert MARKUP in shown.text
    assert "--json" not in shown.text
    assert shown.tables
    for table in shown.tables:
        assert len({tuple(side for side, _ in row) for row in table}) == 1


def test_a_fit_shows_its_own_numbers():
    sizes, loadings = ([[float(text) for _, text in row[1:]] for row in t[1:]] for t in Shown(FIT._repr_html_()).tables)
    np.testing.assert_allclose(sizes, FIT.summary().importance.T, rtol=5e-4)
    np.testing.assert_allclose(loadings, FIT.loadings, atol=5e-5)


def test_the_styles_stay_inside_the_result_and_take_the_notebooks_colours():
    css = re.sub(r"/\*.*?\*/", "", re.search("<style>(.*)</style>", FIT._repr_html_(), re.S)[1], flags=re.S)
    rules = [rule.strip() for rule in re.findall(r"([^{}]+)\{[^{}]*\}", css)]
    selectors = [selector.strip() for rule in rules for selector in re.sub(r"\(.*?\)", "", rule).split(",")]
    assert selectors
    assert all(selector.startswith(".pcaparity") for selector in selectors)
    assert all(re.search("inherit|currentColor", value) for value in re.findall(r"[ {]color: ([^;]+)", css))
    assert all(re.search(r"none|/ \.[01]", value) for value in re.findall(r"background: ([^;]+)", css))


def test_a_large_result_is_cut_and_says_where_the_rest_is():
    x = np.random.default_rng(0).normal(size=(120, 3000))
    fit = pp.prcomp(x)
    large = [fit, fit.summary(), pp.compare(fit, pp.prcomp(x * 2)), pp.batch_effect(fit, np.arange(120) % 3)]
    for result in [*large, pp.outliers(fit, newdata=x * 3, rank=2)]:
        html = result._repr_html_()
        assert len(html) < 30_000
        members = re.findall(r"<code>(\S+)</code> has them all", html)
        assert members
        assert all(max(eval(f"result{member}", {"result": result}).shape) >= 119 for member in members)


def test_showing_a_fit_does_not_read_its_stream_again():
    passes = []
    fit = pp.prcomp(Stream(lambda: passes.append(1) or iter([X[:30], X[30:]])))
    before = len(passes)
    assert "PCA of 60 rows and 3 variables" in fit._repr_html_()
    assert len(passes) == before


@pytest.mark.parametrize(
    "make",
    [
        lambda: pp.prcomp(np.ones((3, 2))),
        lambda: pp.prcomp([[1.0], [2.0]]).summary(),
        lambda: pp.prcomp(X, rank=1, retx=False),
        lambda: pp.prcomp(pd.DataFrame(X.to_numpy(), columns=pd.MultiIndex.from_product([["a"], [1, 1, 2]]))),
        lambda: pp.princomp(covmat=X.cov()),
        lambda: pp.compare({"sdev": FIT.sdev}, {"loadings": FIT.loadings}),
        lambda: pp.batch_effect(FIT, GROUP, adjust=GROUP.rename("tissue")),
        lambda: pp.outliers(pp.prcomp([[1, 2], [3, 5]])),
    ],
)
def test_a_result_with_little_in_it_still_shows(make):
    assert 'class="verdict' in make()._repr_html_()


def test_a_kernel_sends_tables_and_loads_no_plotting(tmp_path):
    (tmp_path / "a.py").write_text("from sklearn.decomposition import PCA\nPCA().fit([[1, 2], [3, 5], [4, 4]])")
    sources = [
        "import sys, pcaparity as pp\nfit = pp.prcomp([[1, 2], [3, 5], [4, 4]])\nfit",
        "fit.summary()",
        "pp.check()",
        "pp.trace('a.py')",
        "assert 'matplotlib.figure' not in sys.modules",
    ]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)])
    nbclient.execute(notebook, cwd=str(tmp_path))
    for cell in notebook.cells[:-1]:
        assert Shown(cell.outputs[-1].data["text/html"]).tables


def test_a_comparison_says_so_if_it_numbers_rows_from_zero():
    unnamed = X.reset_index(drop=True)
    shown = Shown(pp.compare(pp.prcomp(unnamed), pp.prcomp(unnamed * 2))._repr_html_()).text
    assert "score of row 0 on PC1" in shown
    assert "The rows are numbered from 0" in shown
    assert "numbered" not in pp.compare(FIT, FIT)._repr_html_()


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ([433.51, 12, np.nan], ["433.5", "12.0", ""]),
        ([47.88, 0.0378, 0], ["47.880", "0.038", "0.000"]),
        ([1234567.8, 20], ["1234568", "20"]),
        ([1, 1e-9], ["1.000e+00", "1.000e-09"]),
        ([3e12, np.inf], ["3.000e+12", "inf"]),
        ([np.nan], [""]),
    ],
)
def test_decimal_points_line_up_and_no_number_is_rounded_to_nothing(column, expected):
    assert in_line(column, 4) == expected
