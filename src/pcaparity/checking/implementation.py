"""Someone's PCA as the suite calls it: a function, a function named by `module:name`, or a program."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pcaparity.bridge.process import Child, Worker, describe_end
from pcaparity.checking.host import call_guarded, module_versions
from pcaparity.checking.outcome import Crash
from pcaparity.checking.peers import PEERS, peer_versions
from pcaparity.errors import InputError, PcaparityError
from pcaparity.io.results.reading import as_result
from pcaparity.numerics.blocks import Floats
from pcaparity.result import PCAResult
from pcaparity.text import listing

_SECONDS_TO_IMPORT = 120


@dataclass(frozen=True)
class Implementation:
    """`run(x, center, scale)` returns a result or raises Crash. It can vary only the `options` listed."""

    name: str
    run: Callable[[Floats, bool, bool], PCAResult]
    options: tuple[str, ...] = ("center", "scale")
    versions: Mapping[str, str] = field(default_factory=dict)


def from_function(impl: str | Callable[..., Any], timeout: float) -> Implementation:
    """From a callable, the name of a built-in peer, or "module:function"."""
    if callable(impl):
        module = getattr(impl, "__module__", None) or ""
        name = getattr(impl, "__qualname__", type(impl).__name__)
        return Implementation(name, partial(call_guarded, impl), versions=module_versions(module))
    if impl in PEERS:
        peer = PEERS[impl]
        return Implementation(impl, partial(call_guarded, peer.function), peer.options, peer_versions(peer))
    if not isinstance(impl, str) or not re.fullmatch(r"\w[\w.]*:\w[\w.]*", impl):
        raise InputError(
            f"The implementation {impl!r} is neither module:function nor one of {listing(PEERS)}. "
            "For the function pca in mine.py, write mine:pca."
        )
    hosted = _Hosted(impl, timeout)
    try:
        return Implementation(impl, partial(hosted.ask, "run"), versions=hosted.ask("versions"))
    except Crash as error:
        raise InputError(
            f"Cannot load {impl}: {error}\nBefore the colon, name a module that is installed or in the current "
            "folder, without .py. After it, name a function of that module."
        ) from None


def from_command(command: str, timeout: float) -> Implementation:
    """From a command line with the placeholders {data} and {out}, and perhaps {center} and {scale}."""
    try:
        # On Windows a backslash separates folders, and escapes nothing.
        words = shlex.split(command.replace("\\", "\\\\") if os.sep == "\\" else command)
    except ValueError as error:
        raise InputError(f"The command cannot be split into words: {error}. Check its quotes.") from None
    if missing := [place for place in ("{data}", "{out}") if place not in command]:
        raise InputError(f'The command lacks {listing(missing, quote=False)}. Write it as "prog {{data}} {{out}}".')
    if shutil.which(words[0]) is None:
        raise InputError(f"There is no program {words[0]!r} to run. Give its path, or put it on the PATH.")
    options = tuple(option for option in ("center", "scale") if f"{{{option}}}" in command)
    return Implementation(command, partial(_run_command, words, timeout), options)


class _Hosted:
    """A function in a process of its own, so that a segmentation fault or an endless loop costs one case."""

    def __init__(self, name: str, timeout: float) -> None:
        self._command = [sys.executable, "-P", "-m", "pcaparity.checking.host", name, str(Path.cwd()), *sys.path]
        self._timeout = timeout
        self._worker: Worker | None = None

    def ask(self, *request: Any) -> Any:
        try:
            if self._worker is None or not self._worker.usable:
                self._worker = Worker(self._command, os.environ, cwd=Path.cwd())
                self._worker.ask(("versions",), max(self._timeout, _SECONDS_TO_IMPORT))
            reply = self._worker.ask(request, self._timeout)
        except TimeoutError:
            raise _too_slow(self._timeout) from None
        except ChildProcessError as error:
            raise Crash(f"Python {error}") from None
        if isinstance(reply, Crash):
            raise reply
        return reply


def _run_command(words: list[str], timeout: float, x: Floats, center: bool, scale: bool) -> PCAResult:
    with tempfile.TemporaryDirectory(prefix="pcaparity-") as scratch:
        data, out, log = (Path(scratch, name) for name in ("data.csv", "out", "log"))
        header = ",".join(f"V{j + 1}" for j in range(x.shape[1]))
        np.savetxt(data, x, fmt="%.17g", delimiter=",", header=header, comments="")
        out.mkdir()
        places = {"data": str(data), "out": str(out), "center": str(center).lower(), "scale": str(scale).lower()}
        arguments = [re.sub(r"\{(data|out|center|scale)\}", lambda found: places[found[1]], word) for word in words]
        if status := _run_program(arguments, log, timeout):
            raise Crash(f"The program {describe_end(status, log.read_bytes())}")
        written = list(out.iterdir())
        if not written:
            raise Crash("The program wrote nothing into the folder {out}.")
        whole = len(written) == 1 and written[0].suffix.lower() in (".rds", ".rdata", ".npz")
        try:
            return as_result(written[0] if whole else out)
        except PcaparityError as error:
            raise Crash(str(error).replace(str(out), "{out}")) from None


def _run_program(arguments: list[str], log: Path, timeout: float) -> int:
    try:
        with log.open("wb") as output:
            child = Child(arguments, os.environ, log.parent, stdout=output, stderr=output)
    except OSError as error:
        raise Crash(f"The program could not start: {error.strerror}.") from None
    try:
        with child as process:
            return process.wait(timeout)
    except subprocess.TimeoutExpired:
        raise _too_slow(timeout) from None


def _too_slow(timeout: float) -> Crash:
    return Crash(f"No answer in {timeout:g} s. Allow more with --timeout.")
