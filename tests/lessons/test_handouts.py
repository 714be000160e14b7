import os
import re
import runpy
import subprocess

import nbformat
import numpy as np
import pytest
from jupyter_client import KernelManager
from matplotlib import pyplot
from nbclient import NotebookClient

from pcaparity.lessons import NAMES, r_side
from pcaparity.lessons.handouts import handouts
from pcaparity.lessons.lesson import load

each_lesson = pytest.mark.parametrize("name", NAMES)
FILES = ["lesson.R", "lesson.ipynb", "lesson.py", "solutions.ipynb", "solutions.py"]


def files(name):
    lesson = load(name)
    return handouts(lesson, r_side.recorded(lesson))


def verdicts(printed):
    return re.findall(r"Exercise \d (is right|is not right|has no answer)", printed)


@pytest.fixture(scope="module")
def student(tmp_path_factory):
    """Runs cells in one kernel that is in an empty folder, can find no R, and may download none."""
    folder = tmp_path_factory.mktemp("student")
    bare = {"PATH": "", "PCAPARITY_OFFLINE": "1", "XDG_CACHE_HOME": str(folder), "IPYTHONDIR": str(folder)}
    environment = {key: value for key, value in os.environ.items() if key != "MPLBACKEND"} | bare
    kernel = KernelManager(kernel_name="python3", client_class="jupyter_client.asynchronous.AsyncKernelClient")
    kernel.start_kernel(cwd=folder, env=environment)

    def run(cells):
        notebook = nbformat.v4.new_notebook(cells=cells)
        client = NotebookClient(notebook, km=kernel, timeout=120)
        try:
            client.execute()
        finally:
            client.kc.stop_channels()
        return [output for cell in notebook.cells for output in cell.get("outputs", [])]

    yield run
    kernel.shutdown_kernel(now=True)


def steps_and_exercises(text):
    notebook = nbformat.reads(text, as_version=4)
    nbformat.validate(notebook)
    first = next(place for place, cell in enumerate(notebook.cells) if cell.source.startswith("## Exercises"))
    return notebook.cells[1:first], notebook.cells[first:]


@each_lesson
def test_the_notebooks_run_draw_and_mark(student, name):
    lesson, written = load(name), files(name)
    steps, unsolved = steps_and_exercises(written["lesson.ipynb"])
    same_steps, solved = steps_and_exercises(written["solutions.ipynb"])
    assert steps == same_steps  # so they need to run only once
    outputs = student([nbformat.v4.new_code_cell("%reset -f"), *steps, *unsolved]) + student(solved)
    shown = [output.get("data", {}) for output in outputs]
    assert sum("image/png" in data for data in shown) == sum(bool(step.picture) for step in lesson.steps)
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    marks = verdicts("\n".join(data.get("text/plain", "") for data in shown))
    assert [mark == "is right" for mark in marks] == [False] * len(lesson.exercises) + [True] * len(lesson.exercises)


@each_lesson
def test_the_notebook_has_rs_output_and_no_solution(name):
    lesson, written = load(name), files(name)
    notebook = "\n".join(cell.source for cell in nbformat.reads(written["lesson.ipynb"], as_version=4).cells)
    assert all(printed.rstrip() in notebook for printed in r_side.recorded(lesson).printed)
    for exercise in lesson.exercises:
        assert exercise.python in written["solutions.py"]
        assert exercise.python.splitlines()[-1] not in notebook + written["lesson.py"]


@each_lesson
@pytest.mark.parametrize("file", ["lesson.py", "solutions.py"])
@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
def test_a_python_script_runs_and_marks(name, file, saved, capsys):
    pyplot.switch_backend("agg")
    with np.printoptions():
        runpy.run_path(saved(files(name)[file], file))
    pyplot.close("all")
    marks = verdicts(capsys.readouterr().out)
    assert [mark == "is right" for mark in marks] == [file == "solutions.py"] * len(load(name).exercises)


@each_lesson
def test_the_r_script_runs(r, name, saved, tmp_path):
    command = [r.rscript, saved(files(name)["lesson.R"], "lesson.R")]
    in_r = subprocess.run(command, cwd=tmp_path, env=r.launcher.environment, capture_output=True, text=True, check=True)
    assert r_side.recorded(load(name)).printed[0].splitlines()[0] in in_r.stdout


def test_out_writes_every_file_and_can_be_repeated(cli, tmp_path):
    assert cli("demo", "--out", tmp_path).status == cli("demo", "--out", tmp_path).status == 0
    assert {path.name: path.read_text(encoding="utf-8") for path in tmp_path.iterdir()} == files("parity")
    assert sorted(files("parity")) == FILES


def test_the_page_for_the_class_does_not_say_where_the_solutions_are(cli, tmp_path):
    done = cli("demo", "--out", tmp_path / "week3", "--report", tmp_path / "page.html")
    assert re.search("week3.*solutions", done.err)
    assert not re.search("week3|solutions", (tmp_path / "page.html").read_text(encoding="utf-8"))


@pytest.mark.parametrize("file", FILES)
def test_nobodys_edits_are_overwritten(cli, tmp_path, file):
    (tmp_path / file).write_text("mine")
    done = cli("demo", "--out", tmp_path)
    assert (done.status, file in done.err) == (2, True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {file: "mine"}


def test_a_link_to_a_file_that_is_away_is_kept(cli, tmp_path):
    (tmp_path / "lesson.py").symlink_to(tmp_path / "unmounted" / "mine.py")
    assert cli("demo", "--out", tmp_path).status == 2
    assert [path.is_symlink() for path in tmp_path.iterdir()] == [True]
