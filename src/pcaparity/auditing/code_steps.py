"""The code of a preparation. Each step is written in Python and in R at once, so that the two stay alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import pandas as pd

from pcaparity.auditing.data import Data, Sheet
from pcaparity.auditing.recipe import FILLS, Extra, Preparation, Recipe, Top
from pcaparity.auditing.wording import log_name
from pcaparity.comparison.labels import is_positional
from pcaparity.stats.names import make_names

_MOST_NAMED = 12


@dataclass(frozen=True)
class Step:
    python: str
    r: str


def assign(name: str, python: str, r: str | None = None) -> Step:
    return Step(f"{name} = {python}", f"{name} <- {python if r is None else r}")


def r_string(text: str) -> str:
    """A literal in plain ASCII, which no label can break out of and no locale can misread."""
    safe = (c if " " <= c <= "~" and c not in '"\\' else f"\\U{{{ord(c):x}}}" for c in text.replace("\0", ""))
    return '"' + "".join(safe) + '"'


def preparing(recipe: Recipe, data: Data) -> Iterator[Step]:
    """From `data` to `x`, the matrix that the PCA gets."""
    p, sheet = recipe.preparation, data.sheet(recipe.preparation.transposed)
    yield _numbers(data)
    if p.single_precision:
        yield Step(
            'x = x.astype("float32").astype(float)', 'x[] <- readBin(writeBin(c(x), raw(), 4), "double", length(x), 4)'
        )
    if p.transposed:
        yield assign("x", "x.T", "t(x)")
    yield from _subsets(p, sheet)
    fill = [_filling(p.missing)] if p.missing in FILLS else []
    top = [_top(p.top)] if p.top else []
    early_top = p.top is not None and p.top.before_log
    yield from fill if p.missing_first else []
    yield from top if early_top else []
    yield from [] if p.pseudocount is None else [_logging(recipe)]
    yield from [] if p.missing_first else fill
    if p.drop_constant:
        yield assign("x", "x.loc[:, x.nunique() > 1]", "x[, apply(x, 2, function(v) diff(range(v, na.rm = TRUE))) > 0]")
    yield from [] if early_top else top


def _numbers(data: Data) -> Step:
    names = [str(name) for name in data.upright.text.columns]
    if not names:
        return assign("x", "pd.DataFrame(data).astype(float)", "as.matrix(data)")
    in_r = f"as.matrix(data[{_r_others('names(data)', names)}])"
    return assign("x", f'data.drop(columns={names!r}, errors="ignore").astype(float)', in_r)


def _subsets(p: Preparation, sheet: Sheet) -> Iterator[Step]:
    omit = assign("x", "x.dropna()", "na.omit(x)")
    early_extra = p.extra is not None and p.extra.kind != "count"
    shift = int(p.extra is not None and early_extra and not p.extra.last)
    if p.extra is not None and early_extra:
        yield _adding(p.extra)
    if p.dropped_rows:
        yield _dropping(sheet.rows, p.dropped_rows, rows=True)
    if p.missing == "omit-rows" and p.missing_first:
        yield omit
    if p.dropped_columns:
        yield _dropping(sheet.columns, p.dropped_columns, rows=False, shift=shift)
    if p.missing == "omit-rows" and not p.missing_first:
        yield omit
    if p.missing == "omit-columns":
        yield assign("x", "x.dropna(axis=1)", "x[, colSums(is.na(x)) == 0, drop = FALSE]")
    if p.extra is not None and not early_extra:
        yield _adding(p.extra)


def _adding(extra: Extra) -> Step:
    start, name = extra.start, extra.name
    in_r = f"data[[match(make.names({r_string(name)}), make.names(names(data)))]]"
    python, r = {
        "row-names": ("x.index.astype(float)", "as.numeric(rownames(x))"),
        "identifiers": (f"data[{name!r}].to_numpy(float)", f"as.numeric({in_r})"),
        "codes": (
            f"pd.factorize(data[{name!r}].astype(str), sort=True)[0] + {start}.0",
            f'match({in_r}, sort(unique(as.character({in_r})), method = "radix")) - {1 - start}',
        ),
    }.get(extra.kind, (f"np.arange(len(x)) + {start}.0", f"seq_len(nrow(x)) - {1 - start}"))
    place, columns = ("x.shape[1]", f"x, index = {r}") if extra.last else ("0", f"index = {r}, x")
    return Step(f'x.insert({place}, "index", {python}, allow_duplicates=True)', f"x <- cbind({columns})")


def _dropping(index: pd.Index, dropped: Sequence[int], *, rows: bool, shift: int = 0) -> Step:
    """By name where a few names say it safely, else by position."""
    names = index[list(dropped)].tolist()
    few = len(names) <= _MOST_NAMED and all(isinstance(name, str) for name in names) and not is_positional(index)
    if few and len(set(make_names([str(name) for name in index]))) == len(index):
        python = f"x.drop({'index' if rows else 'columns'}={names!r})"
        r = _r_others("rownames(x)" if rows else "colnames(x)", names)
    else:
        runs = [[at + shift for _, at in run] for _, run in groupby(enumerate(dropped), lambda pair: pair[1] - pair[0])]
        in_python = ", ".join(f"{run[0]}:{run[-1] + 1}" if run[1:] else f"{run[0]}" for run in runs)
        in_r = ", ".join(f"{run[0] + 1}:{run[-1] + 1}" if run[1:] else f"{run[0] + 1}" for run in runs)
        kept = f"np.delete(np.arange(x.shape[{int(not rows)}]), np.r_[{in_python}])"
        python, r = f"x.iloc[{kept}]" if rows else f"x.iloc[:, {kept}]", f"-c({in_r})"
    return assign("x", python, f"x[{r}, , drop = FALSE]" if rows else f"x[, {r}, drop = FALSE]")


def _r_others(among: str, names: Sequence[str]) -> str:
    """A test for the other names, whether or not `read.csv` has respelt these."""
    vector = f"c({', '.join(map(r_string, names))})"
    if all(name.isascii() for name in names) and make_names(list(names)) == list(names):
        return f"!{among} %in% {vector}"
    return f"!make.names({among}) %in% make.names({vector})"


def _filling(way: str | None) -> Step:
    if way == "zero":
        return Step("x = x.fillna(0)", "x[is.na(x)] <- 0")
    return assign("x", f"x.fillna(x.{way}())", f"apply(x, 2, function(v) replace(v, is.na(v), {way}(v, na.rm = TRUE)))")


def _top(top: Top) -> Step:
    python = f'np.argsort(-x.var().to_numpy(), kind="stable")[:{top.count}]'
    r = f"order(-apply(x, 2, var, na.rm = TRUE))[1:{top.count}]"
    if top.order == "data":
        python, r = f"np.sort({python})", f"sort({r})"
    elif top.order == "rising":
        python, r = f"{python}[::-1]", f"rev({r})"
    return assign("x", f"x.iloc[:, {python}]", f"x[, {r}]")


def _logging(recipe: Recipe) -> Step:
    p, log = recipe.preparation, log_name(recipe)
    python = r = "x"
    if p.extra is not None and not p.extra.logged:
        python, r = ("x.iloc[:, :-1]", "x[, -ncol(x)]") if p.extra.last else ("x.iloc[:, 1:]", "x[, -1]")
    plus = f" + {p.pseudocount:g}" if p.pseudocount else ""
    return Step(f"{python} = np.{log}({python}{plus})", f"{r} <- {log}({r}{plus})")
