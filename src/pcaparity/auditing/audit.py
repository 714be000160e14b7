"""Why do two PCA results differ?"""

import os
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from pcaparity.auditing.dataset import unprepared
from pcaparity.auditing.explain.evidence import Investigation, Searched
from pcaparity.auditing.explain.verdict import judged
from pcaparity.auditing.inputs import Given
from pcaparity.auditing.outcome import Audit
from pcaparity.auditing.reported import Reported
from pcaparity.auditing.search.budget import Budget
from pcaparity.auditing.search.placement import placements
from pcaparity.auditing.search.preparing import Preparer
from pcaparity.auditing.search.search import Search, search_both
from pcaparity.auditing.tables.relation import Ancestry, lined_up_with, related
from pcaparity.comparing import compare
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
    data_b: Any = None,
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
    data_b
        B's own table, where the two sides did not start from one. `data` is then A's.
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
    tables = [_read(table, options) for table in (data, data_b) if table is not None]
    if layer is not None and not any(isinstance(table, LoadedTable) for table in tables):
        raise Choice.of_layer(options).needless("The data")
    second = None if b is None else Given.read("B", b, pick=pick_b)
    return audit_given(tables or [data], Given.read("A", a, pick=pick_a), second, thorough=flag("thorough", thorough))


def audit_given(tables: Sequence[Any], a: Given, b: Given | None, *, thorough: bool) -> Audit:
    """The audit of results that have been read. There is one table, or one for each side."""
    if len(tables) > 1 and b is None:
        raise InputError("B's own table was given, but no result for B. Give both results.")
    data = [unprepared(t.data, t.labels) if isinstance(t, LoadedTable) else unprepared(t) for t in tables]
    given = (a, b) if b else (a,)
    statement = [line for table, prepared in zip(tables, data, strict=True) for line in _statement(table, prepared)]
    with np.errstate(all="ignore"), progress("Trying recipes", 2) as advance:
        budget = partial(Budget.for_table, data[0], advance, thorough=thorough)
        evidence = _investigated(data, a, b, budget)
        if any(found.table.transposed for side in (evidence.a, evidence.b) if (found := side.likeliest())):
            advice = {line for t in tables if isinstance(t, LoadedTable) for line in t.cautions if "transpose" in line}
            statement = [line for line in statement if line not in advice]  # The audit has turned the table itself.
        return judged(
            evidence,
            statement=(*statement, *(side.statement for side in given)),
            provenance=partial(_provenance, tables, data, given, thorough),
        )


def _read(table: Any, options: TableOptions) -> Any:
    return load_table(table, options) if isinstance(table, str | os.PathLike) or is_anndata(table) else table


def _investigated(data: list[Prepared], a: Given, b: Given | None, budget: Callable[..., Budget]) -> Investigation:
    components = max(int(Reported.of(side.result).places[-1]) + 1 for side in (a, b) if side)
    own = theirs = Preparer(data[0], components)
    tables = None
    if len(data) > 1:
        theirs = Preparer(lined_up_with(data[1], data[0]), components)
        tables = related(own, theirs, budget())

    def searched(side: Given, preparer: Preparer, ancestry: Ancestry | None) -> Searched:
        found = placements(side.result, preparer.data.dataset, side.title)
        search = Search(found, preparer, budget(has_vectors=bool(found[0].side.tables)))
        return Searched(side, search, ancestry, may_be_scaled=tables is not None and not tables.share_a_scaling)

    first = searched(a, own, tables.a_from_b if tables else None)
    second = searched(b or _prcomp(own, budget()), theirs, tables.b_from_a if tables else None)
    search_both(first.search, second.search)
    direct = cache(partial(compare, first.given.result, second.given.result))
    return Investigation(first, second, direct, against_prcomp=b is None, tables=tables)


def _prcomp(preparer: Preparer, budget: Budget) -> Given:
    """prcomp refuses missing cells, so it gets the complete rows, or failing that the next best thing."""
    ways: tuple[Steps, ...] = ((), (OmitRows(),), (OmitColumns(),), (Fill("zero"),))
    for preparation in filter(None, (preparer.prepare(steps, budget) for steps in ways)):
        if preparation.table.gaps is None and (exact := preparer.recompute(preparation.table, Scaling(), budget)):
            return Given("prcomp", exact.result().replace(tool="prcomp", source="prcomp"), None)
    raise InputError("Nothing in the data varies, so it has no PCA. Give the table that the result was computed from.")


def _statement(table: Any, data: Prepared) -> Sequence[str]:
    if isinstance(table, LoadedTable):
        return table.statement
    text = data.annotations.columns
    aside = f" Set aside as text: {listing(text)}." if len(text) else ""
    return [f"The data has {count(data.shape[0], 'row')} and {count(data.shape[1], 'variable')}.{aside}"]


def _provenance(
    tables: Sequence[Any], data: list[Prepared], sides: tuple[Given, ...], thorough: bool
) -> dict[str, Any]:
    def described(table: Any, x: Prepared) -> dict[str, Any]:
        if isinstance(table, LoadedTable):
            return table.to_dict()
        return {"sha256": table_sha256(x.values), "rows": x.shape[0], "variables": x.shape[1]}

    return {
        **dict(zip(("input", "input_b"), map(described, tables, data, strict=True), strict=False)),
        "results": {side.name.lower(): side.to_dict() for side in sides},
        "options": {"thorough": thorough},
        "versions": python_versions(),
    }
