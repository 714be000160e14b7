"""Choosing an R, and keeping its session for the next caller."""

import threading
from collections.abc import Iterable, Sequence
from functools import cache

from pcaparity.bridge import private
from pcaparity.bridge.session import Session
from pcaparity.bridge.system import rpy2_version, system_session
from pcaparity.errors import InputError, RError

_sessions: dict[object, Session] = {}
_turn = threading.Lock()


def connect(version: str | None = None, packages: Iterable[str] = ()) -> Session:
    """The session of R `version`, such as "4.5", or "system", with these conda packages, installed if need be.

    With no version: the system's R if rpy2 works with it, else the newest private R there is, else a new one.
    """
    packages = tuple(packages)
    if version == "system" and packages:
        raise InputError("Packages are installed only into a private R. Give a version instead of 'system'.")
    with _turn:
        if version == "system":
            return _system()
        if version is None and not packages and _system_works():
            return _system()
        (chosen,) = private.obtain([version], packages, rpy2=True)
        return _sessions.setdefault(chosen.folder, Session(chosen.launcher))


def connect_all(versions: Sequence[str]) -> list[Session]:
    """A session for each version, or the default one. A mistyped version is refused before any is fetched."""
    private.obtain([version for version in versions if version != "system"], rpy2=True)
    return [connect(version) for version in versions] or [connect()]


def _system() -> Session:
    if "system" not in _sessions:
        _sessions["system"] = system_session()
    return _sessions["system"]


@cache
def _system_works() -> bool:
    try:
        return rpy2_version() is not None and bool(_system())
    except RError:
        return False
