import os
import runpy
import subprocess
import sys
from dataclasses import replace

import pytest
from matplotlib import pyplot

import pcaparity as pp
from pcaparity.lessons import NAMES, r_side
from pcaparity.lessons.lesson import load
from pcaparity.lessons.teach import teach

each_lesson = pytest.mark.parametrize("name", NAMES)


@each_lesson
def test_a_lesson_holds_and_its_report_has_its_pictures(cli, name, tmp_path):
    done = cli("demo", name, "--report", tmp_path / "r.html")
    assert done.status == 0, done.out + done.err
    pictures = sum(bool(step.picture) for step in load(name).steps)
    assert (tmp_path / "r.html").read_text(encoding="utf-8").count("<svg") == pictures > 0


def test_the_default_is_the_textbook_case_and_needs_no_r_and_no_matplotlib(tmp_path):
    code = "import atexit, sys; atexit.register(lambda: print('matplotlib' in sys.modules)); import pcaparity.__main__"
    bare = os.environ | {"PATH": "", "PCAPARITY_OFFLINE": "1", "XDG_CACHE_HOME": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", code, "demo"], env=bare, capture_output=True, text=True, check=True)
    assert done.stdout.count("1.1505778 0.9801158 0.8693063") >= 3
    assert done.stdout.endswith("False\n")


@each_lesson
def test_live_r_agrees_too(r, name):
    lesson = load(name)
    assert teach(lesson, r_side.ask(lesson, r), live=True).ok


@pytest.mark.live
def test_live_says_so(cli):
    assert "(live)" in cli("demo", "geometry", "--live").out.splitlines()[0]


@each_lesson
@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
def test_the_written_scripts_run(r, cli, name, tmp_path):
    assert cli("demo", name, "--out", tmp_path).status == 0
    command = [r.rscript, "lesson.R"]
    in_r = subprocess.run(command, cwd=tmp_path, env=r.launcher.environment, capture_output=True, text=True, check=True)
    assert r_side.recorded(load(name)).printed[0].splitlines()[0] in in_r.stdout
    pyplot.switch_backend("agg")
    scope = runpy.run_path(tmp_path / "lesson.py")
    pyplot.close("all")
    in_record = pp.PCAResult(**r_side.recorded(load(name)).values["fit"])
    pp.testing.assert_pca_equal(scope["fit"], in_record)


@pytest.mark.parametrize(
    ("right", "wrong"), [("sd=2", "sd=2.000001"), ("x, scale=True", "x"), ("E * signs", "-E * signs")]
)
def test_a_wrong_step_turns_the_verdict(right, wrong):
    lesson = load("parity")
    spoilt = replace(lesson, steps=tuple(replace(s, python=s.python.replace(right, wrong)) for s in lesson.steps))
    taught = teach(spoilt, r_side.recorded(lesson), live=False)
    assert not taught.ok
    assert taught.document.verdict.tone == "bad"


def test_a_stale_record_is_refused_with_the_remedy():
    lesson = load("parity")
    with pytest.raises(pp.PcaparityError, match=r"python -m pcaparity\.lessons\.r_side"):
        r_side.recorded(replace(lesson, steps=lesson.steps[1:]))


@each_lesson
def test_code_fits_side_by_side(name):
    assert max(len(line) for step in load(name).steps for line in (step.r + step.python).splitlines()) <= 57


def test_a_teachers_edits_are_not_overwritten(cli, tmp_path):
    assert cli("demo", "--out", tmp_path).status == cli("demo", "--out", tmp_path).status == 0
    (tmp_path / "lesson.py").write_text("mine")
    assert cli("demo", "--out", tmp_path).status == 2
    assert (tmp_path / "lesson.py").read_text() == "mine"


def test_an_unknown_lesson_lists_the_known(cli):
    done = cli("demo", "algebra")
    assert done.status == 2
    assert "'geometry'" in done.err
