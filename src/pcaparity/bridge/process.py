"""Child processes that leave nothing behind."""

import os
import pickle
import shutil
import signal
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pcaparity.errors import PcaparityError


class Worker:
    """A child that answers requests with `worker.serve`. It ends with this object, or with this process."""

    def __init__(self, command: Sequence[str | Path], environment: Mapping[str, str], *, cwd: Path | None) -> None:
        """With no `cwd` it works in a scratch folder, which also stands in for a HOME that is not given."""
        folder = Path(tempfile.mkdtemp(prefix="pcaparity-"))
        self._log = folder / "output"
        self._owner = os.getpid()
        try:
            with self._log.open("wb") as log:
                self._process = subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    cwd=cwd or folder,
                    env={"HOME": str(folder), **environment, "TMPDIR": str(folder), "PCAPARITY_SCRATCH": str(folder)},
                    start_new_session=True,
                )
        except OSError as error:
            shutil.rmtree(folder)
            raise ChildProcessError(f"could not start ({command[0]}: {error.strerror})") from error
        self.end = weakref.finalize(self, _dismiss, self._process, folder, self._owner)

    @property
    def usable(self) -> bool:
        """A forked copy of this process must not share its parent's worker."""
        return self._owner == os.getpid() and self._process.poll() is None

    def ask(self, request: Any, seconds: float) -> Any:
        """The reply. After a TimeoutError, a ChildProcessError or Ctrl-C, the worker is gone."""
        try:
            return self._exchange(request, seconds)
        except BaseException:
            self.end()
            raise

    def _exchange(self, request: Any, seconds: float) -> Any:
        process, late = self._process, threading.Event()
        assert process.stdin
        assert process.stdout

        def give_up() -> None:
            late.set()
            _kill_group(process)

        timer = threading.Timer(seconds, give_up)
        timer.daemon = True
        timer.start()
        try:
            pickle.dump(request, process.stdin, protocol=5)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            if late.is_set():
                raise TimeoutError(f"did not answer in {seconds:g} s") from None
            raise ChildProcessError(describe_end(process.wait(), self._log.read_bytes())) from None
        finally:
            timer.cancel()


def require_posix(what: str) -> None:
    """Children are ended by process group, which Windows lacks."""
    if not hasattr(os, "killpg"):
        raise PcaparityError(f"{what} is not available on Windows. Run this under WSL.")


def end_group(process: "subprocess.Popen[bytes]") -> None:
    """End a child that was started with `start_new_session`, and everything that it started in turn."""
    _kill_group(process)
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()


def describe_end(status: int, output: bytes) -> str:
    """'stopped (exit status 1)', then the last lines that it printed, where the complaint usually is."""
    how = f"exit status {status}" if status >= 0 else signal.strsignal(-status)
    lines = final_lines(output)
    return "\n".join([f"stopped ({how})" + ":" * bool(lines), *lines])


def final_lines(output: bytes) -> list[str]:
    return [line for line in output[-2000:].decode(errors="replace").splitlines() if line.strip()][-8:]


def _kill_group(process: "subprocess.Popen[bytes]") -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


def _dismiss(process: "subprocess.Popen[bytes]", folder: Path, owner: int) -> None:
    if owner == os.getpid():
        end_group(process)
        shutil.rmtree(folder, ignore_errors=True)
