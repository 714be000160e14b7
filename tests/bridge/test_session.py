import multiprocessing
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from processes import wait_until, wait_until_gone

from pcaparity.bridge.connect import connect
from pcaparity.bridge.private import cache_folder, installed
from pcaparity.bridge.session import RCodeError, Session
from pcaparity.errors import InputError, RError

pytestmark = pytest.mark.live


@pytest.fixture(params=["3.6", "4.5"])
def any_r(request):
    return connect(request.param)


@pytest.fixture
def own_r(any_r):
    """A session that a test may break."""
    session = Session(any_r.launcher)
    yield session
    session.close()


def pid_of(session):
    return int(session.run("Sys.getpid()")[0])


def test_a_version_is_that_version_and_its_process_is_reused():
    for version in ("3.6", "4.5"):
        assert connect(version).versions["r"].startswith(f"{version}.")
        assert pid_of(connect(version)) == pid_of(connect(version))


@pytest.mark.parametrize("order", "CF")
def test_numbers_cross_bit_for_bit(any_r, order):
    x = np.array(np.random.default_rng(0).normal(size=(700, 3)), order=order)
    x[:2] = [[5e-324, -0.0, np.inf], [np.nan, 1.7976931348623157e308, 0.1]]
    back = any_r.run("list(x, x[700, 2])", x=x)
    assert back[0].tobytes() == x.tobytes()
    assert back[1] == x[699, 1]


def test_tables_keep_their_labels_and_types(any_r):
    frame = pd.DataFrame({"批次": [1.5, 2.5], "ok": [True, False], "name": ["é", None]}, index=["甲", "b"])
    back = any_r.run(
        "list(frame = x, matrix = as.matrix(x[1]), named = c(a = 1L), gaps = c(1L, NA), none = NULL)", x=frame
    )
    pd.testing.assert_frame_equal(back["frame"], frame, check_dtype=False, check_index_type=False)
    assert back["matrix"].to_dict() == {"批次": {"甲": 1.5, "b": 2.5}}
    assert back["named"].to_dict() == {"a": 1}
    np.testing.assert_array_equal(back["gaps"], [1, np.nan])
    assert back["none"] is None


def test_text_is_never_code(any_r):
    text = '"); stop("ran"); ("`\\'
    assert list(any_r.call("identity", x=text)) == [text]
    assert list(any_r.call("names", x={text: 1})) == [text]


def test_printing_and_reading_do_not_disturb_the_protocol(any_r):
    code = 'print(1:50000); message("m"); warning("w"); system("echo out; cat"); readLines("stdin"); 42'
    assert any_r.run(code) == 42
    assert any_r.printed("x + 1; invisible(3); cat('done')", x=1) == "[1] 2\ndone"


def test_an_error_has_rs_message_and_spares_the_process(any_r):
    before = pid_of(any_r)
    with pytest.raises(RCodeError, match="cannot rescale a constant/zero column"):
        any_r.call("reference_prcomp", x=np.ones((3, 2)), scale=True)
    assert pid_of(any_r) == before


@pytest.mark.parametrize("code", ["tools::pskill(Sys.getpid(), 11); Sys.sleep(5)", "quit(status = 3)"])
def test_a_crash_is_our_error_and_the_next_call_works(own_r, code):
    pid = pid_of(own_r)
    with pytest.raises(RError, match="R stopped"):
        own_r.run(code)
    assert not psutil.pid_exists(pid)
    assert own_r.run("1 + 1") == 2


def test_a_time_out_ends_r_its_children_and_its_files(r, monkeypatch):
    session = Session(r.launcher)
    pid, folder = pid_of(session), Path(session.run("tempdir()")[0])
    child = int(session.run("system('sleep 60 >/dev/null & echo $!', intern = TRUE)")[0])
    monkeypatch.setenv("PCAPARITY_R_TIMEOUT", "0.2")
    with pytest.raises(RError, match=r"did not answer in 0.2 s.*PCAPARITY_R_TIMEOUT"):
        session.run("repeat {}")
    wait_until_gone(pid, child)
    assert not folder.exists()


@pytest.mark.parametrize("value", ["soon", "0", "nan"])
def test_a_bad_time_limit_is_named(r, monkeypatch, value):
    monkeypatch.setenv("PCAPARITY_R_TIMEOUT", value)
    with pytest.raises(InputError, match="positive number of seconds"):
        r.run("1")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_busy_r_does_not_outlive_its_caller(r, tmp_path, how):
    note = tmp_path / "pid"
    script = (
        "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from pcaparity.bridge.connect import connect\n"
        "connect('4.5').run('cat(Sys.getpid(), tempdir(), file = note); repeat {}', note=sys.argv[1])"
    )
    with subprocess.Popen([sys.executable, "-c", script, note], stderr=subprocess.DEVNULL) as caller:
        try:
            wait_until(lambda: note.exists() and note.read_text())
        finally:
            caller.send_signal(how)
    pid, folder = note.read_text().split(maxsplit=1)
    wait_until_gone(int(pid))
    wait_until(lambda: not Path(folder).exists(), seconds=10)


def test_threads_get_their_own_answers(r):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda i: r.run("2 * i", i=i)[0], range(40))) == list(range(0, 80, 2))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_caller_gets_its_own_r(r):
    ours = pid_of(r)
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(pid_of(r) == ours))
    child.start()
    child.join()
    assert child.exitcode == 0
    assert pid_of(r) == ours


def test_the_users_r_settings_do_not_reach_a_private_r(any_r, tmp_path):
    (tmp_path / ".Rprofile").write_text("prcomp <- function(...) stop('profile was read')\n")
    (tmp_path / ".Renviron").write_text("R_DEFAULT_PACKAGES=NULL\n")
    (tmp_path / "rpy2.py").write_text("raise SystemExit\n")
    places = dict.fromkeys(["HOME", "R_HOME", "R_LIBS", "R_LIBS_USER", "PYTHONPATH"], str(tmp_path))
    profiles = dict.fromkeys(["R_PROFILE", "R_PROFILE_USER"], str(tmp_path / ".Rprofile"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PCAPARITY_CACHE", str(cache_folder()))
        patch.chdir(tmp_path)
        for name, value in {**places, **profiles, "R_DEFAULT_PACKAGES": "NULL"}.items():
            patch.setenv(name, value)
        version = any_r.versions["r"][:3]
        session = Session(next(r for r in installed() if r.version == version).launcher)
        code = "list(prcomp(USArrests)$sdev, .libPaths())"
        sdev, libraries = session.run(code)
    np.testing.assert_array_equal(sdev, any_r.run(code)[0])
    assert str(tmp_path) not in libraries
