"""Code that carries a recipe out, in Python and in R.

A snippet starts from `data`, the table that was audited, and ends with those of `variances`, `proportions`,
`loadings` and `scores` that the result has.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from pcaparity.auditing.conventions.forms import Form
from pcaparity.auditing.recipe import FactorRotation, Recipe
from pcaparity.auditing.search.solution import Solution
from pcaparity.steps.code import CodePair, are_distinct_names, assign, position_list, r_is_among, r_string
from pcaparity.steps.missing.pairwise import Pairwise
from pcaparity.steps.prepared import Dataset

_IMPORTS = {"np": "import numpy as np", "pd": "import pandas as pd", "pp": "import pcaparity as pp"}
_TOTAL = assign("total_variance", "fit.variances.sum()", "sum(fit$sdev^2)")
_SIGNED_TOTAL = replace(
    _TOTAL, r="total_variance <- sum(sign(fit$sdev) * fit$sdev^2)  # some variances may be negative"
)
# The terms of the forms' code, each defined only if a later line uses it.
_TERMS = (
    assign("n", "len(x)", "nrow(x)"),
    assign("p", "x.shape[1]", "ncol(x)"),
    _TOTAL,
    assign("vegan", "((n - 1) * total_variance) ** 0.25", "((n - 1) * total_variance)^0.25"),
    assign("spread", "fit.scores.std(ddof=0).to_numpy()", "apply(fit$x, 2, sd) * sqrt((n - 1) / n)"),
    assign(
        "arrow",
        "0.8 * (fit.scores.abs().max() / (sdev * np.sqrt(n)) / fit.loadings.abs().max()).iloc[:2].min()",
        "0.8 * min((apply(abs(fit$x), 2, max) / (sdev * sqrt(n)) / apply(abs(fit$rotation), 2, max))[1:2])",
    ),
)
_KEEPING = r"\.iloc\[:, keep\]|\[, keep, drop = FALSE\]|\[keep\]"


def snippets(solution: Solution) -> CodePair:
    """The whole of both snippets."""
    report = list(_reporting(solution))
    for term in reversed(_TERMS):
        if any(_variable(term.python.split()[0]).search(f"{line.python} {line.r}") for line in report):
            report.insert(0, _SIGNED_TOTAL if term is _TOTAL and solution.recipe.step(Pairwise) else term)
    report = _with_sdev(report)
    lines = [*_preparing(solution), *report, *_excerpts(solution)]
    python = "\n".join(line.python for line in lines if line.python)
    imports = [line for name, line in _IMPORTS.items() if re.search(rf"\b{name}\.", python)]
    return CodePair("\n".join([*imports, "", python]), "\n".join(line.r for line in lines if line.r))


def _variable(name: str) -> re.Pattern[str]:
    """The name on its own, not as a member such as fit$sdev."""
    return re.compile(rf"(?<![.$\w]){name}\b")


def _with_sdev(report: list[CodePair]) -> list[CodePair]:
    """It gets a line of its own only if it is used more than once."""
    sdev, python, r = _variable("sdev"), "fit.sdev.to_numpy()", "fit$sdev"
    if sum(len(sdev.findall(line.python)) for line in report) > 1:
        return [assign("sdev", python, r), *report]
    return [CodePair(sdev.sub(python, line.python), sdev.sub(r, line.r)) for line in report]


def _preparing(solution: Solution) -> Iterator[CodePair]:
    """From `data` to `fit`."""
    recipe, x = solution.recipe, solution.table
    steps = zip(recipe.steps, solution.preparation.tables, strict=False)
    lines = [line for step, before in steps for line in step.code(before)]
    yield _numbers(x.dataset)
    yield from [assign("x", "x.T", "t(x)")] * x.dataset.is_turned
    if any(line.python.count("raw.to_numpy()") for line in lines):
        yield assign("raw", "x.T", "t(x)") if x.transposed else assign("raw", "x.copy()", "x")
    yield from lines
    special = [fit for step in recipe.steps if (fit := step.pca_code(x, recipe.scaling))]
    yield from special[0] if special else recipe.scaling.code(x, CodePair("x", "x"))
    yield from (line for step in recipe.steps for line in step.after_code(x, recipe.scaling))


def _numbers(data: Dataset) -> CodePair:
    names = [str(name) for name in data.annotations.columns]
    if not names:
        return assign("x", "pd.DataFrame(data).astype(float)", "as.matrix(data)")
    is_text = r_is_among("names(data)", names)
    if not are_distinct_names(data.annotations.columns.append(data.column_names).astype(str)):
        is_text = f"names(data) %in% c({', '.join(map(r_string, names))})"
    return assign("x", f'data.drop(columns={names!r}, errors="ignore").astype(float)', f"as.matrix(data[!{is_text}])")


def _reporting(solution: Solution) -> Iterator[CodePair]:
    """`keep` and `s` appear only where some components are left out or out of order."""
    recipe, kept, has_s = solution.recipe, None, False
    if recipe.rotation is not None:
        yield from _rotating(recipe.rotation)
    held = solution.side.quantities
    for quantity, numbers in (
        held | ({"scores": held["loadings"]} if recipe.scores and "scores" not in held else {})
    ).items():
        places = [
            place for place in solution.proof.places[: numbers.width].tolist() if place < len(solution.exact.sdev)
        ]
        name = "variances" if quantity == "sdev" else quantity
        line = _quantity(name, getattr(recipe, name), recipe)
        if places == list(range(len(solution.exact.sdev))) and solution.exact.is_whole:
            yield CodePair(*(re.sub(r"\bs\b", "sdev", re.sub(_KEEPING, "", code)) for code in (line.python, line.r)))
            continue
        if places != kept:
            in_order, kept = places == list(range(len(places))), places
            in_r = f"1:{len(places)}" if in_order else f"c({', '.join(str(place + 1) for place in places)})"
            yield assign("keep", f"np.arange({len(places)})" if in_order else str(places), in_r)
            has_s = False
        if not has_s and re.search(r"\bs\b", line.python):
            has_s = True
            yield assign("s", "sdev[keep]")
        yield line


def _excerpts(solution: Solution) -> Iterator[CodePair]:
    for quantity, lines in solution.placement.shown(solution.table).items():
        listed = position_list(lines)
        yield assign(quantity, f"{quantity}.iloc[{listed.python}]", f"{quantity}[{listed.r}, , drop = FALSE]")


def _quantity(name: str, form: Form, recipe: Recipe) -> CodePair:
    factor = form.code.replace("sqrt", "np.sqrt"), form.code.replace("**", "^")
    plain, rotation = form.code == "1", recipe.rotation
    if name in ("loadings", "scores"):
        python, r = f"fit.{name}.iloc[:, keep]", f"fit${'x' if name == 'scores' else 'rotation'}[, keep, drop = FALSE]"
        if not plain:
            python = f"{python} * {factor[0]}".replace(" * 1 / ", " / ")
            r = f"{r} * {factor[1]}" if not re.search(r"\bs\b", form.code) else f'sweep({r}, 2, {factor[1]}, "*")'
        is_oblique = rotation is not None and rotation.power is not None and name == "scores"
        turn = ("np.linalg.inv(turn).T", "t(solve(turn))") if is_oblique else ("turn", "turn")
        return assign(name, f"{python} @ {turn[0]}", f"({r}) %*% {turn[1]}") if rotation else assign(name, python, r)
    python, r = ("s * np.abs(s)", "s * abs(s)") if recipe.step(Pairwise) else ("s**2", "s^2")
    if rotation and rotation.own_variances:
        python, r = "s**2 @ turn**2", "drop(s^2 %*% turn^2)"
    if name == "proportions":
        return assign(name, factor[0].format(python), factor[1].format(r))
    return assign(name, python, r) if plain else assign(name, f"{python} * {factor[0]}", f"{r} * {factor[1]}")


def _rotating(rotation: FactorRotation) -> Iterator[CodePair]:
    k = len(rotation.order)
    python, r = f"fit.loadings.to_numpy()[:, :{k}]", f"fit$rotation[, 1:{k}]"
    if rotation.weighted:
        python, r = f"{python} * sdev[:{k}]", f"{r} %*% diag(sdev[1:{k}])"
    yield assign("base", python, r)
    if rotation.power is None:
        python, r = ("", "") if rotation.kaiser else (", normalize=False", ", normalize = FALSE")
        yield assign("turn", f"pp.varimax(base{python}).rotmat", f"varimax(base{r})$rotmat")
    else:
        if rotation.kaiser:
            yield assign("base", "base / np.linalg.norm(base, axis=1, keepdims=True)", "base / sqrt(rowSums(base^2))")
        yield assign(
            "turn", f"pp.promax(base, m={rotation.power}).rotmat", f"promax(base, m = {rotation.power})$rotmat"
        )
    if rotation.order != tuple(range(k)):
        order = ", ".join(str(place + 1) for place in rotation.order)
        yield assign("turn", f"turn[:, {list(rotation.order)}]", f"turn[, c({order})]")
