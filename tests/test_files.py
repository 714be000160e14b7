import os
from pathlib import Path

import pytest

from pcaparity.errors import InputError, OutputError
from pcaparity.files import require_complete, written_together, written_whole

NAMES = ["a", "b", "c"]


def write(folder, text):
    with written_together(folder, NAMES) as drafts:
        for name in NAMES:
            (drafts / name).write_text(text)


def contents(folder):
    return {path.name: path.is_file() and path.read_text() for path in folder.iterdir()}


def stop_at_rename(monkeypatch, number, stop):
    rename, calls = Path.replace, iter(range(100))
    monkeypatch.setattr(Path, "replace", lambda *paths: stop() if next(calls) == number else rename(*paths))


def test_one_file_is_written_whole_or_not_at_all(saved, tmp_path):
    path = saved("old")
    with pytest.raises(ZeroDivisionError), written_whole(path) as draft:
        draft.write_text("new") / 0
    with pytest.raises(OutputError, match="is an input"), written_whole(path, inputs=[path]):
        pass
    with pytest.raises(OutputError, match="Cannot write"), written_whole(path / "inside a file.csv"):
        pass
    assert contents(tmp_path) == {"table.csv": "old"}


def test_a_failure_leaves_no_new_folder(tmp_path):
    with pytest.raises(OutputError, match="Cannot write"), written_together(tmp_path / "x" / "y", NAMES) as drafts:
        (drafts / "a").write_text("the others are never written")
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("number", range(6))
def test_an_interrupt_between_renames_restores_the_old_files(number, tmp_path, monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    write(tmp_path, "old")
    stop_at_rename(monkeypatch, number, interrupt)
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path, "new")
    assert contents(tmp_path) == dict.fromkeys(NAMES, "old")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("number", range(7))
def test_a_kill_between_renames_mixes_nothing_and_is_noticed(number, tmp_path, monkeypatch):
    write(tmp_path, "old")
    if not (child := os.fork()):
        try:
            stop_at_rename(monkeypatch, number, lambda: os.kill(os.getpid(), 9))
            write(tmp_path, "new")
        finally:
            os._exit(0)
    assert os.waitpid(child, 0)[1] == 9
    assert not {"old", "new"} <= set(contents(tmp_path).values())
    with pytest.raises(InputError, match="incomplete"):
        require_complete(tmp_path)
    write(tmp_path, "again")
    assert contents(tmp_path) == dict.fromkeys(NAMES, "again")
