"""`--out` replaces what pcaparity wrote, and nothing else."""

import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import pcaparity as pp
from pcaparity.io.fit_folder import FIT_FILES


def contents():
    return {str(path): path.is_file() and path.read_bytes() for path in Path("out").rglob("*")}


@pytest.fixture
def written(cli, assay):
    assert cli("pca", "assay.csv", "--out", "out").status == 0


def test_our_files_are_replaced_and_the_users_stay(cli, assay, written):
    Path("out/plots").mkdir()
    Path("out/plots/notes.txt").write_text("mine")
    assert cli("pca", "assay.csv", "--scale", "--rank", 2, "--out", "out").status == 0
    assert sorted(path.name for path in Path("out").iterdir()) == sorted(["plots", *FIT_FILES])
    assert Path("out/plots/notes.txt").read_text() == "mine"
    pp.testing.assert_pca_equal("out", pp.prcomp(pp.read_table("assay.csv"), scale=True, rank=2))


def test_a_folder_from_the_first_release_is_replaced(cli, assay):
    shutil.copytree(Path(__file__).parent / "out-0.1.0", "out")
    assert cli("pca", "assay.csv", "--out", "out").status == 0
    assert len(pd.read_csv("out/scores.csv")) == len(assay)


CHANGES = {
    "a column added": lambda text: text.replace("\n", ',"x"\n'),
    "rows removed": lambda text: "".join(text.splitlines(keepends=True)[:-5]),
    "saved by another program": lambda text: text.replace('"', ""),
    "other content": lambda text: "student,score\nAda,97\n",
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_file_is_kept(change, cli, written):
    Path("out/scores.csv").write_text(CHANGES[change](Path("out/scores.csv").read_text()))
    before, done = contents(), cli("pca", "assay.csv", "--scale", "--out", "out")
    assert (done.status, contents()) == (2, before)
    assert "holds scores.csv, which pcaparity did not write" in done.err


@pytest.mark.parametrize("scores", ["x", "round(x, 3)"])
def test_rs_scores_of_the_same_fit_are_kept(scores, r, cli, written):
    code = f"x <- prcomp(read.csv(data, row.names = 1)[1:6])$x; write.csv({scores}, path)"
    r.run(code, data=Path("assay.csv").resolve(), path=Path("out/scores.csv").resolve())
    before = contents()
    assert (cli("pca", "assay.csv", "--out", "out").status, contents()) == (2, before)


@pytest.mark.parametrize("name", ["sdev.csv", "scores.csv"])
def test_a_lone_file_in_our_layout_is_kept(name, cli, assay, saved):
    saved({"sdev.csv": '"component","sdev"\n', "scores.csv": '"","PC1"\n'}[name] + '"PC1",1.574\n', f"out/{name}")
    before = contents()
    assert (cli("pca", "assay.csv", "--out", "out").status, contents()) == (2, before)


def test_a_write_that_fails_changes_nothing(written):
    before = contents()
    done = subprocess.run(
        [sys.executable, "-m", "pcaparity", "pca", "assay.csv", "--scale", "--out", "out"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)),  # too small for the scores only
        capture_output=True,
        text=True,
    )
    assert (done.returncode, contents()) == (2, before)
    assert "Cannot write out" in done.stderr
