"""`--r system`, with a private R put where the system's would be."""

import sys
from pathlib import Path

import pytest

from pcaparity.bridge import connect as choosing
from pcaparity.bridge import system
from pcaparity.bridge.connect import connect
from pcaparity.errors import InputError, RError

pytestmark = pytest.mark.live


@pytest.fixture
def machine(r, monkeypatch):
    """Set the system's R, and whether our Python has an rpy2 (the one built for R 4.5)."""

    def arrange(version, *, rpy2):
        monkeypatch.setenv("R_HOME", connect(version).launcher.environment["R_HOME"])
        monkeypatch.setattr(choosing, "_sessions", {})
        choosing._system_works.cache_clear()
        if rpy2:
            python = Path(r.launcher.python[0])
            monkeypatch.setattr(sys, "executable", str(python))
            monkeypatch.setattr(sys, "path", [*sys.path, *map(str, python.parents[1].glob("lib/*/site-packages"))])
        else:
            monkeypatch.setattr(system, "rpy2_version", lambda: None)

    yield arrange
    choosing._system_works.cache_clear()


def test_a_system_r_that_works_is_the_default(machine, tmp_path, monkeypatch):
    machine("4.5", rpy2=True)
    (tmp_path / "profile").write_text("prcomp <- function(...) stop('profile was read')\n")
    monkeypatch.setenv("R_PROFILE_USER", str(tmp_path / "profile"))
    assert connect().versions["source"] == "system"
    assert connect("system").run("prcomp(USArrests, scale. = TRUE)$sdev")[0] == pytest.approx(1.5748783)


def test_a_mismatched_rpy2_gets_the_exact_remedy_and_the_default_moves_on(machine):
    machine("3.6", rpy2=True)
    with pytest.raises(RError, match=r'does not work with.*For R 3\.6, run: pip uninstall .*"rpy2<3\.6"'):
        connect("system")
    assert connect().versions["source"] == "private"


@pytest.mark.parametrize(("version", "remedy"), [("3.6", 'pip install "rpy2<3.6"'), ("4.5", "pip install rpy2 ")])
def test_a_missing_rpy2_gets_the_exact_remedy(machine, version, remedy):
    machine(version, rpy2=False)
    with pytest.raises(RError, match=remedy):
        connect("system")


def test_packages_are_not_put_into_the_systems_r():
    with pytest.raises(InputError, match="only into a private R"):
        connect("system", ["r-vegan"])
