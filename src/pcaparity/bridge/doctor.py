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
    """One R: its versions if it answered, else what is wrong and the remedy."""

    name: str
    versions: dict[str, str] | None
    problem: str = ""


def examine() -> tuple[RStatus, list[RStatus]]:
    """The system's R, and each private R, in the order in which they are preferred."""
    privates = [_try(f"Private {r}", partial(Session, r.launcher)) for r in private.installed()]
    return _try("The system's R", system_session), privates


def _try(name: str, start: Callable[[], Session]) -> RStatus:
    try:
        return RStatus(name, start().versions)
    except RError as error:
        return RStatus(name, None, str(error))
