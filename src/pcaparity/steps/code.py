"""Lines of Python with their equivalents in R. Names from the data appear only as literals that they cannot leave."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd

from pcaparity.numerics.blocks import Floats
from pcaparity.stats.names import make_names
from pcaparity.steps.prepared import ADDED, Positions, Prepared

_MOST_NAMED = 12  # More rows or columns than this are listed by position.


@dataclass(frozen=True)
class CodePair:
    python: str
    r: str


def assign(name: str, python: str, r: str | None = None) -> CodePair:
    return CodePair(f"{name} = {python}", f"{name} <- {python if r is None else r}")


def r_string(text: str) -> str:
    """A literal in plain ASCII, which no locale can misread."""
    safe = (c if " " <= c <= "~" and c not in '"\\' else f"\\U{{{ord(c):x}}}" for c in text.replace("\0", ""))
    return '"' + "".join(safe) + '"'


def position_list(positions: Sequence[int] | Positions) -> CodePair:
    """Ascending positions, counted from 0 in Python and from 1 in R, with runs written as ranges."""
    runs = [[int(at) for _, at in run] for _, run in groupby(enumerate(positions), lambda pair: pair[1] - pair[0])]
    python = ", ".join(f"{run[0]}:{run[-1] + 1}" if run[1:] else f"{run[0]}" for run in runs)
    r = ", ".join(f"{run[0] + 1}:{run[-1] + 1}" if run[1:] else f"{run[0] + 1}" for run in runs)
    return CodePair(f"np.r_[{python}]", f"c({r})")


def r_is_among(candidates: str, names: Sequence[str]) -> str:
    """An R test that holds whether or not `read.csv` has rewritten the names."""
    vector = f"c({', '.join(map(r_string, names))})"
    if all(name.isascii() for name in names) and make_names(list(names)) == list(names):
        return f"{candidates} %in% {vector}"
    return f"make.names({candidates}) %in% make.names({vector})"


def are_distinct_names(names: pd.Index) -> bool:
    """Whether each is text that picks out one row or column in both languages. `make.names` merges CD8+ and CD8-."""
    texts = names.tolist()
    return all(isinstance(name, str) for name in texts) and len(set(_without_suffixes(texts))) == len(texts)


def _without_suffixes(names: list[str]) -> list[str]:
    """What `make.names` gives for each name on its own, without the numbers that make repeats unique."""
    return [make_names([name])[0] if not name.isalnum() or not name[0].isalpha() else name for name in names]


def membership(x: Prepared, chosen: Positions, *, rows: bool) -> CodePair:
    """A logical vector that marks these of the rows, or the columns, of `x`: by name where that is short and safe."""
    present, names = (x.rows, x.row_names) if rows else (x.columns, x.column_names)
    if len(chosen) <= _MOST_NAMED and ADDED not in present[chosen] and are_distinct_names(names):
        listed = names[present[chosen]].tolist()
        python = f"x.{'index' if rows else 'columns'}.isin({listed!r})"
        return CodePair(python, r_is_among("rownames(x)" if rows else "colnames(x)", listed))
    listed_code = position_list(chosen)
    python = f"np.isin(np.arange(x.shape[{int(not rows)}]), {listed_code.python})"
    return CodePair(python, f"seq_len({'nrow' if rows else 'ncol'}(x)) %in% {listed_code.r}")


def data_column(x: Prepared, name: object) -> CodePair:
    """A column of `data`, at the rows of `x`."""
    python, r = (
        f"data[{name!r}].to_numpy()",
        f"data[[match(make.names({r_string(str(name))}), make.names(names(data)))]]",
    )
    if str(name).isascii() and make_names([str(name)]) == [name]:
        r = f"data${name}"
    return at_rows(x, CodePair(python, r))


def at_rows(x: Prepared, vector: CodePair) -> CodePair:
    """Of a vector with a value for each of the data's rows, those for the rows of `x`."""
    if len(x.rows) == len(x.row_names):
        return vector
    rows = position_list(x.rows)
    return CodePair(f"{vector.python}[{rows.python}]", f"{vector.r}[{rows.r}]")


def learning_rows(x: Prepared) -> CodePair:
    """The part of `x` that statistics are taken from."""
    is_split = x.weights is not None and not x.weights.all()
    return CodePair("x[train]", "x[train, , drop = FALSE]") if is_split else CodePair("x", "x")


def number(value: float | Floats) -> str:
    """The shortest literal that both languages read back exactly."""
    short = f"{value:g}".replace("e+0", "e").replace("e-0", "e-")
    return short if float(short) == value else repr(float(np.asarray(value)))
