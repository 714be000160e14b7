"""A recipe in plain words, axis by axis. Each phrase follows the side's name: "B used ..."."""

from collections.abc import Callable, Sequence
from math import e

import numpy as np
import pandas as pd

from pcaparity.auditing.data import Data
from pcaparity.auditing.recipe import FILLS, Extra, Recipe
from pcaparity.auditing.search import Fit
from pcaparity.comparison.labels import is_positional
from pcaparity.comparison.tolerance import Positions
from pcaparity.text import count, listing

_SCALES = {
    "sd": "its sd",
    "rms": "its root mean square",
    "pareto": "the root of its sd (Pareto scaling)",
    "variance": "its variance",
    "range": "its range",
    "iqr": "its interquartile range",
    "max": "its largest absolute value",
}
_EXTRAS = {
    "row-numbers": "the row numbers",
    "count": "a count of the rows",
    "row-names": "the row names",
    "codes": "the codes of {!r}",
    "identifiers": "the column {!r}",
}


def labels(index: pd.Index, positions: Positions | tuple[int, ...], noun: str) -> str:
    """By name where there are names, else counted from 1."""
    if is_positional(index):
        numbers = listing((f"{position + 1:,}" for position in positions), quote=False, most=4)
        return f"{noun if len(positions) == 1 else noun + 's'} {numbers}"
    return listing(index[list(positions)], most=4)


def components(places: Positions | list[int]) -> str:
    return listing((f"PC{place + 1}" for place in places), quote=False)


def _orientation(fit: Fit, data: Data) -> str:
    n, p = data.shape
    if fit.recipe.preparation.transposed:
        return f"took the table transposed, with its {count(p, 'column')} as the observations"
    return f"took the table's {count(n, 'row')} as the observations"


def _rows(fit: Fit, data: Data) -> str:
    sheet, dropped = data.sheet(fit.recipe.preparation.transposed), fit.recipe.preparation.dropped_rows
    if not dropped:
        return f"used all {len(fit.rows):,} {'rows' if len(fit.rows) == len(sheet.rows) else 'complete rows'}"
    hint = ", as happens when a file with no header is read as if it had one" if dropped == (0,) else ""
    return (
        f"used {len(fit.rows):,} of {count(len(sheet.rows), 'row')}, without {labels(sheet.rows, dropped, 'row')}{hint}"
    )


def _columns(fit: Fit, data: Data) -> str:
    preparation = fit.recipe.preparation
    names = data.sheet(preparation.transposed).columns
    unused = np.setdiff1d(np.arange(len(names)), fit.columns)
    if preparation.top is not None:
        timing = " before the logarithm" if preparation.top.before_log else ""
        phrase = f"used the {preparation.top.count:,} of {count(len(names), 'column')} with most variance{timing}"
    elif preparation.dropped_columns or preparation.drop_constant:
        constant = ", leaving out constant ones" if preparation.drop_constant else ""
        used = f"{len(names) - len(unused):,} of {count(len(names), 'column')}"
        phrase = f"used {used}{constant}" + (f" (not {labels(names, unused, 'column')})" if len(unused) else "")
    else:
        phrase = f"used all {len(names) - len(unused):,} {'complete columns' if len(unused) else 'columns'}"
    return phrase + (f" and {_extra(preparation.extra)} as one more variable" if preparation.extra else "")


def _extra(extra: Extra) -> str:
    return _EXTRAS[extra.kind].format(extra.name)


def _missing(fit: Fit, data: Data) -> str:
    preparation = fit.recipe.preparation
    sheet = data.sheet(preparation.transposed)
    assert sheet.absent is not None
    if preparation.missing == "omit-rows":
        lost = len(sheet.rows) - len(preparation.dropped_rows) - len(fit.rows)
        where = " in any column, used or not" if preparation.missing_first else ""
        return f"dropped {count(lost, 'row')} with a missing cell{where}"
    if preparation.missing == "omit-columns":
        return f"dropped {count(int(sheet.absent[fit.rows].any(axis=0).sum()), 'column')} with a missing cell"
    cells = count(int(sheet.absent[np.ix_(fit.rows, fit.columns[fit.columns >= 0])].sum()), "missing cell")
    if preparation.missing not in FILLS:
        pairwise = f"took each covariance from the rows that have both values, around {cells} (pairwise deletion)"
        pairwise += ", after scaling" * (preparation.early_ddof is not None)
        pairwise += ", and gave those rows no scores" * preparation.blank_scores
        return pairwise if preparation.missing == "pairwise" else f"set {cells} to zero after scaling"
    timing = (
        ""
        if preparation.pseudocount is None
        else f" {'before' if preparation.missing_first else 'after'} the logarithm"
    )
    filling = "zero" if preparation.missing == "zero" else f"the column {preparation.missing}"
    return f"filled {cells} with {filling}{timing}"


def log_name(recipe: Recipe) -> str:
    return "log" if recipe.log_base in (None, e) else f"log{recipe.log_base:g}"


def _log(fit: Fit, data: Data) -> str:
    recipe, pseudocount = fit.recipe, fit.recipe.preparation.pseudocount
    if pseudocount is None:
        return "took no logarithm"
    sized = recipe.variances or recipe.scores
    hidden = "" if sized and recipe.scale in ("none", "pareto", "variance") else " (the base leaves no trace)"
    return f"took {log_name(recipe)}({f'x + {pseudocount:g}' if pseudocount else 'x'}){hidden}"


def _centering(fit: Fit, data: Data) -> str:
    return {
        "mean": "removed the column means",
        "none": "did not remove the column means",
        "min": "removed each column's minimum, not its mean",
        "median": "removed each column's median, not its mean",
    }[fit.recipe.center]


def _scaling(fit: Fit, data: Data) -> str:
    if fit.recipe.scale == "none":
        return "did not scale the columns"
    timing = " before transposing" if fit.recipe.preparation.scaled_before_transposing else ""
    divisor = " (with n)" if fit.recipe.ddof == 0 else ""
    return f"divided each column by {_SCALES[fit.recipe.scale]}{divisor}{timing}"


def _clipping(fit: Fit, data: Data) -> str:
    clip = fit.recipe.preparation.clip
    if clip is None:
        return "capped nothing"
    matrix = data.matrix(fit.recipe.preparation)
    assert matrix is not None
    capped = count(int(np.count_nonzero(np.abs(matrix.values) == clip.cap)), "scaled value")
    again = "" if fit.recipe.scaling.center == "mean" else " and did not centre again"
    return f"capped {capped} at {'±' if clip.both_sides else '+'}{clip.cap:g}{again}"


def _form(quantity: str, noun: str) -> Callable[[Fit, Data], str]:
    def phrase(fit: Fit, data: Data) -> str:
        form = getattr(fit.recipe, quantity)
        if form is None and quantity == "variances" and fit.recipe.loadings:
            return f"reports loadings {fit.recipe.loadings.words}"
        if form is None:
            return "reports variances, which imply shares of all the variance"
        kept = f" ({fit.layout.side.numbers['proportions'].width})" if form.kind.endswith("kept") else ""
        return f"reports {noun} {form.words}{kept}"

    return phrase


def _order(fit: Fit, data: Data) -> str:
    places = fit.proof.places
    if fit.recipe.order is None:
        return "reports the components by falling variance"
    hint = (
        ", smallest first as `eigh` returns them"
        if (np.diff(places) == -1).all()
        else ", unsorted as `eig` returns them"
    )
    return f"reports the components in the order {components(places)}{hint}"


def _varimax(fit: Fit, data: Data) -> str:
    varimax = fit.recipe.varimax
    if varimax is None:
        return "rotated nothing"
    details = ["of the unit vectors"] * (not varimax.weighted) + ["without Kaiser's normalisation"] * (
        not varimax.kaiser
    )
    details += ["and reports their variances"] * varimax.own_variances
    return " ".join([f"rotated the first {len(varimax.order)} components by varimax", *details])


PHRASES: dict[str, Callable[[Fit, Data], str]] = {
    "transposed-input": _orientation,
    "rows": _rows,
    "columns": _columns,
    "missing-values": _missing,
    "log-transform": _log,
    "centering": _centering,
    "scaling": _scaling,
    "clipping": _clipping,
    "variance-divisor": _form("variances", "variances"),
    "proportion-formula": _form("proportions", "proportions"),
    "score-scaling": _form("scores", "scores"),
    "loading-scaling": _form("loadings", "loadings"),
    "component-order": _order,
    "varimax": _varimax,
}


def steps(fit: Fit, data: Data) -> tuple[str, ...]:
    """The whole recipe: how it centred and scaled, and every other axis on which it is not prcomp's."""
    recipe, p = fit.recipe, fit.recipe.preparation
    shown = {
        "transposed-input": p.transposed,
        "rows": p.dropped_rows,
        "columns": p.dropped_columns or p.extra or p.top or p.drop_constant,
        "missing-values": p.missing,
        "log-transform": p.pseudocount is not None,
        "centering": True,
        "scaling": True,
        "clipping": p.clip,
        "variance-divisor": recipe.variances and recipe.variances.rarity,
        "proportion-formula": recipe.proportions and recipe.proportions.rarity,
        "score-scaling": recipe.scores and recipe.scores.rarity,
        "loading-scaling": recipe.loadings and recipe.loadings.rarity,
        "component-order": recipe.order,
        "varimax": recipe.varimax,
    }
    single = ("rounded the data to float32",) if p.single_precision else ()
    return single + tuple(PHRASES[axis](fit, data) for axis, wanted in shown.items() if wanted)


def sentence(phrases: Sequence[str]) -> str:
    return " and ".join(phrases) if len(phrases) == 2 else "; ".join(phrases)
