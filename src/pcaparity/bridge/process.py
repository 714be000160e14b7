"""Child processes that leave nothing behind."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import uuid
import weakref
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pcaparity.bridge import family

# Out of reach of the terminal's Ctrl-C. Each system ignores the other's setting.
_DETACHED: dict[str, Any] = {
    "start_new_session": True,
    "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
}


class Child:
    """A program that ends, with all that it started, when its `with` block does or when this process dies.

    If this process dies, the folder `scratch` is deleted too. `options` are those of `subprocess.Popen`.
    """

    def __init__(
        self, command: Sequence[str | Path], environment: Mapping[str, str], scratch: Path, **options: Any
    ) -> None:
        self._mark, self._began = f"PCAPARITY_CHILD_{uuid.uuid4().hex.upper()}", time.time()
        self._guardian = subprocess.Popen(
            [sys.executable, "-P", family.__file__, self._mark, scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            **_DETACHED,
        )
        try:
            self.process: subprocess.Popen[bytes] = subprocess.Popen(
                command, env={**environment, self._mark: "1"}, **{"stdin": subprocess.DEVNULL, **options}
            )
        except BaseException:
            _close(self._guardian)
            raise

    def kill(self) -> None:
        # The id of a process that has been waited for may already be another's.
        running = [self.process.pid] if self.process.returncode is None else []
        family.end_family(self._mark, self._began, *running)

    def end(self) -> None:
        self.kill()
        _close(self.process)
        _close(self._guardian)

    def __enter__(self) -> subprocess.Popen[bytes]:
        return self.process

    def __exit__(self, *_: object) -> None:
        self.end()


class Worker:
    """A child that answers requests with `worker.serve`. It ends with this object, or with this process."""

    def __init__(self, command: Sequence[str | Path], environment: Mapping[str, str], *, cwd: Path | None) -> None:
        """With no `cwd` it works in a scratch folder, which also stands in for a HOME that is not given."""
        folder = Path(tempfile.mkdtemp(prefix="pcaparity-"))
        self._log = folder / "output"
        self._owner = os.getpid()
        try:
            with self._log.open("wb") as log:
                self._child = Child(
                    command,
                    {"HOME": str(folder), **environment, "TMPDIR": str(folder)},
                    folder,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    cwd=cwd or folder,
                    **_DETACHED,
                )
        except OSError as error:
            shutil.rmtree(folder)
            raise ChildProcessError(f"could not start ({command[0]}: {error.strerror})") from error
        self.end = weakref.finalize(self, _dismiss, self._child, folder, self._owner)

    @property
    def usable(self) -> bool:
        """A forked copy of this process must not share its parent's worker."""
        return self._owner == os.getpid() and self._child.process.poll() is None

    def ask(self, request: Any, seconds: float) -> Any:
        """The reply. After a TimeoutError, a ChildProcessError or Ctrl-C, the worker is gone."""
        try:
            return self._exchange(request, seconds)
        except BaseException:
            self.end()
            raise

    def _exchange(self, request: Any, seconds: float) -> Any:
        process, late = self._child.process, threading.Event()
        assert process.stdin
        assert process.stdout

        def give_up() -> None:
            late.set()
            self._child.kill()

        timer = threading.Timer(seconds, give_up)
        timer.daemon = True
        timer.start()
        try:
            pickle.dump(request, process.stdin, protocol=5)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except EOFError, OSError, pickle.UnpicklingError:  # A broken pipe is a plain OSError on Windows.
            if late.is_set():
                raise TimeoutError(f"did not answer in {seconds:g} s") from None
            raise ChildProcessError(describe_end(process.wait(), self._log.read_bytes())) from None
        finally:
            timer.cancel()


def describe_end(status: int, output: bytes) -> str:
    """'stopped (exit status 1)', then the last lines that it printed, where the complaint usually is."""
    how = f"exit status {status}" if status >= 0 else signal.strsignal(-status)
    lines = final_lines(output)
    return "\n".join([f"stopped ({how})" + ":" * bool(lines), *lines])


def final_lines(output: bytes) -> list[str]:
    return [line for line in output[-2000:].decode(errors="replace").splitlines() if line.strip()][-8:]


def _close(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()


def _dismiss(child: Child, folder: Path, owner: int) -> None:
    if owner == os.getpid():
        child.end()
        shutil.rmtree(folder, ignore_errors=True)
