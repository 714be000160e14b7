import textwrap
from pathlib import Path

import pytest


@pytest.fixture
def script(tmp_path, monkeypatch, data):
    """Write a script in the working folder, beside data.csv."""
    monkeypatch.chdir(tmp_path)
    data.to_csv("data.csv")

    def write(name, code):
        Path(name).write_text(textwrap.dedent(code).lstrip("\n"), encoding="utf-8")
        return name

    return write


@pytest.fixture
def own_r(r_packages, monkeypatch):
    """The private R with packages, as if it were the user's own."""
    monkeypatch.setenv("PATH", str(r_packages.rscript.parent), prepend=":")
