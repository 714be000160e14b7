"""What one table could hold, the likeliest first."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pcaparity.io.results.loose.assembly import spectrum_in, upright
from pcaparity.io.results.loose.geometry import (
    ROUND_OFF,
    has_unit_length,
    is_centred,
    is_evidently_whole,
    is_orthogonal,
)
from pcaparity.io.results.loose.names import component_number, is_position, names_components
from pcaparity.io.results.loose.part import Part
from pcaparity.io.results.loose.places import at_place, components_only
from pcaparity.io.results.loose.unnamed import ROLES, columns_of_components
from pcaparity.result import Excerpt

# What a list of one number a component can be, in words. The last two are turned into sdev and proportions.
SPECTRA = {
    "variances": "variances",
    "sdev": "standard deviations",
    "proportions": "shares of the variance",
    "singular": "singular values",
    "cumulative": "cumulative shares of the variance",
}
# Up to so many scores or loadings may be positive and in order by chance. A longer such list is only a spectrum.
_SORTED_BY_CHANCE = 3
# An eigensolver leaves negative round-off in place of zeros, below this share of the largest standard deviation.
_NEGATIVE_ROUND_OFF = float(np.sqrt(np.finfo(np.float32).eps))


@dataclass(frozen=True)
class Clue:
    """What the words around a table say. `stated` is certain, and `hints` only make a meaning likelier.

    A meaning is a key of SPECTRA, "scores", "loadings" or "components". `place` is the first component shown.
    """

    stated: str | None = None
    hints: tuple[str, ...] = ()
    place: int | None = None
    is_tail: bool = False
    is_statistic: bool = False  # such as the range or the correlations of a table


@dataclass(frozen=True, eq=False)
class Guess:
    """`parts` are by meaning, with components in columns. `words` complete "its table holds ...".

    `is_unmarked` if nothing about the table shows it to be any part of a PCA.
    """

    parts: dict[str, Part]
    words: str
    is_certain: bool = False
    is_unmarked: bool = False


@np.errstate(all="ignore")
def guesses(part: Part, clue: Clue) -> list[Guess]:
    """Its headings decide, then its caption. Failing both, every meaning that its labels and numbers allow."""
    if clue.stated in (None, *SPECTRA) and not clue.is_statistic and (found := spectrum_in(part)):
        if found.keys() == {"variances"} and "eig" not in str(found["variances"].table.columns[0]).lower():
            either = [each for each in _as_spectrum(found["variances"]) if each.parts.keys() <= {*found, "proportions"}]
            if either and "proportions" in either[0].parts:  # People often say "variance" of its shares.
                return either
        return [Guess(found, "", is_certain=True)]
    if clue.stated in SPECTRA:
        return [Guess({clue.stated or "": part}, "", is_certain=True)]
    options = list(_as_spectrum(part)) if min(part.table.shape) == 1 and not clue.stated else []
    is_unlabelled = all(is_position(labels[0]) or names_components(labels) for labels in part.table.axes)
    is_sorted = part.table.size > _SORTED_BY_CHANCE and is_like_spectrum(part.values.ravel())
    if not (options and is_unlabelled and is_sorted) or set(clue.hints) & set(ROLES):
        options += _as_table(part, clue)
    if not clue.stated and not _has_marks(part, clue, options):
        options = [replace(guess, is_certain=False, is_unmarked=True) for guess in options]
    hints = ["loadings" if hint == "components" else hint for hint in clue.hints]
    return sorted(options, key=lambda guess: [*hints, *guess.parts].index(next(iter(guess.parts))))


def is_statistic(part: Part, clue: Clue) -> bool:
    """Whether it sums up components: by its command, as their correlations do, or as a row of minima over maxima."""
    values = part.values
    is_range = len(values) == 2 < values.shape[1] and (values[0] < 0).all() and (values[1] > 0).all()
    return clue.is_statistic or all(map(names_components, part.table.axes)) or bool(is_range)


def _has_marks(part: Part, clue: Clue, options: list[Guess]) -> bool:
    """Whether its command, its labels or its numbers are those of some PCA's result."""
    if is_statistic(part, clue):
        return False
    if clue.hints or any(map(names_components, part.table.axes)):
        return True
    if any(guess.is_certain or guess.parts.keys() & SPECTRA.keys() for guess in options):
        return True
    if is_position(part.table.columns[0]):  # a bare array, unless it is a range or a correlation matrix
        is_range = part.table.size == 2 and part.values.flat[0] < 0 < part.values.flat[1]
        return not (is_range or (len(part.table) > 1 and np.array_equal(part.values, part.values.T)))
    tables = (table for guess in options for table in guess.parts.values() if min(table.table.shape) > 1)
    return any(map(is_orthogonal, tables))


def is_like_spectrum(values: np.ndarray) -> bool:
    """Whether the numbers fall or rise throughout, and none is negative beyond round-off."""
    steps = np.diff(values)
    return _has_one_sign(values) and bool((steps <= 0).all() or (steps >= 0).all())


def is_like_data(part: Part) -> bool:
    """Whether it has no negative number or is symmetric, and is not orthogonal: data, or their covariance matrix."""
    values = part.values
    if min(values.shape) == 1 or any(map(names_components, part.table.axes)):
        return False
    is_symmetric = values.shape == values.T.shape and np.array_equal(values, values.T)
    return bool((values >= 0).all() or is_symmetric) and not is_orthogonal(part)


def _has_one_sign(values: np.ndarray) -> bool:
    return bool(values.max() > 0 and values.min() >= -_NEGATIVE_ROUND_OFF * values.max())


def _as_spectrum(part: Part) -> Iterator[Guess]:
    column = part if part.table.shape[1] == 1 else part.transposed()
    values, slack = column.values[:, 0], column.rounding.sum() + ROUND_OFF
    is_by_component = names_components(column.table.index)
    is_labelled = not is_by_component and not is_position(column.table.index[0])
    is_one_component = names_components(column.table.columns) and not is_by_component
    if not _has_one_sign(values) or is_one_component or (is_labelled and not is_like_spectrum(values)):
        return
    total, rises = values.sum(), len(values) > 1 and bool((np.diff(values) >= 0).all())
    can_be = {"proportions": total <= 100 + slack, "cumulative": rises and values[-1] <= 100 + slack}
    likely = {
        "proportions": total <= 1 + slack or abs(total - 100) <= slack,
        "cumulative": values[-1] <= 1 + slack or abs(values[-1] - 100) <= slack,
        "sdev": abs(values @ values - len(values)) <= 2 * values.max() * slack,  # of a correlation matrix
    }
    meanings = [each for each in SPECTRA if can_be.get(each, True)]
    for meaning in sorted(meanings, key=lambda each: (not likely.get(each, False), rises and each != "cumulative")):
        yield Guess({meaning: column}, SPECTRA[meaning])


def _as_table(part: Part, clue: Clue) -> Iterator[Guess]:
    """Each way round that the labels allow, in each role. The numbers may prove one of these."""
    options = []
    ways = _orientations(part, clue)
    for rank, (way, is_turned) in enumerate(ways):
        table = components_only(way)
        if is_evidently_whole(table):
            table = table.as_lines(None)
        elif clue.is_tail and table.extents[0]:
            table = table.as_lines(Excerpt(len(table.table)))
        are_orthogonal = is_orthogonal(table)
        marks = {"scores": is_centred(table), "loadings": are_orthogonal and has_unit_length(table)}
        is_small = bool(np.nanmax(np.abs(table.values), initial=0) <= 1)
        for role in ROLES if clue.stated is None else ["scores" if clue.stated == "scores" else "loadings"]:
            if role == "loadings" and table.extents[0] is None and table.table.shape[1] > len(table.table):
                continue
            # scikit-learn's components_ are the one table that is commonly printed with a component in each row.
            is_usual = (role == "loadings") == is_small and (role == "loadings" or not is_turned)
            options.append(((not marks[role], not are_orthogonal, not is_usual, rank), role, table, is_turned))
    options.sort(key=lambda option: option[0])
    proved = [option for option in options if not option[0][0] and option[2].extents[0] is None]
    for option in options:
        _, role, table, is_turned = option
        is_vector = min(table.table.shape) == 1
        words = f"{role}, with a component in each row" if is_turned and len(ways) > 1 and not is_vector else role
        if is_vector and len(ways) > 1 and len(table.table) == 1:
            words = f"the {role} of one {'row' if role == 'scores' else 'variable'}"
        # Some columns of a square components_ are orthonormal too, so a print of them may lie either way.
        may_be_turned = role == "loadings" and len(ways) > 1 and table.extents[1] is not None
        is_proved = len(proved) == 1 and proved[0] is option and not is_vector and not may_be_turned
        yield Guess({role: table}, words, is_certain=is_proved or (len(options) == 1))
    likeliest = {role: table for _, role, table, _ in reversed(options)}
    for role, table in likeliest.items():
        yield from _elsewhere(role, table, clue)


def _elsewhere(role: str, table: Part, clue: Clue) -> Iterator[Guess]:
    """Numbers with no label need not be those of the first component, or of the first rows."""
    rows, columns = table.table.axes
    if len(columns) == 1 < len(rows) and component_number(columns[0]) is None:
        yield Guess({role: at_place(table, 1)}, f"the {role} of PC2")
    if role == "scores" and table.extents[0] == Excerpt() and isinstance(rows, pd.RangeIndex) and not clue.is_tail:
        yield Guess({role: table.as_lines(Excerpt(len(rows)))}, "the scores of the last rows")


def _orientations(part: Part, clue: Clue) -> list[tuple[Part, bool]]:
    """The table with components in its columns, and whether it was turned for that."""
    rows, columns = part.table.axes
    named = [names_components(labels) for labels in (rows, columns)]
    worded = [not is_position(labels[0]) for labels in (rows, columns)]
    if named[0] or named[1]:
        turns = [not named[1]]
    elif min(part.table.shape) == 1:
        is_row = len(rows) == 1
        is_column = clue.place is not None or worded[is_row]
        turns = [is_row] if is_column or part.extents[0] is None else [is_row, not is_row]
    elif clue.stated == "components":
        turns = [not worded[0] or worded[1]]
    elif part.extents[0] is None and len(rows) != len(columns):
        turns = [len(rows) < len(columns), len(rows) > len(columns)][: 1 if clue.stated else 2]
    elif worded[0] or (clue.stated and not worded[1]):
        turns = [False]
    elif part.extents[0] is None:
        turn = upright(part) is not part
        turns = [turn, not turn]
    else:
        turns = [True, False] if worded[1] or "components" in clue.hints else [False, True]
    ways = [(replace(part.transposed() if turn else part, is_upright=True), turn) for turn in turns]
    first, is_turned = ways[0]
    has_gap = first.extents[1] and first.extents[1].tail
    if clue.place is not None and not any(named) and not has_gap and (clue.place or first.table.shape[1] == 1):
        return [(at_place(first, clue.place), is_turned)]
    return [(way if turn else columns_of_components(way), turn) for way, turn in ways]


def converted(meaning: str, part: Part) -> tuple[str, Part]:
    """Singular values as the sdev that a divisor of 1 gives, and cumulative shares as plain ones."""
    if meaning == "singular":
        return "sdev", part
    if meaning != "cumulative":
        return meaning, part
    column = part if part.table.shape[1] == 1 else part.transposed()
    rounding = column.rounding + np.vstack([[0.0], column.rounding[:-1]])
    shown = len(column.table) - (column.extents[0].tail if column.extents[0] else 0)
    percent = "%" if column.values[-1, 0] > 1 + column.rounding[-1, 0] + ROUND_OFF else "proportions"
    steps = pd.DataFrame(np.diff(column.values, axis=0, prepend=0), column.table.index, [percent])
    return "proportions", Part(steps[:shown], rounding[:shown], part.origin, part.is_float32, beside=part.beside)
