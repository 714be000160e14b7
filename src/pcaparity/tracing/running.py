"""Running a script under its watcher, in a process that leaves nothing behind."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pcaparity.bridge.process import Child, describe_end, final_lines
from pcaparity.bridge.rds import rds_bytes
from pcaparity.bridge.rscript import find_rscript
from pcaparity.errors import InputError, PcaparityError
from pcaparity.tracing.watchers.watch import STARTUP

DEFAULT_TIMEOUT = 3600.0
_WATCHERS = Path(__file__).with_name("watchers")


class ScriptError(PcaparityError):
    """A script that failed, ran out of time, or made no PCA that can be read."""


def require_script(script: Path) -> None:
    if script.suffix.lower() not in (".r", ".py"):
        raise InputError(
            f"{script} is not an .R or a .py script. For saved results use `pcaparity audit`; "
            "from a notebook or R Markdown, export the code first."
        )
    if not script.is_file():
        raise InputError(f"There is no script {script}. Check its name and the current folder.")


def is_r(script: Path) -> bool:
    return script.suffix.lower() == ".r"


@contextmanager
def watched_run(
    script: Path, *, r: str | None, timeout: float, cwd: Path | None = None, pin: Mapping[str, Any] | None = None
) -> Iterator[Path]:
    """Run it, and yield the scratch folder with what its watcher saved. `pin` is the request that pin.R reads."""
    name = os.path.join(os.curdir, script) if str(script).startswith("-") else str(script)  # noqa: PTH118
    with tempfile.TemporaryDirectory(prefix="pcaparity-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch).resolve()
        if is_r(script):
            program, environment = find_rscript(r)
            request = {"script": name, "watchers": _WATCHERS, "wd": (cwd or Path.cwd()).resolve(), **(pin or {})}
            (folder / "request").write_bytes(rds_bytes(request))
            # R sources the file R_TESTS before any profile, so the user's own profiles load as they always do.
            environment["R_TESTS"] = str(_WATCHERS / "watch.R")
        else:
            (folder / "request").write_text(json.dumps([name, str(Path(cwd or "", name).absolute())]))
            path = os.pathsep.join(filter(None, [STARTUP, os.environ.get("PYTHONPATH")]))
            program = sys.executable
            environment = {**os.environ, "PYTHONPATH": path, "PCAPARITY_TRACE_PYTHON": sys.prefix}
        _run(script, [program, name], environment | {"PCAPARITY_TRACE": str(folder)}, folder, cwd, timeout)
        yield folder


def last_lines(folder: Path) -> str:
    """Of what the script printed, to end a message with."""
    lines = "\n".join(final_lines(_tail(folder)))
    return f" Its last lines:\n{lines}" if lines else ""


def _tail(folder: Path) -> bytes:
    with (folder / "output").open("rb") as output:
        output.seek(max(0, output.seek(0, os.SEEK_END) - 4096))
        return output.read()


def _run(
    script: Path, command: Sequence[str], environment: dict[str, str], folder: Path, cwd: Path | None, timeout: float
) -> None:
    temporary = folder / "tmp"  # so that a script that is killed leaves no temporary files either
    temporary.mkdir()
    environment = {"PYTHONUNBUFFERED": "1", **environment, "TMPDIR": str(temporary)}
    try:
        with (
            (folder / "output").open("wb") as log,
            Child(command, environment, folder, stdout=log, stderr=log, cwd=cwd) as process,
        ):
            status = process.wait(timeout)
    except subprocess.TimeoutExpired:
        raise ScriptError(
            f"{script} timed out: it did not end in {timeout:g} s. Allow it more time.{last_lines(folder)}"
        ) from None
    if status:
        raise ScriptError(f"{script} {describe_end(status, _tail(folder))}")
