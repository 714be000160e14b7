"""Writing a file, or several files of a folder, whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from pcaparity.errors import InputError, OutputError

_DRAFTS = ".pcaparity-draft-"  # followed by the id of the process that is writing
_REPLACED = ".pcaparity-replaced"  # holds the old files, and exists only while new ones take their place


def refuse_overwriting(path: Path, inputs: Iterable[Path]) -> None:
    """Raise if `path` is one of the inputs, under any name."""
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise OutputError(f"{path} is an input of this command. Choose another name for the output.")


@contextmanager
def written_whole(path: Path, *, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a draft path to write to. It becomes `path` only if the block ends without an error."""
    refuse_overwriting(path, inputs)
    draft = path.parent / f".{secrets.token_hex(6)}{path.suffix}"
    try:
        with _reported(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            yield draft
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def written_together(folder: Path, names: Sequence[str]) -> Iterator[Path]:
    """Yield a hidden folder in which to write the named files. They all move to `folder`, or none does.

    Nothing else in `folder` is touched. The first name is the last to be removed and the first to arrive.
    """
    drafts = folder / f"{_DRAFTS}{os.getpid()}"
    created = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        with _reported(folder):
            _remove_abandoned_drafts(folder)
            drafts.mkdir(parents=True)
            yield drafts
            _swap(folder, drafts, names)
    finally:
        shutil.rmtree(drafts, ignore_errors=True)
        for path in created:
            with suppress(OSError):  # it is not empty if the files were written
                path.rmdir()


def require_complete(folder: Path) -> None:
    """Raise if the process that wrote this folder was killed between two of its files."""
    if (folder / _REPLACED).exists():
        raise InputError(f"{folder} is incomplete: the command that wrote it was stopped. Run that command again.")


def _swap(folder: Path, drafts: Path, names: Sequence[str]) -> None:
    """All old files leave before a new one arrives, so that even a kill cannot mix the two."""
    replaced = folder / _REPLACED
    unfinished = replaced.exists()
    moves = [(folder / name, replaced / name) for name in reversed(names) if (folder / name).exists()]
    moves += [(drafts / name, folder / name) for name in names]
    started = 0
    try:
        replaced.mkdir(exist_ok=True)
        for source, target in moves:
            started += 1
            source.replace(target)
    except BaseException:
        for source, target in reversed(moves[:started]):
            if target.exists() and not source.exists():
                target.replace(source)
        if not unfinished:
            shutil.rmtree(replaced, ignore_errors=True)
        raise
    replaced.replace(drafts / _REPLACED)


def _remove_abandoned_drafts(folder: Path) -> None:
    import psutil

    for drafts in folder.glob(f"{_DRAFTS}*"):
        writer = drafts.name.removeprefix(_DRAFTS)
        if writer.isdecimal() and (int(writer) == os.getpid() or not psutil.pid_exists(int(writer))):
            shutil.rmtree(drafts, ignore_errors=True)


@contextmanager
def _reported(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(
            f"Cannot write {path}: {error.strerror or error}. Choose a folder that is writable and has room."
        ) from error
