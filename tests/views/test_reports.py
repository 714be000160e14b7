import re
from html import escape
from html.parser import HTMLParser
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread

import pcaparity as pp
from pcaparity.plot import fonts
from pcaparity.plot.style import PALETTE
from pcaparity.views.document import Code, Document, Heading, Paragraph, Picture, SideBySide, Table
from pcaparity.views.html import render

MARKUP = '<b a="1">&$x$'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text.append(data.strip())

    def values(self, *names):
        return [value for name, value in self.attributes if name in names]


def write_odd_table(assay, repeats):
    table = pd.concat([assay] * repeats).reset_index(drop=True).rename(columns={"a": MARKUP, "b": "分子量"})
    table["tissue"] = table["tissue"].map({"gut": "肠", "liver": MARKUP})
    table.to_csv("odd.csv", index=False)


def test_every_kind_of_block_keeps_text_as_text():
    code = Code(MARKUP, MARKUP)
    table = Table([MARKUP], [[MARKUP], [Paragraph(MARKUP, "bad")]])
    picture = Picture(lambda ax: pp.plot.scores(np.eye(3), color=[MARKUP] * 3, ax=ax), MARKUP)
    blocks = [Heading(MARKUP), Paragraph(MARKUP), table, code, SideBySide(code, code), picture, Paragraph("\x1b[2J")]
    page = Page(render(Document(MARKUP, Paragraph(MARKUP), blocks, {MARKUP: MARKUP})))
    assert "b" not in page.tags
    assert page.text.count(MARKUP) == 19  # a picture is drawn twice
    assert r"\x1b[2J" in page.text


def test_an_option_is_set_as_code():
    html = render(Document("", Paragraph(""), [Paragraph("For '`a`' try `b <c>` --scale.")]))
    assert 'For &#39;`a`&#39; try <code class="words">b &lt;c&gt;</code> <code>--scale</code>.' in html


@pytest.mark.parametrize("command", ["check", "compare a b", "audit assay.csv a b --exclude batch", "demo"])
def test_every_command_has_a_report_with_the_verdict_and_then_a_picture(cli, assay, command):
    cli("pca", "assay.csv", "--exclude", "batch", "--out", "a")
    cli("pca", "assay.csv", "--exclude", "batch", "--out", "b", "--scale")
    verdict = cli(*command.split(), "--report", "r.html").out.splitlines()[0]
    html = Path("r.html").read_text(encoding="utf-8")
    assert verdict in Page(html[: html.index("<svg")]).text
    assert "<h2>Provenance" in html
    assert not re.search(r"https?:", html)


def test_a_report_is_self_contained_and_in_order(cli, assay):
    write_odd_table(assay, repeats=20)
    done = cli("pca", "odd.csv", "--scale", "--group", "batch", "--adjust", "tissue", "--report", "r.html")
    assert MARKUP in done.out
    html = Path("r.html").read_text(encoding="utf-8")
    page = Page(html)
    assert not re.search(r"https?:|@import|url\((?!#|data:font/woff;base64,)", html)
    assert all(link.startswith(("#", "data:")) for link in page.values("href", "xlink:href", "src"))
    assert len(page.values("id")) == len(set(page.values("id")))
    places = [html.index(mark) for mark in ('class="verdict', "<svg", "<table", "<h2>Provenance", "SHA-256")]
    assert places == sorted(places)
    assert page.tags.count("svg") == 2 * page.tags.count("figure") == 8
    assert "most tied to" in html
    assert ">分子量</text>" in html


def test_the_users_matplotlib_settings_neither_change_a_report_nor_are_changed():
    fit = pp.prcomp(np.eye(4))
    document = Document("", Paragraph(""), [Picture(lambda ax: pp.plot.scree(fit, ax=ax), "")])
    plain = render(document)
    with mpl.rc_context({"text.usetex": True, "axes.facecolor": "black", "svg.fonttype": "path"}):
        assert render(document) == plain
        assert (mpl.rcParams["text.usetex"], mpl.rcParams["svg.fonttype"]) == (True, "path")


def test_a_report_of_100000_rows_is_under_3_mb(cli, tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(size=(100_000, 6)) * np.arange(6, 0, -1)).add_prefix("v")
    table.assign(batch=rng.integers(8, size=100_000)).to_parquet(tmp_path / "x.parquet")
    assert cli("pca", tmp_path / "x.parquet", "--group", "batch", "--report", tmp_path / "r.html").status == 0
    assert (tmp_path / "r.html").stat().st_size < 3_000_000


@pytest.mark.browser
def test_a_browser_without_a_network_shows_and_prints_the_report(cli, assay, tmp_path, chromium):
    write_odd_table(assay, repeats=20)
    cli("pca", "odd.csv", "--scale", "--group", "batch", "--adjust", "tissue", "--report", "r.html")
    dom = chromium(tmp_path / "r.html", "--screenshot=r.png", "--print-to-pdf=r.pdf", "--window-size=1000,700")

    assert "b" not in Page(dom).tags
    assert f">{escape(MARKUP, quote=False)}</text>" in dom
    screen = imread("r.png")[..., :3]

    def pixels(area, colour, within):
        return np.count_nonzero(np.abs(area - to_rgb(colour)).max(axis=2) < within)

    assert pixels(screen[:200], "#f9f1e0", 0.01) > 30_000  # the verdict's box
    assert all(pixels(screen[200:], colour, 0.05) > 300 for colour in PALETTE[:3])  # each batch
    assert 2 <= len(re.findall(rb"/Type /Page\b", Path("r.pdf").read_bytes())) <= 5


@pytest.mark.filterwarnings("error")
def test_a_report_leaves_chinese_to_the_browser(monkeypatch):
    monkeypatch.setattr(fonts, "_installed", list)
    fit = pp.prcomp(pd.DataFrame({"肿瘤": [1, 2, 4], "樣本": [3, 1, 5]}))
    assert ">肿瘤</text>" in render(Document("", Paragraph(""), [Picture(lambda ax: pp.plot.biplot(fit, ax=ax), "")]))


def test_a_report_replaces_only_a_report(cli, assay):
    before = Path("assay.csv").read_bytes()
    for target in ("assay.csv", "."):
        done = cli("check", "--report", target)
        assert done.status == 2
        assert "is not a report" in done.err
    assert Path("assay.csv").read_bytes() == before
    assert [cli("pca", "assay.csv", "--report", "page").status for _ in range(2)] == [0, 0]
    assert cli("pca", "assay.csv", "--out", "fit", "--report", "fit/scores.csv").status == 2
