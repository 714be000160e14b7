"""Reading off a result the constant by which each column was multiplied.

Write u for those constants, X for the centred table, t for a component's scores and v for its unit loadings. Then
t = X(uv), and u X't = |t|² v. A result that has enough of these gives u.
"""

from collections.abc import Iterator

import numpy as np

from pcaparity.numerics.blocks import Floats
from pcaparity.steps import regression
from pcaparity.steps.clues import Clues, Rounded
from pcaparity.steps.code import CodePair, assign, membership, number
from pcaparity.steps.names import named
from pcaparity.steps.parameters import shortest
from pcaparity.steps.prepared import Prepared
from pcaparity.text import count

Factors = tuple[tuple[int, float], ...]  # a position in the data, and its constant

_ROUND_OFF = (1e-11, 1e-6)  # what the reading itself can be off by, in float64 and in float32 or where it is ill-posed
_ROUNDING_GROWTH = 10
# Some column must be multiplied by a constant this far from 1. No two units are closer, and smaller constants could
# pass off a solver's error as a change of units. It decides verdicts.
LEAST_CHANGE = 0.01
_MOST_DISAGREEMENT = 0.003  # between the components. If they ask for different constants, there are none to find.
_MOST_LISTED = 4
_SCALING_CORRELATION = -0.8  # Constants that fall so closely with the columns' sd are a scaling that we do not know.


def read_factors(x: Prepared, clues: Clues) -> Iterator[tuple[float, Factors]]:
    """Each set of constants that the result suggests and has enough numbers to confirm, with its rarity."""
    if x.gaps is not None or x.is_sparse or x.weights is not None:
        return
    held = (table for table in (clues.loadings, clues.scores) if table is not None)
    rounding = _ROUNDING_GROWTH * max((float(table.relative_error[0]) for table in held), default=0.0)
    for estimate in _estimates(x, clues):
        estimate = np.where(x.statistics.spread > 0, np.abs(estimate), 1.0)
        if not (np.isfinite(estimate) & (estimate > 0)).all():
            continue
        for error in dict.fromkeys(max(least, rounding) for least in _ROUND_OFF):
            # A convention of the report multiplies all the estimates alike.
            for factors in (estimate, estimate / np.sort(estimate)[len(estimate) // 2]):
                yield from _proposal(x, clues, factors, error)


def _proposal(x: Prepared, clues: Clues, estimate: Floats, error: float) -> Iterator[tuple[float, Factors]]:
    changed = np.flatnonzero(np.abs(estimate - 1) > error)
    free = 1 + int((np.diff(np.log(np.sort(estimate[changed]))) > 2 * error).sum())
    if not (np.abs(estimate - 1) > LEAST_CHANGE).any() or not clues.confirms(free) or free > regression.MOST_COLUMNS:
        return
    is_each_its_own = free > max(2, len(estimate) / 2)
    sd = x.statistics.sd()[changed]
    if is_each_its_own and np.corrcoef(np.log(estimate[changed]), np.log(sd))[0, 1] < _SCALING_CORRELATION:
        return
    factors = tuple((int(x.columns[j]), shortest(estimate[j], error)) for j in changed)
    yield 0.1 * min(free, 5) + 1.0 * is_each_its_own + 0.3 * (len(changed) == len(estimate)), factors


def _estimates(x: Prepared, clues: Clues) -> Iterator[Floats]:
    center, scores, p = clues.center_of(x), clues.scores_of(x), len(x.columns)
    loadings = clues.loadings if clues.loadings is not None and len(clues.loadings.values) == p else None
    if center is not None and not x.standardized:
        yield center / x.statistics.mean
    if scores is not None:
        clues.spend(x.values.size)
        yield from _from_scores(x, scores.take(np.s_[:, : regression.COMPONENTS]), loadings)
    elif (
        loadings is not None
        and clues.sdev is not None
        and loadings.width == clues.sdev.width >= min(p, len(x.rows) - 1)
    ):
        # All the components together give each column's variance.
        yield np.sqrt((loadings.values / loadings.lengths) ** 2 @ clues.sdev.values[0] ** 2) / x.statistics.sd()


def _from_scores(x: Prepared, scores: Rounded, loadings: Rounded | None) -> Iterator[Floats]:
    scores = Rounded(scores.values - scores.values.mean(axis=0), scores.rounding)  # They may have been left uncentred.
    products = (
        x.transposed_times(scores.values) - np.outer(x.statistics.mean, scores.values.sum(axis=0))
    ) / scores.lengths**2
    if loadings is not None and loadings.width >= scores.width and not x.standardized:
        vectors = (loadings.values / loadings.lengths)[:, : scores.width]
        estimate = (vectors * products).sum(axis=1) / (products**2).sum(axis=1)
        disagreement = np.nansum((vectors - estimate[:, None] * products) ** 2) ** 0.5
        rounding = loadings.relative_error[: scores.width].max() + scores.relative_error.max()
        if disagreement <= _MOST_DISAGREEMENT + _ROUNDING_GROWTH * rounding:
            yield estimate
    elif len(x.columns) <= regression.MOST_COLUMNS:
        table = x.head(4 * len(x.columns) + 200)
        if (fit := regression.exact_fit(table, scores.take(slice(len(table))))) is not None:
            yield np.sqrt((fit[1:] * products).sum(axis=1) / (products**2).sum(axis=1))


def per_column(x: Prepared, factors: Factors) -> Floats:
    known = dict(factors)
    return np.array([known.get(column, 1.0) for column in x.columns.tolist()])


def describe_factors(x: Prepared, factors: Factors, power: int = 1) -> str:
    """ "'mass' by 2.2 and 'height' by 2.54"."""
    groups = _by_factor(factors)
    if len(groups) > _MOST_LISTED:
        values = [factor**power for factor in groups]
        return f"{count(len(factors), 'column')} by constants from {min(values):.4g} to {max(values):.4g}"
    names = {
        f: "every column" if len(c) == len(x.columns) else named(x.column_names, c, "column") for f, c in groups.items()
    }
    return " and ".join(f"{words} by {factor**power:.6g}" for factor, words in names.items())


def factors_code(x: Prepared, factors: Factors) -> Iterator[CodePair]:
    groups = _by_factor(factors)
    if len(groups) > _MOST_LISTED:
        listed = ", ".join(map(number, per_column(x, factors)))
        yield assign("x", f"x * [{listed}]", f'sweep(x, 2, c({listed}), "*")')
        return
    for factor, columns in groups.items():
        if len(columns) == len(x.columns):
            yield assign("x", f"x * {number(factor)}")
        else:
            marks = membership(x, np.flatnonzero(np.isin(x.columns, columns)), rows=False)
            yield assign("chosen", marks.python, marks.r)
            yield CodePair(f"x.loc[:, chosen] *= {number(factor)}", f"x[, chosen] <- x[, chosen] * {number(factor)}")


def _by_factor(factors: Factors) -> dict[float, list[int]]:
    groups: dict[float, list[int]] = {}
    for column, factor in factors:
        groups.setdefault(factor, []).append(column)
    return groups
