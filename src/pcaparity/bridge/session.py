"""One R, kept running between calls."""

import os
import pickle
import shutil
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pcaparity.bridge.process import describe_exit, end_group, last_lines
from pcaparity.bridge.shipped import shipped
from pcaparity.bridge.wire import from_wire, to_wire
from pcaparity.errors import InputError, RError

DEFAULT_TIMEOUT = 900.0
_WORKER = Path(__file__).with_name("worker.py")


class RCodeError(RError):
    """R ran, and stopped with an error. Any other RError means that R could not be asked."""


@dataclass(frozen=True)
class Launcher:
    """How to start the worker: the command for a Python that has rpy2, and its whole environment."""

    name: str
    python: tuple[str, ...]
    environment: Mapping[str, str]


class Session:
    """R in a worker process, with the functions of r_reference/ loaded.

    A crash, a time-out or Ctrl-C ends the process; the next call starts another. Threads take turns.
    Values cross as wire.py describes.
    """

    def __init__(self, launcher: Launcher) -> None:
        self.launcher = launcher
        self._turn = threading.Lock()
        self._worker: _Worker | None = None

    def call(self, function: str, /, **arguments: Any) -> Any:
        """Call an R function by name. The arguments reach it as values, never as code."""
        return self.run("do.call(name, arguments)", name=function, arguments=arguments)

    def run(self, code: str, /, **variables: Any) -> Any:
        """The value of trusted R code, run in a new scope that holds `variables`."""
        request, seconds = to_wire(variables), _time_limit()
        with self._turn:
            try:
                if self._worker is None or not self._worker.usable:
                    self._worker = _Worker(self.launcher)
                    scripts = to_wire({"scripts": sorted(map(str, shipped("r_reference").glob("*.R")))})
                    self._worker.ask("for (script in scripts) source(script)", scripts, DEFAULT_TIMEOUT)
                reply = self._worker.ask(code, request, seconds)
            except RCodeError:
                raise
            except BaseException:
                self.close()
                raise
        return from_wire(reply)

    def printed(self, code: str, /, **variables: Any) -> str:
        """What R's console would show for trusted code."""
        lines = self.run(
            "scope <- list2env(variables, parent = globalenv())\n"
            "capture.output(source(exprs = parse(text = code), local = scope, print.eval = TRUE))",
            code=code,
            variables=variables,
        )
        return "\n".join(lines)

    @cached_property
    def versions(self) -> dict[str, str]:
        """Of R, rpy2, BLAS and LAPACK, with the platform and where this R comes from."""
        return {**self.call("reference_versions").to_dict(), "source": self.launcher.name}

    @property
    def rscript(self) -> Path:
        """The Rscript program of this R."""
        return Path(self.run('R.home("bin")')[0]) / "Rscript"

    def close(self) -> None:
        """End the process, if there is one."""
        if self._worker is not None:
            self._worker.end()
            self._worker = None


class _Worker:
    def __init__(self, launcher: Launcher) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="pcaparity-r-"))
        self._log = self._folder / "output"
        self._owner = os.getpid()
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [*launcher.python, _WORKER],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=self._folder,  # away from any .Rprofile
                env={"HOME": str(self._folder), **launcher.environment, "TMPDIR": str(self._folder)},
                start_new_session=True,
            )
        self.end = weakref.finalize(self, _dismiss, self._process, self._folder, self._owner)

    @property
    def usable(self) -> bool:
        """A forked copy of this process must not share its parent's R."""
        return self._owner == os.getpid() and self._process.poll() is None

    def ask(self, code: str, variables: Any, seconds: float) -> Any:
        process = self._process
        assert process.stdin
        assert process.stdout
        late = threading.Event()

        def give_up() -> None:
            late.set()
            process.kill()

        timer = threading.Timer(seconds, give_up)
        timer.start()
        try:
            pickle.dump((code, variables), process.stdin, protocol=5)
            process.stdin.flush()
            kind, value = pickle.load(process.stdout)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            if late.is_set():
                raise RError(
                    f"R did not answer in {seconds:g} seconds. Set PCAPARITY_R_TIMEOUT to allow it more."
                ) from None
            status = describe_exit(process.wait())
            raise RError(f"R stopped ({status}). {last_lines(self._log.read_bytes())}".strip()) from None
        finally:
            timer.cancel()
        if kind == "error":
            raise RCodeError(f"R says: {value}")
        return value


def _dismiss(process: "subprocess.Popen[bytes]", folder: Path, owner: int) -> None:
    if owner == os.getpid():
        end_group(process)
        shutil.rmtree(folder, ignore_errors=True)


def _time_limit() -> float:
    given = os.environ.get("PCAPARITY_R_TIMEOUT") or DEFAULT_TIMEOUT
    with suppress(ValueError):
        if 0 < (seconds := float(given)) <= threading.TIMEOUT_MAX:
            return seconds
    raise InputError(f"PCAPARITY_R_TIMEOUT is {given!r}. Set it to a positive number of seconds.")
