"""The R that the user installed, reached through the rpy2 in our own environment."""

import os
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from pcaparity.bridge.session import Launcher, Session
from pcaparity.errors import RError

_OTHERWISE = "Or leave out --r system, and a private R is used."
# From 3.6 on, rpy2 is three packages, and their files break an older rpy2 that is installed over them. A wheel in
# pip's cache may have been built for another R.
_REINSTALL = "pip uninstall -y rpy2 rpy2-rinterface rpy2-robjects && pip install --no-cache-dir"


def system_session() -> Session:
    """A session that has answered, or an error that says exactly what to install."""
    program = _program()
    if program is None:
        raise RError(
            "There is no R on the PATH or under R_HOME. Install R, then the rpy2 extra: "
            f'pip install "rpy2" (or "rpy2<3.6" for an R before 4.5). {_OTHERWISE}'
        )
    rpy2 = rpy2_version()
    if rpy2 is None:
        raise RError(
            f"The system's R needs rpy2, which is not installed. {_remedy(program, 'pip install')} {_OTHERWISE}"
        )
    # `R CMD` gives the worker the library path that this R was built for.
    environment = {**os.environ, "R_PROFILE_USER": os.devnull}
    session = Session(Launcher("system", (program, "CMD", sys.executable, "-P"), environment))
    try:
        _ = session.versions
    except RError as error:
        remedy = _remedy(program, _REINSTALL)
        cause = str(error).splitlines()[-1]
        raise RError(f"rpy2 {rpy2} does not work with the system's R ({cause}). {remedy} {_OTHERWISE}") from None
    return session


def rpy2_version() -> str | None:
    """Of the rpy2 in this environment, if there is one."""
    try:
        return metadata.version("rpy2")
    except metadata.PackageNotFoundError:
        return None


def _program() -> str | None:
    home = os.environ.get("R_HOME")
    return (home and shutil.which(Path(home, "bin", "R"))) or shutil.which("R")


def _remedy(program: str, install: str) -> str:
    banner = subprocess.run([program, "--version"], capture_output=True, text=True, errors="replace").stdout
    found = re.search(r"R version (\d+)\.(\d+)", banner)
    if found and (int(found[1]), int(found[2])) < (4, 5):
        return f'For R {found[1]}.{found[2]}, run: {install} "rpy2<3.6" (the latest rpy2 needs R 4.5).'
    return f"Run: {install} rpy2 (it is pcaparity's rpy2 extra)."
