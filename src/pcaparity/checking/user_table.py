"""A user's own table as a case: the routes that can be checked on it, and what there is to say about it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from pcaparity.checking.cases import Case
from pcaparity.checking.judging import our_answer
from pcaparity.io.options import TableOptions
from pcaparity.provenance import values_sha256
from pcaparity.records.record import Question
from pcaparity.result import PCAResult
from pcaparity.stats.table import is_anndata
from pcaparity.text import byte_size, count

if TYPE_CHECKING:
    from pcaparity.bridge.session import Session

_WIDEST_COVARIANCE = 2000  # variables; past this, the eigen route takes minutes on wide data
_SQUARABLE = 1e150  # its square, and that of its inverse, are still within the range of float64


@dataclass(frozen=True)
class UserTable:
    """`ours` is computed at once, so that a table with no PCA gets our own error before R is fetched."""

    description: Mapping[str, Any]
    statement: tuple[str, ...]
    questions: tuple[Question, ...]
    ours: Mapping[str, PCAResult]
    why_not_eigen: str

    @classmethod
    def of(cls, data: Any, options: Mapping[str, bool], *, both_routes: bool) -> UserTable:
        """From a path, a table that was loaded from one, or any array or frame."""
        from pcaparity.io.tables.table import LoadedTable, counted_from_one, load_table

        loaded = load_table(data, TableOptions()) if isinstance(data, str | os.PathLike) or is_anndata(data) else data
        from_file = isinstance(loaded, LoadedTable)
        svd = Question("prcomp", counted_from_one(loaded.data) if from_file else loaded, **options)
        assert svd.values is not None
        n, p = svd.values.shape
        questions, ours = [svd], {"prcomp": our_answer(svd)}
        why_not_eigen = _why_not_eigen(n, p, ours["prcomp"], center=options["center"]) if both_routes else ""
        if both_routes and not why_not_eigen:
            questions.append(Question("eigen_pca", svd.data, scale=options["scale"], rank=n if n < p else None))
            ours["eigen_pca"] = our_answer(questions[-1])
        if from_file:
            return cls(loaded.to_dict(), tuple(loaded.statement), tuple(questions), ours, why_not_eigen)
        description = {"name": None, "sha256": values_sha256(svd.values), "rows": n, "variables": p}
        statement = f"The table has {count(n, 'row')} and {count(p, 'variable')}."
        return cls(description, (statement,), tuple(questions), ours, why_not_eigen)

    def ask(self, session: Session) -> Case:
        records = {question.function: question.ask(session) for question in self.questions}
        return Case(self.description["name"] or "table", " ".join(self.statement), records)

    def notes(self, answered: Case) -> list[str]:
        from pcaparity.exploration.overview import dominant_variable

        notes = (
            [f"Only prcomp (the SVD) was checked, and not eigen_pca: {self.why_not_eigen}."]
            if self.why_not_eigen
            else []
        )
        if dominant := dominant_variable(answered.records["prcomp"].result):
            variable, share = str(dominant[0]), "over 99.9%" if dominant[1] > 0.999 else f"{dominant[1]:.1%}"
            notes.append(
                f"Unscaled, {variable!r} carries {share} of the variance and drowns the other "
                "variables. If their units differ, check with --scale too."
            )
        return notes


def _why_not_eigen(n: int, p: int, svd: PCAResult, *, center: bool) -> str:
    if not center:
        return "a covariance matrix is always centred"
    if n < 2:
        return "one row has no covariance matrix"
    if p > max(n, _WIDEST_COVARIANCE):
        return (
            f"it needs a {p:,} × {p:,} covariance matrix ({byte_size(8 * p * p)}) on each side, "
            f"for at most {count(n - 1, 'component')}"
        )
    assert svd.sdev is not None
    spreads = np.array([svd.sdev.iloc[0]] if svd.scale is None else svd.scale)
    if spreads.max() > _SQUARABLE or 0 < spreads.min() < 1 / _SQUARABLE:
        return "the squares of these numbers, which R's covariance matrix would hold, are beyond float64"
    return ""
