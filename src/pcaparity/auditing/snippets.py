"""Code that carries a recipe out, in Python and in R.

A snippet starts from `data`, the table that was audited, and ends with those of `variances`, `proportions`,
`loadings` and `scores` that the result has.
"""

import re
from collections.abc import Iterator

from pcaparity.auditing.code_steps import Step, assign, preparing
from pcaparity.auditing.data import Data
from pcaparity.auditing.forms import Form
from pcaparity.auditing.recipe import Recipe, Varimax
from pcaparity.auditing.search import Fit

_IMPORTS = {"np": "import numpy as np", "pd": "import pandas as pd", "pp": "import pcaparity as pp"}
_CENTERS = {"min": ("x.min()", "apply(x, 2, min)"), "median": ("x.median()", "apply(x, 2, median)")}
_SCALES = {
    "range": ("x.max() - x.min()", "apply(x, 2, function(v) diff(range(v)))"),
    "iqr": ("x.quantile(0.75) - x.quantile(0.25)", "apply(x, 2, IQR)"),
    "max": ("x.abs().max()", "apply(abs(x), 2, max)"),
}
# The terms of the forms' code, each defined only if a later line uses it.
_TERMS = (
    assign("n", "len(x)", "nrow(x)"),
    assign("total", "np.sqrt(np.sum(sdev * np.abs(sdev)))", "sqrt(sum(sdev * abs(sdev)))"),
    assign("vegan", "np.sqrt(total * np.sqrt(n - 1))", "sqrt(total * sqrt(n - 1))"),
    assign("spread", "fit.scores.std(ddof=0).to_numpy()", "apply(fit$x, 2, sd) * sqrt((n - 1) / n)"),
    assign(
        "arrow",
        "0.8 * (fit.scores.abs().max() / (sdev * np.sqrt(n)) / fit.loadings.abs().max()).iloc[:2].min()",
        "0.8 * min((apply(abs(fit$x), 2, max) / (sdev * sqrt(n)) / apply(abs(fit$rotation), 2, max))[1:2])",
    ),
)
_KEEPING = r"\.iloc\[:, keep\]|\[, keep, drop = FALSE\]|\[keep\]"
_VARIMAX = """\
turn, reached = np.eye({k}), 0
for _ in range(1000):  # varimax, stopped where R stops it
    z = base @ turn
    u, d, vt = np.linalg.svd(base.T @ (z**3 - z * (z**2).mean(axis=0)))
    turn, before, reached = u @ vt, reached, d.sum()
    if reached < before * (1 + 1e-5):
        break"""


def snippets(fit: Fit, data: Data) -> Step:
    """The whole of both snippets."""
    report = list(_reporting(fit))
    for term in reversed(_TERMS):
        if any(_variable(term.python.split()[0]).search(f"{step.python} {step.r}") for step in report):
            report.insert(0, term)
    report = _with_sdev(report)
    steps = [*preparing(fit.recipe, data), *_decomposing(fit), *report]
    python = "\n".join(step.python for step in steps if step.python)
    imports = [line for name, line in _IMPORTS.items() if re.search(rf"\b{name}\.", python)]
    return Step("\n".join([*imports, "", python]), "\n".join(step.r for step in steps if step.r))


def _variable(name: str) -> re.Pattern[str]:
    """The name on its own, not as a member such as fit$sdev."""
    return re.compile(rf"(?<![.$\w]){name}\b")


def _with_sdev(report: list[Step]) -> list[Step]:
    """It gets a line of its own only if it is used more than once."""
    sdev, python, r = _variable("sdev"), "fit.sdev.to_numpy()", "fit$sdev"
    if sum(len(sdev.findall(step.python)) for step in report) > 1:
        return [assign("sdev", python, r), *report]
    return [Step(sdev.sub(python, step.python), sdev.sub(r, step.r)) for step in report]


def _decomposing(fit: Fit) -> Iterator[Step]:
    recipe, p = fit.recipe, fit.recipe.preparation
    if p.early_ddof is not None:
        yield from _standardizing(recipe)
    if p.missing == "pairwise":
        yield from _pairwise(recipe)
        return
    center, scale = recipe.scaling.center, recipe.scaling.scale
    python, r = ["x"], ["x"]
    if center != "mean":
        in_python, in_r = _CENTERS.get(center, ("False", "FALSE"))
        python, r = [*python, f"center={in_python}"], [*r, f"center = {in_r}"]
    has_constant = bool((fit.exact.scale == 1).any())
    if recipe.ddof == 1 and (center, scale) in (("mean", "sd"), ("none", "rms")) and not has_constant:
        python, r = [*python, "scale=True"], [*r, "scale. = TRUE"]
    elif scale != "none":
        yield assign("scales", *_scale(recipe))
        if has_constant:
            yield Step("scales[scales <= 1e-12 * x.abs().max()] = 1", "scales[scales == 0] <- 1")
        python, r = [*python, "scale=scales"], [*r, "scale. = scales"]
    yield assign("fit", f"pp.prcomp({', '.join(python)})", f"prcomp({', '.join(r)})")


def _scale(recipe: Recipe) -> tuple[str, str]:
    if recipe.scale in _SCALES:
        return _SCALES[recipe.scale]
    if recipe.scale == "rms":
        python, r = ("(len(x) - 1)", "(nrow(x) - 1)") if recipe.ddof else ("len(x)", "nrow(x)")
        return f"np.sqrt((x**2).sum() / {python})", f"sqrt(colSums(x^2) / {r})"
    python, r = _sd(recipe.ddof)
    power = {"pareto": "0.5", "variance": "2"}.get(recipe.scale)
    return (f"{python} ** {power}", f"({r})^{power}") if power else (python, r)


def _sd(ddof: int | None, *, has_gaps: bool = False) -> tuple[str, str]:
    if ddof:
        return "x.std()", f"apply(x, 2, sd{', na.rm = TRUE' * has_gaps})"
    if not has_gaps:
        return "x.std(ddof=0)", "apply(x, 2, sd) * sqrt(1 - 1 / nrow(x))"
    return "x.std(ddof=0)", "apply(x, 2, function(v) sqrt(mean((v - mean(v, na.rm = TRUE))^2, na.rm = TRUE)))"


def _standardizing(recipe: Recipe) -> Iterator[Step]:
    p = recipe.preparation
    turn = [assign("x", "x.T", "t(x)")] if p.scaled_before_transposing else []
    yield from turn
    python, r = _sd(p.early_ddof, has_gaps=p.missing in ("zero-after-scaling", "pairwise"))
    yield assign("x", f"(x - x.mean()) / {python}", f"scale(x, scale = {r})")
    if p.missing != "pairwise":
        yield Step("x = x.where(np.isfinite(x), 0)", "x[!is.finite(x)] <- 0")
    yield from turn
    if p.clip is not None and p.clip.both_sides:
        yield assign("x", f"x.clip(-{p.clip.cap:g}, {p.clip.cap:g})", f"pmax(pmin(x, {p.clip.cap:g}), -{p.clip.cap:g})")
    elif p.clip is not None:
        yield assign("x", f"x.clip(upper={p.clip.cap:g})", f"pmin(x, {p.clip.cap:g})")


def _pairwise(recipe: Recipe) -> Iterator[Step]:
    scaled = recipe.scaling.scale == "sd"
    moment = "cor" if scaled else "cov"
    yield assign("e", f'pp.eigen(pp.{moment}(x, use="pairwise"))', f'eigen({moment}(x, use = "pairwise"))')
    yield assign("z", f"pp.scale(x, scale={scaled})", f"scale(x, scale = {str(scaled).upper()})")
    if not recipe.preparation.blank_scores:
        yield Step("z = z.fillna(0)", "z[is.na(z)] <- 0")
    python, r = "e.values", "e$values"
    if scaled and recipe.ddof == 0:
        yield assign("z", "z * np.sqrt(len(x) / (len(x) - 1))", "z * sqrt(nrow(x) / (nrow(x) - 1))")
        python, r = f"{python} * len(x) / (len(x) - 1)", f"{r} * nrow(x) / (nrow(x) - 1)"
    yield assign(
        "fit",
        f"pp.PCAResult(variances={python}, loadings=e.vectors, scores=z @ e.vectors)",
        f"list(sdev = sign(e$values) * sqrt(abs({r})), rotation = e$vectors, x = z %*% e$vectors)",
    )


def _reporting(fit: Fit) -> Iterator[Step]:
    """`keep` and `s` appear only where some components are left out or out of order."""
    recipe, kept, has_s = fit.recipe, None, False
    if recipe.varimax is not None:
        yield from _rotating(recipe.varimax)
    held = fit.layout.side.numbers
    for quantity, numbers in (
        held | ({"scores": held["loadings"]} if recipe.scores and "scores" not in held else {})
    ).items():
        places = [place for place in fit.proof.places[: numbers.width].tolist() if place < len(fit.exact.sdev)]
        name = "variances" if quantity == "sdev" else quantity
        step = _quantity(name, getattr(recipe, name), recipe)
        if places == list(range(len(fit.exact.sdev))):
            yield Step(*(re.sub(r"\bs\b", "sdev", re.sub(_KEEPING, "", code)) for code in (step.python, step.r)))
            continue
        if places != kept:
            in_order, kept = places == list(range(len(places))), places
            in_r = f"1:{len(places)}" if in_order else f"c({', '.join(str(place + 1) for place in places)})"
            yield assign("keep", f"np.arange({len(places)})" if in_order else str(places), in_r)
            has_s = False
        if not has_s and re.search(r"\bs\b", step.python):
            has_s = True
            yield assign("s", "sdev[keep]")
        yield step


def _quantity(name: str, form: Form, recipe: Recipe) -> Step:
    factor = form.code.replace("sqrt", "np.sqrt"), form.code.replace("**", "^")
    plain, varimax = form.code == "1", recipe.varimax
    if name in ("loadings", "scores"):
        python, r = f"fit.{name}.iloc[:, keep]", f"fit${'x' if name == 'scores' else 'rotation'}[, keep, drop = FALSE]"
        if not plain:
            python = f"{python} * {factor[0]}".replace(" * 1 / ", " / ")
            r = f"{r} * {factor[1]}" if not re.search(r"\bs\b", form.code) else f'sweep({r}, 2, {factor[1]}, "*")'
        return assign(name, f"{python} @ turn", f"({r}) %*% turn") if varimax else assign(name, python, r)
    python, r = ("s * np.abs(s)", "s * abs(s)") if recipe.preparation.missing == "pairwise" else ("s**2", "s^2")
    if varimax and varimax.own_variances:
        python, r = "s**2 @ turn**2", "drop(s^2 %*% turn^2)"
    if name == "proportions":
        return assign(name, factor[0].format(python), factor[1].format(r))
    return assign(name, python, r) if plain else assign(name, f"{python} * {factor[0]}", f"{r} * {factor[1]}")


def _rotating(varimax: Varimax) -> Iterator[Step]:
    k = len(varimax.order)
    python, r = f"fit.loadings.to_numpy()[:, :{k}]", f"fit$rotation[, 1:{k}]"
    if varimax.weighted:
        python, r = f"{python} * sdev[:{k}]", f"{r} %*% diag(sdev[1:{k}])"
    yield assign("base", python, r)
    if varimax.kaiser:
        yield Step("base = base / np.linalg.norm(base, axis=1, keepdims=True).clip(1e-300)", "")
    yield Step(_VARIMAX.format(k=k), f"turn <- varimax(base{'' if varimax.kaiser else ', normalize = FALSE'})$rotmat")
    if varimax.order != tuple(range(k)):
        order = ", ".join(str(place + 1) for place in varimax.order)
        yield assign("turn", f"turn[:, {list(varimax.order)}]", f"turn[, c({order})]")
