"""Where do two scripts part?"""

import os
from pathlib import Path
from typing import Any

from pcaparity.errors import InputError
from pcaparity.provenance import file_sha256, python_versions
from pcaparity.stats.options import spelling_checked
from pcaparity.tracing.judging import judged_pairs, with_recipes
from pcaparity.tracing.outcome import Trace
from pcaparity.tracing.pairing import paired
from pcaparity.tracing.running import DEFAULT_TIMEOUT, require_script, watched_run
from pcaparity.tracing.saved import ScriptRun, read_run


@spelling_checked
def trace(
    a: str | os.PathLike[str],
    b: str | os.PathLike[str] | None = None,
    *,
    r: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Trace:
    """Run two scripts, record every PCA that they make with its input, and audit those in pairs.

    This runs the scripts, in the current folder and with your rights. Give it only code that you would run yourself.

    Parameters
    ----------
    a, b
        An .R or a .py file each. Without `b`, A's PCAs are listed with their recipes.
    r
        The version of a private R, such as "4.5". By default the `Rscript` on the PATH, if there is one.
    timeout
        The seconds that each script may take.

    Returns
    -------
    A `Trace`, with `.ok`, a `.headline`, the `.pairs` and the calls that are `.unpaired`. A pair has the calls `.a`
    and `.b` (each with `.file`, `.line`, `.function`, `.table` and `.result`), `.inputs`, `.verdict` and `.causes`.
    """
    if not 0 < timeout < float("inf"):
        raise InputError(f"The timeout is {timeout}. Give a positive number of seconds.")
    scripts = {name: Path(script).expanduser() for name, script in (("a", a), ("b", b)) if script is not None}
    for script in scripts.values():
        require_script(script)
    provenance: dict[str, Any] = {
        "scripts": {name: {"file": str(path), "sha256": file_sha256(path)} for name, path in scripts.items()},
        "options": {"r": r, "timeout": timeout},
        "versions": python_versions(),
    }
    runs = [_run(script, r, timeout) for script in scripts.values()]
    provenance["versions"] |= {**runs[0].versions, **runs[-1].versions}
    notes = tuple(note for run in runs for note in run.notes)
    if len(runs) == 1:
        return Trace(tuple(with_recipes(runs[0].calls)), (), (), (), (), notes, provenance)
    first, second = (run.calls for run in runs)
    pairs = tuple(judged_pairs((first[i], second[j]) for i, j in paired(first, second)))
    taken = {call for pair in pairs for call in (pair.a, pair.b)}
    left_a, left_b = (tuple(call for call in calls if call not in taken) for calls in (first, second))
    return Trace(first, second, pairs, left_a, left_b, notes, provenance)


def _run(script: Path, r: str | None, timeout: float) -> ScriptRun:
    with watched_run(script, r=r, timeout=timeout) as folder:
        return read_run(script, folder)
