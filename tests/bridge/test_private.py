import os
import shutil
import signal
import subprocess
import sys

import psutil
import pytest
from processes import wait_until, wait_until_gone

from pcaparity.bridge import private
from pcaparity.bridge.connect import connect
from pcaparity.errors import InputError, RError


@pytest.fixture
def cache(tmp_path, monkeypatch):
    folder = tmp_path / "cache"
    monkeypatch.setenv("PCAPARITY_CACHE", str(folder))
    monkeypatch.delenv("PCAPARITY_OFFLINE", raising=False)
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


def start_install():
    return subprocess.Popen(
        [sys.executable, "-m", "pcaparity", "r", "install"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def interrupt_install(cache, how):
    with start_install() as install:
        announcement = install.stderr.readline()
        wait_until(lambda: any((cache / "R-4.5" / ".download" / "packages").glob("*")))
        children = [child.pid for child in psutil.Process(install.pid).children(recursive=True)]
        install.send_signal(how)
    assert children
    wait_until_gone(*children)
    return announcement


@pytest.mark.live
def test_the_life_of_a_private_r(cache, cli, monkeypatch):
    """One story, since each install is a real download."""
    announcement = interrupt_install(cache, signal.SIGINT)
    assert all(part in announcement for part in ("R 4.5", "conda-forge", " MB", str(cache)))
    assert not list(cache.glob("R-*"))

    interrupt_install(cache, signal.SIGKILL)
    assert "No private R" in cli("r", "list").out

    installs = [start_install(), start_install()]
    messages = [install.communicate()[1] for install in installs]
    assert [install.returncode for install in installs] == [0, 0]
    assert sum("Fetching" in message for message in messages) == 1
    assert [path.name for path in cache.glob("R-*")] == ["R-4.5"]
    assert not (cache / "R-4.5" / ".download").exists()
    assert " MB" in cli("r", "list").out

    monkeypatch.setenv("PCAPARITY_OFFLINE", "1")
    assert cli("r", "install").status == 0
    doctor = cli("r", "doctor")
    assert doctor.status == 0
    assert "Private R 4.5: works" in doctor.out

    (cache / "R-4.5" / "lib" / "R" / "lib" / "libR.so").unlink()
    doctor = cli("r", "doctor")
    assert doctor.status == 2
    assert "pcaparity r remove 4.5" in doctor.out

    (cache / "R-notes").mkdir()
    assert cli("r", "remove", "4.5").status == 0
    assert cli("r", "remove", "4.5").status == 2
    assert cli("r", "remove", "--all").status == 0
    assert [path.name for path in cache.glob("R-*")] == ["R-notes"]


@pytest.mark.live
def test_a_package_that_cannot_be_had_is_named_and_leaves_nothing(cache, cli):
    # A real package, but one that needs a far newer R.
    run = cli("r", "install", "3.6", "--with", "r-s7")
    assert run.status == 2
    assert "Could not install R 3.6 with r-s7" in run.err
    assert not list(cache.glob("R-*"))


def test_an_r_with_more_packages_serves_a_request_for_fewer(r_packages, monkeypatch):
    monkeypatch.setenv("PCAPARITY_OFFLINE", "1")
    assert connect("4.5", ["R-FactoMineR"]).run("requireNamespace('FactoMineR')")[0]


def test_offline_forbids_the_download_and_gives_the_command(cache, monkeypatch):
    monkeypatch.setenv("PCAPARITY_OFFLINE", "1")
    with pytest.raises(RError, match=r"PCAPARITY_OFFLINE.*`pcaparity r install 4.1 --with r-vegan`"):
        connect("4.1", ["r-vegan"])
    assert not cache.exists()


@pytest.mark.parametrize("version", ["5.0", "4", "../4.5", "", "*"])
def test_an_unknown_version_lists_the_known(cache, version):
    for action in (connect, private.remove):
        with pytest.raises(InputError, match=r"'3.6', '4.0'.*'4.5'"):
            action(version)


@pytest.mark.parametrize("package", ["other::r-vegan", "r-vegan >=2", "--help"])
def test_a_package_is_a_bare_name(cache, package):
    with pytest.raises(InputError, match="not the name of a conda-forge package"):
        connect("4.5", [package])


def test_an_unwritable_cache_gives_the_remedy(cache, cli):
    cache.write_text("a file, not a folder")
    run = cli("r", "install")
    assert run.status == 2
    assert "Set PCAPARITY_CACHE" in run.err


def test_remove_needs_to_be_told_what(cache, cli):
    assert "--all" in cli("r", "remove").err


def test_doctor_fails_when_no_r_works_and_none_may_be_fetched(cache, cli, monkeypatch):
    monkeypatch.setenv("PCAPARITY_OFFLINE", "1")
    monkeypatch.setenv("PATH", os.devnull)
    monkeypatch.delenv("R_HOME", raising=False)
    run = cli("r", "doctor")
    assert run.status == 2
    assert "There is no R on the PATH" in run.out


def test_a_path_that_r_cannot_run_from_is_refused_before_any_download(cache, monkeypatch):
    monkeypatch.setenv("PCAPARITY_CACHE", str(cache / "my files"))
    with pytest.raises(RError, match=r"because of the ' '.*PCAPARITY_CACHE"):
        connect("4.5")
