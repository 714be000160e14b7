import json
import re
import subprocess
import sys

import pytest

from pcaparity.checking.cases import recorded_cases
from pcaparity.records.record import Record
from pcaparity.records.record_file import RecordFile, read_records, write_records

PRELUDE = """
import numpy as np, pandas as pd, pytest
import pcaparity as pp
from pcaparity.testing import assert_pca_equal
x = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 3)), columns=["height", "weight", "age"])
"""
ONE_CALL = "def test_one(r_pca): assert_pca_equal(pp.prcomp(x, scale=True), r_pca.prcomp(x, scale=True))\n"
TWO_CALLS = "def test_one(r_pca): r_pca.prcomp(x, scale=True); r_pca.eigen_pca(x)\n"
MANY = """
@pytest.mark.parametrize("scale", [True, False], ids=["a/b", "A/B"])
def test_routes(r_pca, scale):
    assert_pca_equal(pp.prcomp(x, scale=scale), r_pca.prcomp(x, scale=scale))
    assert_pca_equal(pp.eigen_pca(x, scale=scale), r_pca.eigen_pca(x, scale=scale))
    assert_pca_equal(pp.princomp(x, cor=scale), r_pca.princomp(x, cor=scale))

class TestMore:
    def test_routes(self, r_pca):
        centre = x.median()[::-1]
        assert_pca_equal(pp.prcomp(x, center=centre, rank=2), r_pca.prcomp(x, center=centre, rank=2))
        assert_pca_equal(pp.princomp(covmat=x.cov()), r_pca.princomp(covmat=x.cov()))

def test_changes_its_input(r_pca):
    y = x.to_numpy().copy()
    expected = r_pca.prcomp(y)
    y -= y.mean(axis=0)
    assert_pca_equal(pp.prcomp(y), expected)
"""


class Project:
    """A user's project with one test module."""

    def __init__(self, folder, capsys):
        self.folder, self._capsys = folder, capsys

    @property
    def records(self):
        return sorted(self.folder.glob("pca_records/*/*.json"))

    def write(self, code):
        (self.folder / "test_mine.py").write_text(PRELUDE + code)

    def run(self, *arguments):
        """In this process, which spares the imports and shares the R session."""
        sys.modules.pop("test_mine", None)
        status = pytest.main(["-q", "-p", "pcaparity", "-p", "no:unraisableexception", *arguments])
        return status, self._capsys.readouterr().out


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # other packages' plugins are slow to load
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "pytest.ini").write_text("[pytest]\n")
    yield Project(tmp_path, capsys)
    sys.modules.pop("test_mine", None)


@pytest.fixture
def recorded(r, project):
    project.write(ONE_CALL)
    assert project.run("--pca-record")[0] == 0
    return project


def test_it_is_active_once_installed(request):
    assert request.config.pluginmanager.has_plugin("pcaparity")


def test_a_run_that_does_not_use_it_loads_almost_nothing(project):
    (project.folder / "test_plain.py").write_text(
        "import sys\n"
        "def test_it():\n"
        "    ours = {name for name in sys.modules if name.startswith(('pcaparity', 'numpy', 'pandas'))}\n"
        "    assert ours == {'pcaparity', 'pcaparity.version', 'pcaparity.pytest_plugin'}\n"
    )
    run = subprocess.run([sys.executable, "-m", "pytest", "-p", "pcaparity"], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


def test_record_and_replay_under_xdist_with_no_r(r, project, monkeypatch):
    project.write(MANY + TWO_CALLS + ONE_CALL.replace("test_one", "test_retired"))
    assert project.run("--pca-record", "-p", "xdist", "-n", "2")[0] == 0
    assert len({path.name.lower() for path in project.records}) == 6
    monkeypatch.setenv("PCAPARITY_OFFLINE", "1")
    monkeypatch.setenv("PCAPARITY_CACHE", str(project.folder / "empty"))
    project.write(MANY + ONE_CALL)
    status, out = project.run("-p", "xdist", "-n", "2")
    assert (status, "5 passed" in out) == (0, True)
    assert re.search(r"whose test is gone: .*test_retired.json", out)
    assert re.search(r"drops: reference_eigen_pca\(x\) in .*test_one.json", out)
    assert out.count("Unused record") == 2


def test_a_record_is_small_says_what_it_is_and_is_stable(recorded):
    (path,) = recorded.records
    before = path.read_bytes()
    content = json.loads(before)
    assert path.relative_to(recorded.folder).as_posix() == "pca_records/test_mine/test_one.json"
    assert (content["format"], content["records"][0]["call"]) == (1, "reference_prcomp(x, scale = TRUE)")
    assert len(before) < 3000
    assert recorded.run("--pca-record", "--pca-r", "3.6")[0] == 0
    assert path.read_bytes() == before


def test_a_missing_record_fails_with_the_remedy(project):
    project.write(ONE_CALL)
    status, out = project.run()
    assert status == 1
    assert "is missing" in out
    assert "pytest --pca-record test_mine.py::test_one" in out
    assert not project.records


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("x.iloc[2, 1] += 1e-12\n" + ONE_CALL, "is stale: 1 of the 36 values of x changed; x[2, 1]"),
        (ONE_CALL.replace("scale=True", "rank=2"), "now asks reference_prcomp(x, rank = 2)"),
        (TWO_CALLS, "no record of this further call, reference_eigen_pca(x)"),
    ],
)
def test_a_stale_record_fails_until_it_is_recorded_again(recorded, code, words):
    recorded.write(code)
    status, out = recorded.run()
    assert (status, words in out, "--pca-record" in out) == (1, True, True)
    assert recorded.run("--pca-record")[0] == 0
    status, out = recorded.run()
    assert (status, "Unused" in out) == (0, False)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_another_platforms_last_bit_is_not_stale(r, project, dtype):
    project.write(f"x = x.astype('{dtype}')\n" + ONE_CALL)
    assert project.run("--pca-record")[0] == 0
    project.write(f"x = np.nextafter(x.astype('{dtype}'), np.{dtype}(9))\n" + ONE_CALL)
    assert project.run()[0] == 0


def test_a_damaged_record_fails_until_it_is_recorded_again(recorded):
    (path,) = recorded.records
    path.write_text("<<<<<<< HEAD\n" + path.read_text())
    status, out = recorded.run()
    assert (status, "is damaged" in out, "--pca-record" in out) == (1, True, True)
    assert recorded.run("--pca-record")[0] == recorded.run()[0] == 0


def test_live_finds_a_record_that_r_disagrees_with(recorded):
    assert recorded.run("--pca-live")[0] == 0
    (path,) = recorded.records
    (record,) = read_records(path).records
    wrong = Record(record.question, {**record.answer, "sdev": record.answer["sdev"] * 1.01}, record.versions)
    write_records(path, RecordFile("test_one", [wrong]))
    before = path.read_bytes()
    status, out = recorded.run("--pca-live")
    assert (status, "disagrees with the record" in out, path.read_bytes()) == (1, True, before)
    assert recorded.run("--pca-record")[0] == recorded.run()[0] == 0


def test_a_recording_that_stops_early_loses_nothing(r, project):
    project.write(TWO_CALLS)
    project.run("--pca-record")
    before = project.records[0].read_bytes()
    project.write(TWO_CALLS.replace(";", "; assert False;"))
    assert project.run("--pca-record")[0] == 1
    assert project.records[0].read_bytes() == before


def test_only_records_that_are_really_unused_are_reported(recorded):
    recorded.write(ONE_CALL + "def test_other(): pass\n")
    for selection in ([], ["-k", "other"], ["test_mine.py::test_other"]):
        assert "Unused" not in recorded.run(*selection)[1]
    recorded.write("@pytest.mark.skip\n" + ONE_CALL)
    assert "Unused" not in recorded.run()[1]
    recorded.write("def test_one(): pass\n")
    assert "no longer asks R" in recorded.run()[1]
    (recorded.folder / "pca_records" / "test_mine").rename(recorded.folder / "pca_records" / "test_deleted")
    assert "whose test is gone" in recorded.run()[1]


def test_a_failure_shows_cells_by_label_and_the_audits_cause(recorded):
    recorded.write(ONE_CALL.replace("pp.prcomp(x, scale=True)", "pp.prcomp(x)"))
    status, out = recorded.run()
    assert status == 1
    assert re.search(r"loading of (height|weight|age) on PC\d", out)
    assert "Cause (scaling)" in out


def test_an_r_habit_gets_our_spelling(project):
    project.write("def test_one(r_pca): r_pca.prcomp(x, scale_=True)\n")
    assert "Write scale= instead" in project.run()[1]


def test_the_seeded_cases_as_a_parametrisation(project):
    project.write(
        "def test_suite(r_pca_case):\n"
        "    case = r_pca_case\n"
        "    fit = pp.prcomp(case.x, center=case.center, scale=case.scale or case.name == 'iris')\n"
        "    assert_pca_equal(fit, case.expected)\n"
    )
    total = sum(case.is_plain for case in recorded_cases().values())
    status, out = project.run()
    assert (status, f"1 failed, {total - 1} passed" in out, "Cause (scaling)" in out) == (1, True, True)
    (project.folder / "known.txt").write_text("iris  # we always scale flowers\nties\n")
    (project.folder / "pytest.ini").write_text("[pytest]\npca_known_deviations = known.txt\n")
    status, out = project.run("-k", "iris or ties")
    assert (status, "1 xfailed" in out) == (0, True)
    assert "test_suite[ties] is listed as a known deviation, but now passes" in out


@pytest.mark.parametrize("arguments", [["--pca-record", "--pca-live"], ["--pca-r", "4.5"]])
def test_options_that_make_no_sense_are_refused(project, arguments):
    assert project.run(*arguments)[0] == pytest.ExitCode.USAGE_ERROR


def test_fewer_components_than_r_fail_unless_declared(project):
    project.write(
        "def first_two(case): return {'sdev': case.expected.sdev[:2]}\n"
        "def test_silent(r_pca_case): assert_pca_equal(first_two(r_pca_case), r_pca_case.expected)\n"
        "def test_declared(r_pca_case): assert_pca_equal(first_two(r_pca_case), r_pca_case.expected, components=2)\n"
    )
    out = project.run("-k", "iris")[1]
    assert "R has 4 components, but it returned sdev for 2" in out
    assert "1 failed, 1 passed" in out
