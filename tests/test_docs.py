"""The examples in the README and the manual run, and their links lead somewhere."""

import re
import shlex
from pathlib import Path

import matplotlib
import pytest

import pcaparity as pp

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(<!-- not run -->\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def examples(page):
    return [(language, code) for skip, language, code in BLOCK.findall(page.read_text("utf-8")) if not skip]


def commands(code):
    lines = (shlex.split(line, comments=True) for line in code.splitlines())
    return [words[1:] for words in lines if words[:1] == ["pcaparity"]]


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if any(kind == "python" or (kind == "sh" and commands(code)) for kind, code in examples(p))],
    ids=lambda page: page.name,
)
def test_the_examples_run(page, r, cli, tmp_path, monkeypatch):
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)
    r.run(
        "setwd(folder); write.csv(USArrests, 'usarrests.csv'); write.csv(iris, 'iris.csv', row.names = FALSE)\n"
        "saveRDS(prcomp(USArrests, scale. = TRUE), 'r_fit.rds'); setwd(tempdir())",
        folder=tmp_path,
    )
    namespace = {}
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        for arguments in commands(code) if language == "sh" else []:
            run = cli(*arguments)
            assert run.status in (0, 1), (arguments, run.err)


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text("utf-8"))):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text("utf-8")] == []


def test_the_api_page_lists_every_public_name():
    text = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert [name for name in pp.__all__ if not re.search(rf"`(pp\.)?{name}\b", text)] == []
