import os
import signal
import subprocess
import sys

import psutil
import pytest
from processes import wait_until, wait_until_gone

import pcaparity as pp
from pcaparity.bridge import private
from pcaparity.bridge.connect import connect
from pcaparity.errors import InputError, RError
from pcaparity.records.script import Script


def start_install(version):
    return subprocess.Popen(
        [sys.executable, "-m", "pcaparity", "r", "install", version],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_install_leaves_no_process_and_no_r(cache, mirror, condarc, cli, how):
    condarc(f"channel_alias: {mirror.address}")
    mirror.stalls = True
    with start_install("4.9") as install:
        try:
            announcement = install.stderr.readline()
            wait_until(lambda: any(path.endswith(".tar.bz2") for path in mirror.asked))
            children = [child.pid for child in psutil.Process(install.pid).children(recursive=True)]
        finally:
            install.send_signal(how)
    assert children
    wait_until_gone(*children)
    assert all(part in announcement for part in ("R 4.9", "conda-forge", "once: ", str(cache)))
    assert "No private R" in cli("r", "list").out
    assert how == signal.SIGKILL or not list(cache.glob("R-*"))


@pytest.mark.live
def test_the_life_of_a_private_r(cache, cli, monkeypatch, tmp_path):
    """One story, since each install is a real download. It holds whether or not R 4.6 has an rpy2 by now."""
    for killed in ("R-4.6", "R-4.6-scripts"):
        (cache / killed / ".download").mkdir(parents=True)
    installs = [start_install("4.6"), start_install("4.6")]
    messages = [install.communicate()[1] for install in installs]
    assert [install.returncode for install in installs] == [0, 0], messages
    assert sum("Fetching" in message for message in messages) == 1
    (r,) = private.installed()
    assert not (r.folder / ".download").exists()
    assert " MB" in cli("r", "list").out

    monkeypatch.setenv("PCAPARITY_OFFLINE", "1")
    assert cli("r", "install").status == 0
    assert "Private R 4.6: works" in cli("r", "doctor").out
    (script := tmp_path / "a.R").write_text("\nprcomp(USArrests, scale. = TRUE)\n")
    traced = pp.trace(script, r="4.6")
    assert (traced.provenance["versions"]["r"][:4], traced.a[0].line) == ("4.6.", 2)
    assert traced.a[0].result.sdev.iloc[0] == pytest.approx(1.5748783)
    pinned = Script(script, None, {"k": 2}, tmp_path).ask("4.6")
    assert pinned.versions["r"].startswith("4.6.")

    (r.folder / "lib" / "R" / "lib" / "libR.so").write_bytes(b"")
    doctor = cli("r", "doctor")
    assert doctor.status == 2
    assert "pcaparity r remove 4.6" in " ".join(doctor.out.split())

    for other in ("R-notes", "R-4.60"):
        (cache / other).mkdir()
    assert cli("r", "remove", "4.6").status == 0
    assert cli("r", "remove", "4.6").status == 2
    assert (cache / "R-4.60").exists()
    assert cli("r", "remove", "--all").status == 0
    assert [path.name for path in cache.glob("R-*")] == ["R-notes"]


def test_a_package_that_cannot_be_had_is_named_and_leaves_nothing(cache, mirror, condarc, cli):
    condarc(f"channel_alias: {mirror.address}")
    run = cli("r", "install", "4.9", "--with", "r-absent")
    assert run.status == 2
    assert "Could not install R 4.9 with r-absent" in run.err
    assert not list(cache.glob("R-*"))


def test_a_download_that_is_no_working_r_does_not_count_as_installed(cache, mirror, condarc, cli):
    condarc(f"channel_alias: {mirror.address}")
    run = cli("r", "install", "4.10")
    assert (run.status, "R could not start" in run.err) == (2, True)
    assert not list(cache.glob("R-*"))


def test_an_installed_r_needs_no_channel(r, mirror, condarc, cli):
    condarc(f"channel_alias: {mirror.address}")
    mirror.login = "someone else"
    assert connect("4.5") is r
    assert cli("r", "install", "4.5").status == 0
    assert mirror.asked == []
    run = cli("r", "install")
    assert (run.status, "is installed in" in run.out, "401" in run.err) == (0, True, True)


def test_the_manifest_of_an_earlier_release_means_an_r_with_rpy2(cache):
    (cache / "R-4.4").mkdir(parents=True)
    (cache / "R-4.4" / "pcaparity.json").write_text('{"version": "4.4", "packages": []}')
    assert private.obtain([None], rpy2=True) == [private.PrivateR("4.4")]


def test_an_r_with_more_packages_serves_a_request_for_fewer(r_packages, monkeypatch):
    monkeypatch.setenv("PCAPARITY_OFFLINE", "1")
    assert connect("4.5", ["R-FactoMineR"]).run("requireNamespace('FactoMineR')")[0]


def test_offline_forbids_the_download_and_gives_the_command(cache, monkeypatch):
    monkeypatch.setenv("PCAPARITY_OFFLINE", "1")
    with pytest.raises(RError, match=r"PCAPARITY_OFFLINE.*`pcaparity r install 4.1 --with r-vegan`"):
        connect("4.1", ["r-vegan"])
    assert not cache.exists()


@pytest.mark.parametrize("version", ["4.5.3", "4", "../4.5", "", "*"])
def test_a_version_is_two_numbers(cache, version):
    for action in (connect, private.remove):
        with pytest.raises(InputError, match="Give two numbers"):
            action(version)


@pytest.mark.parametrize("package", ["other::r-vegan", "r-vegan >=2", "--help"])
def test_a_package_is_a_bare_name(cache, package):
    with pytest.raises(InputError, match="not the name of a conda-forge package"):
        connect("4.5", [package])


def test_an_unwritable_cache_gives_the_remedy(cache, mirror, condarc, cli):
    condarc(f"channel_alias: {mirror.address}")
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
