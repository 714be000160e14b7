"""Why do two PCA results differ?"""

import os
from functools import cache, partial
from typing import Any

import numpy as np

from pcaparity.auditing.data import Data
from pcaparity.auditing.inputs import Given
from pcaparity.auditing.layout import layouts
from pcaparity.auditing.outcome import Audit
from pcaparity.auditing.recipe import Missing, Preparation, Scaling
from pcaparity.auditing.reference import decompose
from pcaparity.auditing.search import References, Search, search_both
from pcaparity.auditing.verdict import Hearing, judged
from pcaparity.comparing import compare
from pcaparity.errors import InputError
from pcaparity.io.options import TableOptions
from pcaparity.io.tables.table import LoadedTable, load_table
from pcaparity.progress import progress
from pcaparity.provenance import python_versions, values_sha256
from pcaparity.stats.options import flag, spelling_checked
from pcaparity.text import count, listing


@spelling_checked
def audit(data: Any, a: Any, b: Any = None, *, thorough: bool = False) -> Audit:
    """Find the recipe behind each result, prove it by recomputing, and say how the two differ. No R is needed.

    Parameters
    ----------
    data : (n, p)
        The table that both results came from, before any preparation: an array, a frame or a file.
        Missing cells stay in, and text columns are set aside.
    a, b
        Anything that `compare` takes. Without `b`, A is held against R's `prcomp` with its defaults.
    thorough
        Try many more recipes before calling a result unexplained.

    Returns
    -------
    An `Audit`, with a `.headline`, the `.causes` (each with `.id` and `.text`), `.ok`, and for each side
    (`.a`, `.b`) its `.steps` and the `.python` and `.r` that reproduce it.
    """
    if isinstance(data, str | os.PathLike):
        data = load_table(data, TableOptions(na="keep"))
    second = None if b is None else Given.read("B", b)
    return audit_given(data, Given.read("A", a), second, thorough=flag("thorough", thorough))


def audit_given(table: Any, a: Given, b: Given | None, *, thorough: bool) -> Audit:
    """The audit of results that have been read."""
    loaded = table if isinstance(table, LoadedTable) else None
    data = Data(loaded.data, loaded.labels) if loaded else Data(table)
    references: References = {}
    with np.errstate(all="ignore"), progress("Trying recipes", 2) as advance:
        sides = (a, b or _prcomp(data, references))
        first, second = (
            Search(data, layouts(s.result, data, s.title, from_file=s.path is not None), references, advance, thorough)
            for s in sides
        )
        search_both(first, second)
        direct = cache(partial(compare, sides[0].result, sides[1].result))
        statement = loaded.statement if loaded else (_statement(data),)
        given = sides if b else sides[:1]
        return judged(
            Hearing(data, sides, (first, second), direct, against_prcomp=b is None),
            statement=(*statement, *(side.statement for side in given)),
            provenance=partial(_provenance, data, loaded, given, thorough),
        )


def _prcomp(data: Data, references: References) -> Given:
    """prcomp refuses missing cells, so it gets the complete rows, or failing that the next best thing."""
    ways: tuple[Missing | None, ...] = (None, "omit-rows", "omit-columns", "zero")
    for preparation in (Preparation(missing=way) for way in ways):
        matrix = data.matrix(preparation)
        if matrix is not None and (reference := decompose(matrix, preparation, Scaling())) is not None:
            references[preparation, Scaling()] = reference
            return Given("prcomp", reference.result(0).replace(source="prcomp"), None)
    raise InputError("Nothing in the data varies, so it has no PCA. Give the table that the result was computed from.")


def _statement(data: Data) -> str:
    text = data.upright.text.columns
    aside = f" Set aside as text: {listing(text)}." if len(text) else ""
    return f"The data has {count(data.shape[0], 'row')} and {count(data.shape[1], 'variable')}.{aside}"


def _provenance(data: Data, loaded: LoadedTable | None, sides: tuple[Given, ...], thorough: bool) -> dict[str, Any]:
    rows, variables = data.shape
    table = (
        loaded.to_dict()
        if loaded
        else {"sha256": values_sha256(data.upright.values), "rows": rows, "variables": variables}
    )
    return {
        "input": table,
        "results": {side.name.lower(): side.to_dict() for side in sides},
        "options": {"thorough": thorough},
        "versions": python_versions(),
    }
