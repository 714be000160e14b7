"""The axes on which two recipes differ, and the pair of recipes that explains two results most simply."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from pcaparity.auditing.forms import Form
from pcaparity.auditing.libraries import contradicts_format
from pcaparity.auditing.recipe import Recipe
from pcaparity.auditing.search import Fit

_MOST_FITS = 48
_MOST_RIVALS = 3


def _same_cells(a: Fit, b: Fit) -> bool:
    """Whether one took the very cells of the other, transposed."""
    turned = a.layout.transposed != b.layout.transposed
    return turned and np.array_equal(a.rows, np.sort(b.columns)) and np.array_equal(np.sort(a.columns), b.rows)


def _rows(a: Fit, b: Fit) -> bool:
    dropped = a.recipe.preparation.dropped_rows != b.recipe.preparation.dropped_rows
    return dropped and not np.array_equal(a.rows, b.rows) and not _same_cells(a, b)


def _columns(a: Fit, b: Fit) -> bool:
    """The same rule can pick other columns after a logarithm, and other rules can pick the same ones."""
    p, q = a.recipe.preparation, b.recipe.preparation
    rules = [(r.dropped_columns, r.drop_constant, r.top and replace(r.top, order="data")) for r in (p, q)]
    extras = [r.extra and (r.extra.kind, r.extra.name, r.extra.start, r.extra.logged) for r in (p, q)]
    same_set = np.array_equal(np.sort(a.columns), np.sort(b.columns)) or _same_cells(a, b)
    return extras[0] != extras[1] or (rules[0] != rules[1] and not same_set)


def _missing(a: Fit, b: Fit) -> bool:
    p, q = a.recipe.preparation, b.recipe.preparation
    if p.missing is None or q.missing is None:
        return False
    if {p.missing, q.missing} == {"omit-rows", "omit-columns"} and _same_cells(a, b):
        return False
    if p.missing != q.missing:
        return True
    if p.missing == "pairwise":
        both_scaled, both_scored = a.recipe.scale == b.recipe.scale, a.recipe.scores and b.recipe.scores
        early = (p.early_ddof is None) != (q.early_ddof is None)
        return (both_scaled and early) or bool(both_scored and p.blank_scores != q.blank_scores)
    shows = len(a.rows) != len(b.rows) if p.missing == "omit-rows" else None not in (p.pseudocount, q.pseudocount)
    return p.missing_first != q.missing_first and shows


def _centering(a: Recipe, b: Recipe) -> bool:
    """A scaler's own origin, such as the minimum for a range, comes with that scaler."""
    return a.center != b.center and ("mean" in (a.center, b.center) or a.scale == b.scale)


def _scaling(a: Recipe, b: Recipe) -> bool:
    p, q = a.preparation, b.preparation
    timing = p.transposed and q.transposed and p.scaled_before_transposing != q.scaled_before_transposing
    return a.scale != b.scale or timing


def _clipping(a: Recipe, b: Recipe) -> bool:
    clip = a.preparation.clip
    return clip != b.preparation.clip or (clip is not None and a.scaling != b.scaling)


def _variance_divisor(a: Recipe, b: Recipe) -> bool:
    if a.variances and b.variances:
        # Variances about the mean of uncentred scores are part of not centring.
        return a.variances != b.variances and not (a.variances.kind != b.variances.kind and _centering(a, b))
    return _only_divisor(a, b, a.loadings, b.loadings)


def _only_divisor(a: Recipe, b: Recipe, first: Form | None, second: Form | None) -> bool:
    """Whether two forms are one formula, each with the variances that its own side has."""
    if first is None or second is None or first.kind != second.kind or first == second:
        return False
    return all(r.variances is None or r.variances.divisor == f.divisor for r, f in ((a, first), (b, second)))


def _score_scaling(a: Recipe, b: Recipe) -> bool:
    follows_divisor = bool(a.variances and b.variances) and _only_divisor(a, b, a.scores, b.scores)
    return bool(a.scores and b.scores) and a.scores != b.scores and not follows_divisor


def _loading_scaling(a: Recipe, b: Recipe) -> bool:
    return (
        bool(a.loadings and b.loadings) and a.loadings != b.loadings and not _only_divisor(a, b, a.loadings, b.loadings)
    )


def _proportions(a: Fit, b: Fit) -> bool:
    """A side with variances and no proportions implies the usual ones."""
    formulas = []
    for fit in (a, b):
        shares, spectrum = fit.recipe.proportions, fit.layout.side.numbers.get("proportions")
        if shares is not None and spectrum is not None:
            formulas.append((shares.kind, spectrum.width if shares.kind.endswith("kept") else 0))
        elif fit.recipe.variances is not None:
            formulas.append(("total", 0))
    follows_centring = ("of-scores", 0) in formulas and ("total", 0) in formulas
    implied = a.recipe.proportions is None or b.recipe.proportions is None
    about_mean = any(fit.recipe.variances and fit.recipe.variances.kind == "of-scores" for fit in (a, b))
    return len(set(formulas)) == 2 and not (
        follows_centring and (_centering(a.recipe, b.recipe) or (implied and about_mean))
    )


def _order(a: Fit, b: Fit) -> bool:
    common = min(len(a.proof.places), len(b.proof.places))
    return not np.array_equal(a.proof.places[:common], b.proof.places[:common])


def _varimax(a: Fit, b: Fit) -> bool:
    rotations = [
        v and (len(v.order), v.weighted, v.kaiser, v.own_variances) for v in (a.recipe.varimax, b.recipe.varimax)
    ]
    # A rotated side that also gives the unrotated variances agrees with a side that gives only those.
    agrees = any(
        (rotation := fit.recipe.varimax) and not rotation.own_variances and fit.layout.side.spectrum
        for fit, other in ((a, b), (b, a))
        if not other.layout.side.vectors
    )
    return rotations[0] != rotations[1] and not agrees


def _of_recipes(differ: Callable[[Recipe, Recipe], bool]) -> Callable[[Fit, Fit], bool]:
    return lambda a, b: differ(a.recipe, b.recipe)


AXES: dict[str, Callable[[Fit, Fit], bool]] = {
    "transposed-input": _of_recipes(lambda a, b: a.preparation.transposed != b.preparation.transposed),
    "rows": _rows,
    "columns": _columns,
    "missing-values": _missing,
    "log-transform": _of_recipes(
        lambda a, b: (a.preparation.pseudocount, a.log_base) != (b.preparation.pseudocount, b.log_base)
    ),
    "centering": _of_recipes(_centering),
    "scaling": _of_recipes(_scaling),
    "scale-divisor": _of_recipes(lambda a, b: None not in (a.ddof, b.ddof) and a.ddof != b.ddof),
    "clipping": _of_recipes(_clipping),
    "variance-divisor": _of_recipes(_variance_divisor),
    "proportion-formula": _proportions,
    "score-scaling": _of_recipes(_score_scaling),
    "loading-scaling": _of_recipes(_loading_scaling),
    "component-order": _order,
    "varimax": _varimax,
}


@dataclass(frozen=True, eq=False)
class Pairing:
    a: Fit
    b: Fit
    axes: tuple[str, ...]
    against_format: bool

    @property
    def rarity(self) -> float:
        return self.a.rarity + self.b.rarity

    @property
    def holds(self) -> bool:
        return self.a.proof.holds and self.b.proof.holds


def pairings(a: Sequence[Fit], b: Sequence[Fit], tools: tuple[str | None, str | None]) -> list[Pairing]:
    """The proved pair that differs on the fewest axes; then its rivals, which differ on others instead."""
    likeliest = (sorted(fits, key=lambda fit: fit.rarity)[:_MOST_FITS] for fits in (a, b))
    pairs = [_pairing(first, second, tools) for first, second in product(*likeliest)]
    # Where the numbers are the same, formats that would make two differences cancel are beside the point.
    pairs.sort(key=lambda pair: (bool(pair.axes), pair.against_format, len(pair.axes), pair.rarity))
    found: list[Pairing] = []
    for pair in pairs:
        if found and (not found[0].axes or pair.against_format or len(pair.axes) > len(found[0].axes) + 1):
            break
        # Adding an axis to an explanation makes a rival only if the recipes become more usual by it.
        repeats = any(pair.axes == p.axes or (set(p.axes) < set(pair.axes) and pair.rarity >= p.rarity) for p in found)
        if not repeats and len(found) <= _MOST_RIVALS and pair.holds:
            found.append(pair)
    return found


def _pairing(a: Fit, b: Fit, tools: tuple[str | None, str | None]) -> Pairing:
    against = contradicts_format(a.recipe, tools[0]) or contradicts_format(b.recipe, tools[1])
    return Pairing(a, b, tuple(axis for axis, differ in AXES.items() if differ(a, b)), against)
