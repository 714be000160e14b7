"""Calling a function that may misbehave.

As a program, it hosts one: `-m pcaparity.checking.host MODULE:NAME PATH...`.
"""

import pkgutil
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pcaparity.bridge.worker import serve
from pcaparity.checking.outcome import Crash
from pcaparity.errors import PcaparityError
from pcaparity.io.results.reading import as_result
from pcaparity.numerics.blocks import Floats
from pcaparity.result import PCAResult


def call_guarded(function: Callable[..., Any], x: Floats, center: bool, scale: bool) -> PCAResult:
    """The function's result, or a Crash. It gets a copy of the table, which it may change."""
    try:
        returned = function(x.copy(), center=center, scale=scale)
    except (Exception, SystemExit) as error:
        raise Crash(_describe(error)) from error
    try:
        return as_result(returned)
    except (PcaparityError, OSError) as error:
        raise Crash(f"What it returned cannot be read. {error}") from error


def module_versions(module: str) -> dict[str, str]:
    """The version of a loaded module's package, if it states one."""
    package = module.partition(".")[0]
    version = getattr(sys.modules.get(package), "__version__", None)
    return {} if version is None else {package: str(version)}


def _describe(error: BaseException) -> str:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).is_file()]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames[1:] else ""
    return f"{type(error).__name__}: {error}{place}"


def _answer(name: str, action: str, *arguments: Any) -> Any:
    try:
        function = pkgutil.resolve_name(name)
    except (Exception, SystemExit) as error:
        return Crash(f"{type(error).__name__}: {error}")
    if not callable(function):
        return Crash("it is not a function")
    try:
        return module_versions(name.partition(":")[0]) if action == "versions" else call_guarded(function, *arguments)
    except Crash as error:
        return error


if __name__ == "__main__":
    sys.path[:] = sys.argv[2:]
    name = sys.argv[1]
    del sys.argv[1:]
    serve(lambda: lambda *request: _answer(name, *request))
