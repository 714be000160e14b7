"""Trying every R on this machine, without downloading anything."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from pcaparity.bridge import private
from pcaparity.bridge.session import Session
from pcaparity.bridge.system import system_session
from pcaparity.errors import RError


@dataclass(frozen=True)
class RStatus:
    """One R: its versions if it answered through rpy2, or what is wrong and the remedy.

    With neither, it works but has no rpy2.
    """

    name: str
    versions: dict[str, str] | None
    problem: str = ""


def examine() -> tuple[RStatus, list[RStatus]]:
    """The system's R, and each private R, in the order in which they are preferred."""
    return _try("The system's R", lambda: system_session().versions), [
        _try(f"Private {r}", partial(_versions, r)) for r in private.installed()
    ]


def _versions(r: private.PrivateR) -> dict[str, str] | None:
    if r.rpy2:
        return Session(r.launcher).versions
    r.prove()
    return None


def _try(name: str, versions: Callable[[], dict[str, str] | None]) -> RStatus:
    try:
        return RStatus(name, versions())
    except RError as error:
        return RStatus(name, None, str(error))
