"""Why do two PCA results differ?"""

import os
from functools import cache, partial
from typing import Any

import numpy as np

from pcaparity.auditing.dataset import unprepared
from pcaparity.auditing.explain.evidence import Evidence, Searched
from pcaparity.auditing.explain.verdict import judged
from pcaparity.auditing.inputs import Given
from pcaparity.auditing.outcome import Audit
from pcaparity.auditing.search.budget import Budget
from pcaparity.auditing.search.placement import placements
from pcaparity.auditing.search.preparing import Preparer
from pcaparity.auditing.search.search import Search, search_both
from pcaparity.comparison.compare import compare_results
from pcaparity.errors import InputError
from pcaparity.io.choice import Choice
from pcaparity.io.options import TableOptions
from pcaparity.io.tables.table import LoadedTable, load_table
from pcaparity.progress import progress
from pcaparity.provenance import python_versions, table_sha256
from pcaparity.stats.options import flag, spelling_checked
from pcaparity.stats.table import is_anndata
from pcaparity.steps.missing.fill import Fill
from pcaparity.steps.missing.omit import OmitColumns, OmitRows
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.scaling import Scaling
from pcaparity.steps.step import Steps
from pcaparity.text import count, listing


@spelling_checked
def audit(
    data: Any,
    a: Any,
    b: Any = None,
    *,
    thorough: bool = False,
    layer: str | None = None,
    pick_a: str | None = None,
    pick_b: str | None = None,
) -> Audit:
    """Find the recipe behind each result, prove it by recomputing, and say how the two differ. No R is needed.

    Parameters
    ----------
    data : (n, p)
        The table that both results came from, before any preparation: an array, a frame, an AnnData or a file.
        Missing cells stay in, and text columns are set aside.
    a, b
        Anything that `compare` takes. Without `b`, A is held against R's `prcomp` with its defaults.
    thorough
        Try many more recipes before calling a result unexplained.
    layer
        Which layer of an AnnData or a saved object is the data. By default its raw counts.
    pick_a, pick_b
        The name of the PCA to take, where an object or a workspace holds several.

    Returns
    -------
    An `Audit`, with a `.headline`, the `.causes` (each with `.id` and `.text`), `.ok`, and for each side
    (`.a`, `.b`) its `.steps` and the `.python` and `.r` that reproduce it.
    """
    options = TableOptions.checked(na="keep", layer=layer)
    if isinstance(data, str | os.PathLike) or is_anndata(data):
        data = load_table(data, options)
    elif layer is not None:
        raise Choice.of_layer(options).needless("The data")
    second = None if b is None else Given.read("B", b, pick=pick_b)
    return audit_given(data, Given.read("A", a, pick=pick_a), second, thorough=flag("thorough", thorough))


def audit_given(table: Any, a: Given, b: Given | None, *, thorough: bool) -> Audit:
    """The audit of results that have been read."""
    loaded = table if isinstance(table, LoadedTable) else None
    data = unprepared(loaded.data, loaded.labels) if loaded else unprepared(table)
    preparer = Preparer(data)
    with np.errstate(all="ignore"), progress("Trying recipes", 2) as advance:
        budget = partial(Budget.for_table, data.values.size, advance, thorough=thorough)

        def searched(side: Given) -> Searched:
            found = placements(side.result, data.dataset, side.title, from_file=side.path is not None)
            return Searched(side, Search(found, preparer, budget()))

        first, second = searched(a), searched(b or _prcomp(preparer, budget()))
        search_both(first.search, second.search)
        direct = cache(partial(compare_results, first.given.result, second.given.result))
        given = (a, b) if b else (a,)
        return judged(
            Evidence(first, second, direct, against_prcomp=b is None),
            statement=(*(loaded.statement if loaded else [_statement(data)]), *(side.statement for side in given)),
            provenance=partial(_provenance, data, loaded, given, thorough),
        )


def _prcomp(preparer: Preparer, budget: Budget) -> Given:
    """prcomp refuses missing cells, so it gets the complete rows, or failing that the next best thing."""
    ways: tuple[Steps, ...] = ((), (OmitRows(),), (OmitColumns(),), (Fill("zero"),))
    for preparation in filter(None, (preparer.prepare(steps, budget) for steps in ways)):
        if preparation.table.gaps is None and (exact := preparer.recompute(preparation.table, Scaling(), budget)):
            return Given("prcomp", exact.result().replace(tool="prcomp", source="prcomp"), None)
    raise InputError("Nothing in the data varies, so it has no PCA. Give the table that the result was computed from.")


def _statement(data: Prepared) -> str:
    text = data.annotations.columns
    aside = f" Set aside as text: {listing(text)}." if len(text) else ""
    return f"The data has {count(data.shape[0], 'row')} and {count(data.shape[1], 'variable')}.{aside}"


def _provenance(data: Prepared, loaded: LoadedTable | None, sides: tuple[Given, ...], thorough: bool) -> dict[str, Any]:
    def in_memory() -> dict[str, Any]:
        return {"sha256": table_sha256(data.values), "rows": data.shape[0], "variables": data.shape[1]}

    return {
        "input": loaded.to_dict() if loaded else in_memory(),
        "results": {side.name.lower(): side.to_dict() for side in sides},
        "options": {"thorough": thorough},
        "versions": python_versions(),
    }
