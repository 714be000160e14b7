"""One PCA that a script made."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from scipy import sparse

from pcaparity.result import PCAResult
from pcaparity.stats.table import SparseTable

type Table = pd.DataFrame | SparseTable


@dataclass(frozen=True, eq=False)
class WatchedCall:
    """`table` is what went in, or None where only its covariance matrix was seen, or it was not in memory.

    `steps` is its recipe, where one script was traced and the audit found it. `line` is 0 if only a library's code
    led to the call. A call `in_worker`, another process or thread, has no fixed place in the order of the calls.
    """

    file: str
    line: int
    function: str
    options: Mapping[str, str]
    table: Table | None = field(repr=False)
    result: PCAResult = field(repr=False)
    code: str = ""
    steps: tuple[str, ...] = ()
    in_worker: bool = False

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    def to_dict(self) -> dict[str, Any]:
        rows, columns = (None, None) if self.table is None else self.table.shape
        return {
            **{name: getattr(self, name) for name in ("file", "line", "function", "code")},
            "options": dict(self.options),
            "rows": rows,
            "variables": columns,
            "sparse": isinstance(self.table, SparseTable),
            "steps": list(self.steps),
        }


def labelled_table(values: Any, rows: Any, columns: Any) -> Table:
    """Sparse values stay sparse. Labels may be None."""
    if not sparse.issparse(values):
        return pd.DataFrame(values, index=rows, columns=columns, copy=False)
    index, names = (
        pd.RangeIndex(n) if labels is None else pd.Index(labels)
        for labels, n in zip((rows, columns), values.shape, strict=True)
    )
    return SparseTable(sparse.csr_array(values), index, names)
