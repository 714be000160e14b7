"""`check`: an implementation against R, on the seeded suite or on one table."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from pcaparity.checking.cases import Case, recorded_cases
from pcaparity.checking.implementation import Implementation, from_command, from_function
from pcaparity.checking.judging import judge_ours, judge_theirs, our_answer, their_answer
from pcaparity.checking.known import read_known
from pcaparity.checking.outcome import OURS, CaseOutcome, Check, Run
from pcaparity.checking.user_table import UserTable
from pcaparity.errors import InputError
from pcaparity.progress import progress
from pcaparity.provenance import python_versions
from pcaparity.result import Route
from pcaparity.stats.options import flag, spelling_checked, whole_number
from pcaparity.text import count

if TYPE_CHECKING:
    from pcaparity.bridge.session import Session


@spelling_checked
def check(
    data: Any = None,
    *,
    center: bool = True,
    scale: bool = False,
    r: str | Sequence[str] | None = None,
    live: bool = False,
    impl: str | Callable[..., Any] | None = None,
    command: str | None = None,
    route: Route | None = None,
    components: int | None = None,
    known: str | os.PathLike[str] | None = None,
    timeout: float = 60,
) -> Check:
    """Check a PCA against R's. See `.ok` on the result, or print it.

    Parameters
    ----------
    data
        A table or a file, which live R is asked about. Without it, the seeded suite is run.
    center, scale
        As for `prcomp`, for `data`.
    r
        A version such as "4.5", or "system", or several of them. By default whichever R is at hand.
    live
        Ask R about the seeded suite again, instead of using its recorded answers. `r` implies it.
    impl
        What to check instead of pcaparity: a function `f(x, *, center, scale)` that returns anything
        `compare` takes, the same as "module:function", or "sklearn", "statsmodels" or "prince".
    command
        Or a program in any language, as "prog {data} {out} {center} {scale}".
    route
        "svd" or "eigen": how `impl` or `command` computes, if its results do not say.
    components
        `impl` or `command` returns only this many components. Otherwise, to return fewer than R is to fail.
    known
        A file of the seeded cases that `impl` or `command` is known to fail.
    timeout
        The seconds that `command` or "module:function" may take on one case.
    """
    options = {"center": flag("center", center), "scale": flag("scale", scale)}
    wanted = r if isinstance(r, list | tuple) else [r]
    versions = list(dict.fromkeys(str(version) for version in wanted if version is not None))
    components = None if components is None else whole_number("components", components, least=1)
    is_described = any(setting is not None for setting in (route, components, known))
    faults = {  # An option that would be ignored is an error, or the user would think that it was applied.
        "Give either impl or command, not both.": impl is not None and command is not None,
        "Centring and scaling are options for your own table. Give a table, or leave them out for the built-in ones.": (
            data is None and (scale or not center)
        ),
        "The options route, components and known are for your own PCA. Name it with --impl or --command (or impl=).": (
            is_described and impl is None and command is None
        ),
        "The known deviations name built-in cases. Leave out either them or your table.": (
            data is not None and known is not None
        ),
        f"route must be 'svd' or 'eigen', not {route!r}.": route not in (None, *get_args(Route)),
        f"timeout must be a positive number of seconds, not {timeout!r}.": not 0 < timeout < 1e6,
    }
    for message, applies in faults.items():
        if applies:
            raise InputError(message)
    deviations = {} if known is None else read_known(Path(known))
    implementation = _implementation(impl, command, timeout)
    table = None if data is None else UserTable.of(data, options, both_routes=implementation is None)
    if table is None:
        cases, notes = _seeded_cases(implementation)
        sessions = _sessions(versions) if live or versions else []
        asked = [[case.asked_again(session) for case in cases] for session in sessions] or [cases]
    else:
        sessions = _sessions(versions)
        asked = [[table.ask(session)] for session in sessions]
        notes = table.notes(asked[0][0])

    by_case = []
    with progress("Checking", len(asked[0])) as advance:
        for by_r in zip(*asked, strict=True):
            judge = _attempt(by_r[0], implementation, route, components, table)
            by_case.append([replace(judge(case), known=deviations.get(case.name)) for case in by_r])
            advance(1)
    runs = [Run(outcomes[0].case.versions, bool(sessions), outcomes) for outcomes in zip(*by_case, strict=True)]
    settings = {"route": route, "components": components, "known": deviations, "timeout": timeout}
    return Check(
        implementation=OURS if implementation is None else implementation.name,
        runs=tuple(runs),
        input=None if table is None else table.description,
        statement=() if table is None else table.statement,
        options=(options if table else {}) | {"r": versions} | (settings if implementation else {}),
        versions=python_versions() | ({} if implementation is None else dict(implementation.versions)),
        notes=tuple(notes),
    )


def _implementation(impl: Any, command: str | None, timeout: float) -> Implementation | None:
    """None stands for pcaparity's own."""
    if command is not None:
        return from_command(command, timeout)
    return None if impl is None else from_function(impl, timeout)


def _sessions(versions: Sequence[str]) -> list[Session]:
    from pcaparity.bridge.connect import connect_all

    return connect_all(versions)


def _seeded_cases(implementation: Implementation | None) -> tuple[list[Case], list[str]]:
    """The cases that it can answer, and a note if it lacks an option that others need."""
    cases = list(recorded_cases().values())
    if implementation is None:
        return cases, []
    plain = [case.only("prcomp") for case in cases if case.is_plain]
    able = [case for case in plain if {*case.records["prcomp"].question.options} <= {*implementation.options}]
    if len(able) == len(plain):
        return able, []
    lacking = " or ".join(name for name in ("center", "scale") if name not in implementation.options)
    return able, [
        f"Left out: {count(len(plain) - len(able), 'case')}, since the implementation has no option {lacking}."
    ]


def _attempt(
    case: Case,
    implementation: Implementation | None,
    route: Route | None,
    components: int | None,
    table: UserTable | None,
) -> Callable[[Case], CaseOutcome]:
    """Run the implementation once, and return what judges that run against any R's answers."""
    if implementation is not None:
        answer = their_answer(case.records["prcomp"].question, implementation, route)
        return partial(judge_theirs, answer=answer, components=components)
    ours = table.ours if table else {name: our_answer(record.question) for name, record in case.records.items()}
    return partial(judge_ours, ours=ours)
