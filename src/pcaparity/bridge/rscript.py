"""Choosing the Rscript that runs a user's script."""

import os
import shutil

from pcaparity.bridge import private
from pcaparity.errors import RError


def find_rscript(version: str | None) -> tuple[str, dict[str, str]]:
    """The program and its environment. With no version: the one on the PATH, else the newest private one.

    Of the private copies of a version, it is the one with the most packages, since a script may need any of them.
    """
    if version in (None, "system") and (own := shutil.which("Rscript")):
        return own, dict(os.environ)
    if version == "system":
        raise RError("There is no Rscript on the PATH. Install R, or name the version of a private one, such as 4.5.")
    (newest,) = private.obtain([version], rpy2=False)
    chosen = max((r for r in private.installed() if r.version == newest.version), key=lambda r: len(r.packages))
    programs = chosen.folder / "bin"
    # Another R's home and libraries would not suit this one.
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("R_HOME", "R_LIBS"))}
    path = f"{programs}{os.pathsep}{kept.get('PATH', os.defpath)}"
    return str(programs / "Rscript"), {**kept, "PATH": path, "R_LIBS_USER": str(chosen.folder / "lib/R/library")}
