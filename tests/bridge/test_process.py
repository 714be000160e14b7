"""A child's whole family ends with it, however it ends."""

import os
import subprocess
import sys

import psutil
import pytest
from processes import wait_until, wait_until_gone

from pcaparity.bridge.process import Child

# Each says its id. One has a parent that has gone, one a session of its own, and one none of our environment.
FAMILY = """
import os, subprocess, sys, time
def start(role, **options):
    return subprocess.Popen([sys.executable, "-S", __file__, role], **options)
role = sys.argv[1]
if role == "child":
    start("leaver").wait()
    start("parent", env={})
if role == "leaver":
    start("orphan", start_new_session=True)
    sys.exit()
if role == "parent":
    start("great-grandchild")
os.write(1, b"%d\\n" % os.getpid())
time.sleep(120)
"""
STARTER = """
import os, sys, time
from pcaparity.bridge.process import Child
with Child(sys.argv[2:], os.environ, sys.argv[1]):
    time.sleep(120)
"""


@pytest.fixture
def command(tmp_path):
    (tmp_path / "family.py").write_text(FAMILY)
    return [sys.executable, "-S", tmp_path / "family.py", "child"]


def members(process):
    pids = [int(process.stdout.readline()) for _ in range(4)]
    assert all(map(psutil.pid_exists, pids))
    return pids


def test_the_family_ends_with_the_block_and_another_family_does_not(command, tmp_path):
    before = set(psutil.Process().children())
    with Child(command, os.environ, tmp_path, stdout=subprocess.PIPE) as other:
        with Child(command, os.environ, tmp_path, stdout=subprocess.PIPE) as process:
            pids, others = members(process), members(other)
        wait_until_gone(*pids)
        assert all(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE for pid in others)
    assert set(psutil.Process().children()) <= before


def test_the_family_and_its_folder_go_when_their_starter_is_killed(command, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    with subprocess.Popen([sys.executable, "-c", STARTER, scratch, *command], stdout=subprocess.PIPE) as starter:
        try:
            pids = members(starter)
        finally:
            starter.kill()
    wait_until_gone(*pids)
    wait_until(lambda: not scratch.exists(), seconds=10)
