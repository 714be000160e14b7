"""What a browser makes of the reports on a phone, and of the results in a notebook's page."""

import json
import re
from html import escape, unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pcaparity as pp

pytestmark = pytest.mark.browser

PHONE, DESKTOP = 390, 1000  # in pixels
SMALLEST_TEXT = 10
LEAST_CONTRAST = 4.5  # WCAG's level AA

LAYOUT = """page => {
  const shown = selector => [...page.querySelectorAll(selector)].filter(one => one.getBoundingClientRect().width);
  const sticksOut = (one, frame) => {
    const inner = one.getBoundingClientRect(), outer = frame.getBoundingClientRect();
    return inner.left < outer.left - 1 || inner.right > outer.right + 1;
  };
  const size = text => parseFloat(getComputedStyle(text).fontSize) * Math.hypot(text.getCTM().a, text.getCTM().b);
  return {
    width: page.documentElement.scrollWidth,
    sizes: shown("svg :is(text, tspan)").map(size),
    cut: [
      ...shown("svg text").filter(text => sticksOut(text, text.ownerSVGElement)),
      ...shown("td, th").filter(cell => sticksOut(cell, cell.closest(".scroller"))),
    ].map(one => one.textContent),
    cells: shown("td").map(cell => cell.textContent),
  };
}"""

COLOURS = """page => {
  const style = one => [...getComputedStyle(one)].map(name => getComputedStyle(one).getPropertyValue(name)).join();
  const pixel = page.createElement("canvas").getContext("2d", {willReadFrequently: true});
  const paint = colour => {
    pixel.fillStyle = colour;
    pixel.fillRect(0, 0, 1, 1);
    return [...pixel.getImageData(0, 0, 1, 1).data].slice(0, 3);
  };
  const behind = one => (one.parentElement && behind(one.parentElement), paint(getComputedStyle(one).backgroundColor));
  const texts = [...page.querySelectorAll(".pcaparity :is(p, td, th, code, .heading)")];
  const own = () => [...page.querySelectorAll("#own *")].map(style);
  const pairs = texts.map(one => [behind(one), paint(getComputedStyle(one).color)]), before = own();
  page.querySelectorAll(".pcaparity").forEach(one => one.remove());
  return {pairs, leaked: own().filter((one, at) => one !== before[at]).length};
}"""


@pytest.fixture
def measure(chromium, tmp_path):
    """What a JavaScript function says of each page at a width. Frames, since a window cannot be as narrow."""

    def run(function, pages, width):
        frames = "".join(f'<iframe width={width} height=800 srcdoc="{escape(page)}"></iframe>' for page in pages)
        every = f"[...document.querySelectorAll('iframe')].map(frame => frame.contentDocument).map({function})"
        script = f"<script>onload = () => document.body.textContent = JSON.stringify({every})</script>"
        (tmp_path / "frames.html").write_text(f"<meta charset=utf-8>{script}{frames}", encoding="utf-8")
        dom = chromium(tmp_path / "frames.html", "--hide-scrollbars")
        return json.loads(unescape(re.search("<body>(.*)</body>", dom, re.S)[1]))

    return run


def test_every_report_can_be_read_on_a_phone_and_on_a_desktop(cli, assay, measure):
    table = assay.rename(
        columns={"a": "od280/od315_of_diluted_wines", "b": "ENSG00000141510_TP53_transcript_variant_12"}
    )
    table["tissue"] = table["tissue"].map({"gut": "small intestine, proximal jejunum", "liver": "liver"})
    table["batch"] = [f"2024-03-{row % 9 + 1:02} plate" for row in range(len(table))]
    table.index = "TCGA-A1-A0SB-01A-11R-A144-" + table.index
    table.iloc[:, :5] *= 1e-7
    table.to_csv("x.csv")
    table.assign(c=table["c"] * 9).to_csv("new.csv")
    cli("pca", "x.csv", "--out", "a")
    cli("pca", "x.csv", "--out", "b", "--scale")
    script = "import pandas as pd, pcaparity as pp\npp.prcomp(pd.read_csv('x.csv').iloc[:, 1:6], scale={})"
    Path("a.py").write_text(script.format(False))
    Path("b.py").write_text(script.format(True))
    commands = [
        "compare a b",
        "audit x.csv a b",
        "trace a.py b.py",
        "pca x.csv --scale --group batch --adjust tissue --new new.csv",
        "check --cases",
        "demo sklearn",
    ]
    pages = []
    for at, command in enumerate(commands):
        assert cli(*command.split(), "--report", f"{at}.html").status in (0, 1)
        pages.append(Path(f"{at}.html").read_text(encoding="utf-8"))
    of_b = f"{json.loads(cli('compare', 'a', 'b', '--json').out)['worst']['scores']['b']:.7g}"

    for width in (PHONE, DESKTOP):
        layouts = dict(zip(commands, measure(LAYOUT, pages, width), strict=True))
        assert {command: layout["cut"] for command, layout in layouts.items() if layout["cut"]} == {}
        for command, layout in layouts.items():
            assert layout["width"] == width, command
            assert min(layout["sizes"]) >= SMALLEST_TEXT, command
        assert of_b in layouts["compare a b"]["cells"]


def luminance(colours):
    channels = np.array(colours) / 255
    return np.where(channels < 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4) @ [
        0.2126,
        0.7152,
        0.0722,
    ]


def test_results_read_in_light_and_dark_notebooks_and_restyle_nothing_else(measure):
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)) + 9 * (np.arange(30) % 2)[:, None])
    fit = pp.prcomp(x)
    results = [fit, pp.compare(fit, fit), pp.audit(x, fit, pp.prcomp(x, scale=True)), pp.batch_effect(fit, x.index % 2)]
    results.append(pp.compare(fit, pp.prcomp(2 * x)))
    own = '<p class="verdict bad"><code>x</code></p><div class=scroller><table><tr><th>a<td class=left>b</table></div>'
    body = f'<div id="own">{own}</div>' + "".join(result._repr_html_() for result in results)
    themes = ["color: #212121; background: white", "color: white; background: #111", "color: #ccc; background: #1f1f1f"]
    for page in measure(COLOURS, [f'<!DOCTYPE html><body style="{theme}">{body}' for theme in themes], DESKTOP):
        darker, lighter = np.sort(luminance(page["pairs"]), axis=1).T
        assert ((lighter + 0.05) / (darker + 0.05)).min() >= LEAST_CONTRAST
        assert page["leaked"] == 0
