"""One R, kept running between calls."""

import os
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pcaparity.bridge.process import Worker
from pcaparity.bridge.shipped import shipped
from pcaparity.bridge.wire import Wire, from_wire, to_wire
from pcaparity.errors import InputError, RError

_DEFAULT_TIMEOUT = 900.0
_WORKER = Path(__file__).with_name("worker.py")


class RCodeError(RError):
    """R ran, and stopped with an error. Any other RError means that R could not be asked."""


@dataclass(frozen=True)
class Launcher:
    """How to start the worker: the command for a Python that has rpy2, and its whole environment."""

    name: str
    python: tuple[str, ...]
    environment: Mapping[str, str]
    remedy: str = ""  # for when it does not start


class Session:
    """R in a worker process, with the functions of r_reference/ loaded.

    A crash, a time-out or Ctrl-C ends the process; the next call starts another. Threads take turns.
    Values cross as wire.py describes.
    """

    def __init__(self, launcher: Launcher) -> None:
        self.launcher = launcher
        self._turn = threading.Lock()
        self._worker: Worker | None = None

    def call(self, function: str, /, **arguments: Any) -> Any:
        """Call an R function by name. The arguments reach it as values, never as code."""
        return self.run("do.call(name, arguments)", name=function, arguments=arguments)

    def run(self, code: str, /, **variables: Any) -> Any:
        """The value of trusted R code, run in a new scope that holds `variables`."""
        request, seconds = to_wire(variables), _time_limit()
        with self._turn:
            if self._worker is None or not self._worker.usable:
                self._worker = self._start()
            return _evaluate(self._worker, code, request, seconds)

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

    def _start(self) -> Worker:
        scripts = to_wire({"scripts": sorted(map(str, shipped("r_reference").glob("*.R")))})
        try:
            # Its scratch folder keeps R away from any .Rprofile in ours.
            worker = Worker([*self.launcher.python, _WORKER], self.launcher.environment, cwd=None)
            worker.ask(("for (script in scripts) source(script)", scripts), _DEFAULT_TIMEOUT)
        except (ChildProcessError, TimeoutError) as error:
            raise RError(f"The {self.launcher.name} R {error}\n{self.launcher.remedy}".strip()) from None
        return worker


def _evaluate(worker: Worker, code: str, variables: Wire, seconds: float) -> Any:
    try:
        kind, value = worker.ask((code, variables), seconds)
    except TimeoutError as error:
        raise RError(f"R {error}. Set PCAPARITY_R_TIMEOUT to allow it more seconds.") from None
    except ChildProcessError as error:
        raise RError(f"R {error}") from None
    if kind == "error":
        raise RCodeError(f"R says: {value}")
    return from_wire(value)


def _time_limit() -> float:
    given = os.environ.get("PCAPARITY_R_TIMEOUT") or _DEFAULT_TIMEOUT
    with suppress(ValueError):
        if 0 < (seconds := float(given)) <= threading.TIMEOUT_MAX:
            return seconds
    raise InputError(f"PCAPARITY_R_TIMEOUT is {given!r}. Set it to a positive number of seconds.")
