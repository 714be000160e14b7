import os
import shutil
import subprocess

import pytest


@pytest.fixture
def chromium(tmp_path):
    """Open a file in Chromium, with no network, and return the page as it then stands."""
    program = shutil.which("chromium")
    assert program, "This test needs chromium on PATH."
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []  # or it will not start
    browser = [program, "--headless", *as_root, f"--user-data-dir={tmp_path / 'profile'}", *offline, "--dump-dom"]

    def show(page, *options):
        command = [*browser, *options, page.as_uri()]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=240).stdout

    return show
