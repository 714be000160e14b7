import os
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure

import pcaparity as pp
from pcaparity.lessons import NAMES, r_side
from pcaparity.lessons.lesson import load
from pcaparity.lessons.teach import teach
from pcaparity.views.document import Code, Picture, SideBySide

each_lesson = pytest.mark.parametrize("name", NAMES)


@each_lesson
def test_a_lesson_holds_and_has_its_pictures_and_exercises(cli, name, tmp_path):
    done = cli("demo", name, "--report", tmp_path / "r.html")
    assert done.status == 0, done.out + done.err
    pictures = sum(bool(step.picture) for step in load(name).steps)
    assert (tmp_path / "r.html").read_text(encoding="utf-8").count("<figure>") == pictures > 0
    assert re.findall(r"^Exercise (\d)", done.out, re.MULTILINE) in (["1", "2"], ["1", "2", "3"])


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


def test_the_sklearn_lesson_lines_up_with_whichever_signs_r_returns():
    lesson = load("sklearn")
    side = r_side.recorded(lesson)
    negated = {name: -np.array(side.values[name]) for name in ("scores", "rotation")}
    fit = side.values["fit"] | {"x": negated["scores"], "rotation": negated["rotation"]}
    assert teach(lesson, replace(side, values=side.values | negated | {"fit": fit}), live=True).ok


# A lesson's own claims hold for any solver's signs. These tests hold it to the signs that its text describes.
@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("parity", [r"PC3\s+(\[.*\]\s+)?1 +-1 +1\b", r"\[ 1\. -1\.  1\.\]"]),
        ("sklearn", [r"\[ 1\. -1\.  1\. -1\.\] signs"]),
        (
            "pitfalls",
            [
                r"\[2\.14\d+ 0\.08\d+ +0\.77\d+\] eig\n +\[0\.08\d+ +0\.77\d+ 2\.14\d+\] eigh",
                r"\[0\.66.*\] eig\n +\[-0\.66.*\] eigh",
            ],
        ),
    ],
)
def test_the_promised_differences_show(cli, name, lines):
    printed = cli("demo", name).out
    assert [line for line in lines if not re.search(line, printed)] == []


def test_no_p_value_is_printed_as_zero(cli):
    printed = cli("demo", "batches").out
    assert "adjust=series" in printed
    assert re.search(r"\de-\d\d", printed)
    assert not re.search(r"\b0\.0+\b", printed)


def test_the_outlier_has_one_number_in_the_text_and_in_the_plot():
    lesson = load("pitfalls")
    blocks = teach(lesson, r_side.recorded(lesson), live=False).document.blocks
    figure = Figure()
    [block for block in blocks if isinstance(block, Picture)][-1].draw(figure.add_subplot())
    assert [text.get_text() for text in figure.axes[0].texts] == ["3"]
    prose = " ".join(f"{step.text} {step.picture}" for step in lesson.steps[-2:])
    assert set(re.findall(r"[Rr]ow (\d+)", prose)) == {"3"}


@pytest.mark.parametrize(("right", "wrong"), [("sd=2", "sd=2.000001"), ("x, scale=True", "x"), ("W * signs", "W")])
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
    code = "".join(step.r + step.script for step in load(name).steps)
    assert max(map(len, code.splitlines())) <= 57


@each_lesson
def test_prose_has_nothing_that_a_notebook_would_take_for_markup(name):
    lesson = load(name)
    prose = " ".join(part.text for part in (lesson, *lesson.steps, *lesson.exercises))
    assert not re.search(r"[$*_<`]", re.sub(r"`[^`]+`", "", prose))


def test_teaching_leaves_numpys_printing_alone(cli):
    before = np.get_printoptions()
    cli("demo")
    assert np.get_printoptions() == before


def test_an_unknown_lesson_lists_the_known(cli):
    done = cli("demo", "algebra")
    assert done.status == 2
    assert "'geometry'" in done.err


def test_the_terminal_says_where_each_picture_is(cli):
    assert cli("demo", "geometry").out.count("Picture (add --report FILE.html): ") == 4


@pytest.mark.parametrize("name", ["sklearn", "batches"])
def test_a_printed_sentence_is_wrapped_and_a_table_is_not(name):
    lesson = load(name)
    blocks = teach(lesson, r_side.recorded(lesson), live=False).document.blocks
    codes = [block.right if isinstance(block, SideBySide) else block for block in blocks]
    printed = "\n".join(code.text for code in codes if isinstance(code, Code) and code.title == "Python prints")
    assert max(map(len, printed.splitlines())) <= 62
    assert re.search(r"^ +(PC\d +){3,4}PC\d\n\S", printed, re.MULTILINE)
