"""Whatever becomes of the output, the exit status tells the truth."""

import os
import subprocess
import sys
from pathlib import Path

CHECK = [sys.executable, "-m", "pcaparity", "check"]


def test_a_closed_pipe_leaves_the_verdict():
    reading, writing = os.pipe()
    os.close(reading)
    run = subprocess.run(CHECK, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (run.returncode, run.stderr) == (0, b"")


def test_a_full_disk_is_trouble():
    with Path("/dev/full").open("w") as full:
        run = subprocess.run([*CHECK, "--json"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert run.returncode == 2
    assert "No space left" in run.stderr


def test_a_terminal_that_knows_only_ascii():
    run = subprocess.run(CHECK, capture_output=True, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert run.returncode == 0
    assert run.stdout.startswith(b"The same as R")


def test_a_wrong_option_is_trouble(cli):
    assert cli("check", "--nonsense").status == 2


def test_a_fault_of_ours_is_trouble(cli, monkeypatch):
    monkeypatch.setattr("pcaparity.checking.check.recorded_cases", lambda: 1 / 0)
    run = cli("check")
    assert run.status == 2
    assert "fault in pcaparity" in run.err
