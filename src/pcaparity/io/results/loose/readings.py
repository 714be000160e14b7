"""A result from tables that may not say what they are, with the other results that they could be."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.io.results.loose.assembly import assemble, held_part, quantities_of, require_agreement
from pcaparity.io.results.loose.geometry import cell_errors, is_centred
from pcaparity.io.results.loose.guesses import SPECTRA, Clue, Guess, converted, guesses, is_like_data
from pcaparity.io.results.loose.names import QUANTITIES, is_position
from pcaparity.io.results.loose.part import Part
from pcaparity.io.results.loose.unnamed import ROLES
from pcaparity.result import Excerpt, PCAResult, Reading, UnidentifiedTable

MOST_READINGS = 12  # each costs the audit a search, and is one more chance of a fit by luck
HEAD_ROWS = 10  # a saved table of scores as short as this may be what head() returned
LONGEST_PRINTED_HEAD = 1000  # a print that states more lines than this is of a whole table


@dataclass(frozen=True, eq=False)
class GuessedTable:
    """`name` is for the list of what was not compared."""

    name: str
    guesses: Sequence[Guess]


@dataclass(frozen=True, eq=False)
class _Choice:
    """One guess for each table so far. `cost` adds up their ranks."""

    parts: dict[str, Part] = field(default_factory=dict)
    guessed: tuple[tuple[str, Guess], ...] = ()
    left_over: tuple[GuessedTable, ...] = ()
    cost: float = 0.0


def from_table(part: Part, named: str | None = None, **known: Any) -> PCAResult:
    """One saved table. `named` is the quantity that its name promises, and `known` holds keywords of PCAResult."""
    if named:
        return assemble(quantities_of(part, named), **known)
    found = guesses(part, Clue())
    if not found or (is_like_data(part) and not found[0].is_certain and len(part.table) > HEAD_ROWS):
        raise InputError(
            f"{part.origin} ({part.size_in_words}) looks like data, not like a result: scores and loadings take both "
            f"signs. If it is one, name it for its content: {', '.join(QUANTITIES[:-1])} or {QUANTITIES[-1]}."
        )
    return from_tables([GuessedTable(part.origin, found)], **known)


@np.errstate(all="ignore")
def from_tables(tables: Sequence[GuessedTable], **known: Any) -> PCAResult:
    """The likeliest way to give the tables different meanings, with the next likeliest as its other readings."""
    choices = [_Choice()]
    for table in sorted(tables, key=lambda table: not table.guesses[0].is_certain):
        longer = (each for choice in choices for each in _extended(choice, table))
        choices = sorted(longer, key=lambda choice: (not _is_one_spectrum(choice.parts), choice.cost))
        choices = choices[: 2 * MOST_READINGS]
    readings: list[tuple[_Choice, PCAResult]] = []
    errors = []
    for choice in choices:
        try:
            result = _result(choice, known)
        except InputError as error:
            errors.append(error)
            continue
        if not any(_same_cells(result, earlier) for _, earlier in readings):
            readings.append((choice, result))
    if not readings:
        raise errors[0]
    notes = [_note(choice, alone=len(tables) == 1) for choice, _ in readings]
    first, result = readings[0]
    others = [(each.replace(assumed=note), note) for (_, each), note in zip(readings, notes, strict=True)]
    is_certain = all(guess.is_certain for _, guess in first.guessed)
    return result.replace(assumed="" if is_certain else notes[0], other_readings=others[1:MOST_READINGS])


def either_way_round(result: PCAResult, name: str) -> PCAResult:
    """Square loadings are orthonormal both ways, so without a name or labels they may be scikit-learn's components_."""
    if not _may_be_turned(loadings := held_part(result, "loadings")):
        return result
    note = f"its {name!r} holds loadings"
    turned = _with(result, "loadings", _turned(loadings), assumed=f"{note}, with a component in each row")
    return result.replace(assumed=note, other_readings=[Reading(turned, turned.assumed)])


def with_misreadings(result: PCAResult) -> PCAResult:
    """Add the readings in which a table was misnamed, transposed, rounded or cut short."""
    more = [each for each in _misreadings(result) if not any(_same_cells(each[0], o) for o, _ in result.other_readings)]
    return result.replace(other_readings=[*result.other_readings, *more]) if more else result


def _extended(choice: _Choice, table: GuessedTable) -> Iterator[_Choice]:
    """With each guess whose meaning is still free. A spectrum may be printed twice, and must then agree."""
    found = False
    for rank, guess in enumerate(table.guesses):
        repeated = guess.parts.keys() & choice.parts.keys()
        if (repeated and not (guess.is_certain and repeated <= SPECTRA.keys())) or _has_other_role(guess, choice):
            continue
        parts = choice.parts | guess.parts
        parts |= {name: _finer(choice.parts[name], guess.parts[name], name) for name in repeated}
        guessed = (*choice.guessed, (table.name, guess))
        yield replace(choice, parts=parts, guessed=guessed, cost=choice.cost + rank)
        found = True
    if not found:
        yield replace(choice, left_over=(*choice.left_over, table))


def _has_other_role(guess: Guess, choice: _Choice) -> bool:
    """Whether its rows have the names of those of the loadings, though it is taken for scores, or the reverse."""
    for role, other in (ROLES, ROLES[::-1]):
        if role in guess.parts and other in choice.parts:
            ours, theirs = guess.parts[role].table.index, choice.parts[other].table.index
            return not is_position(ours[0]) and bool(ours.isin(theirs).all())
    return False


def _finer(first: Part, second: Part, name: str) -> Part:
    require_agreement(first, second, name)
    return max(first, second, key=lambda part: (part.table.size, -part.rounding.max()))


def _is_one_spectrum(parts: dict[str, Part]) -> bool:
    """Whether the lists, as they were taken, all put the variances in the same ratios."""
    ratios = []
    for meaning in parts.keys() & SPECTRA.keys():
        quantity, part = converted(meaning, parts[meaning])
        values, errors = part.values.ravel()[:3], cell_errors(part).ravel()[:3]
        power = 2 if quantity == "sdev" else 1
        low, high = np.maximum(values - errors, 0) ** power, (values + errors) ** power
        ratios.append((low / high[0], high / low[0]))
    return all(
        not any(low_a > high_b or low_b > high_a for low_a, high_a, low_b, high_b in zip(*a, *b, strict=False))
        for a, b in combinations(ratios, 2)
    )


def _result(choice: _Choice, known: dict[str, Any]) -> PCAResult:
    parts = {meaning: part for meaning, part in choice.parts.items() if meaning in QUANTITIES}
    unchecked = list(known.get("unchecked", ()))
    for meaning in ("singular", "cumulative"):
        if meaning in choice.parts:
            quantity, part = converted(meaning, choice.parts[meaning])
            if quantity in parts or (quantity == "sdev" and "variances" in parts):
                unchecked.append(SPECTRA[meaning])
            else:
                parts[quantity] = part
    unidentified = {}
    for table in choice.left_over:
        (meaning, part), *_ = table.guesses[0].parts.items()
        if meaning in ROLES:
            unidentified[table.name] = UnidentifiedTable(part.table, part.rounding)
        else:
            unchecked.append(table.name)
    singular = "singular" in choice.parts and not choice.parts.keys() & {"sdev", "variances"}
    found = {"unchecked": unchecked, "unidentified": unidentified, "singular": singular}
    return assemble(parts, **(known | found), unmarked=all(guess.is_unmarked for _, guess in choice.guessed))


def _note(choice: _Choice, *, alone: bool) -> str:
    said = [(name, guess) for name, guess in choice.guessed if not guess.is_certain or (alone and guess.words)]
    return " and ".join(f"its {'table' if alone else name} holds {guess.words}" for name, guess in said)


def _misreadings(result: PCAResult) -> Iterator[Reading]:
    yield from _with_unidentified(result)
    yield from _as_slices(result)
    yield from _as_rounded(result)
    if not (result.tool or result.assumed):
        yield from _as_shares(result)
        yield from _misnamed(result) if result.places is None else ()


def _with_unidentified(result: PCAResult) -> Iterator[Reading]:
    for name, unknown in result.unidentified.items():
        rest = {other: each for other, each in result.unidentified.items() if other != name}
        for role in ROLES:
            if getattr(result, role) is None and (role == "scores" or len(unknown.table) >= unknown.table.shape[1]):
                table = Part(unknown.table, unknown.rounding, name)
                with suppress(InputError):  # It does not fit the result's centre, or its places.
                    yield Reading(_with(result, role, table, unidentified=rest), f"its {name!r} holds {role}")


def _as_slices(result: PCAResult) -> Iterator[Reading]:
    """A print of head(x, 30) states its own size, and its last lines are not the last of x."""
    for role, excerpt in result.excerpts.items():
        part = held_part(result, role)
        is_open = excerpt.length <= LONGEST_PRINTED_HEAD if excerpt.length else excerpt.tail
        if is_open and (head := len(part.table) - excerpt.tail):
            first = Part(part.table[:head], part.rounding[:head], role).as_lines(Excerpt())
            yield Reading(_with(result, role, first, assumed=""), f"its {role} are a slice, such as head() returns")


def _as_rounded(result: PCAResult) -> Iterator[Reading]:
    """A spectrum of a few whole numbers was taken as exact, but may have been rounded."""
    if result.tool or result.rounding:
        return
    bounds: dict[str, Any] = {}
    if result.proportions is not None and _are_whole(100 * result.proportions):
        bounds["proportions"] = 0.005
    if result.sdev is not None and _are_whole(variances := result.sdev.to_numpy() ** 2):
        of_variances = np.abs(np.sqrt(np.abs(variances - 0.5)) - np.sqrt(variances))
        bounds["sdev"] = 0.5 if _are_whole(result.sdev) else of_variances
    if bounds:
        rounded = result.replace(rounding=bounds, assumed="", other_readings=())
        yield Reading(rounded, "its numbers were rounded to whole ones")


def _are_whole(values: Any) -> bool:
    return bool(np.allclose(values, np.round(values), rtol=1e-12, atol=0))


def _misnamed(result: PCAResult) -> Iterator[Reading]:
    held = {role: held_part(result, role) for role in ROLES if getattr(result, role) is not None}
    loadings, scores = held.get("loadings"), held.get("scores")
    if loadings and _may_be_turned(loadings):
        yield Reading(_with(result, "loadings", _turned(loadings)), "its loadings have the components in rows")
    if scores and not loadings and scores.table.shape[1] > 1 and not result.excerpts:  # as from `eigh` on wide data
        yield Reading(_with(result, "scores", _turned(scores), n_obs=None), "its scores are the other way round")
    if len(result.widths) == len(held) == 1:
        ((taken, table),) = held.items()
        meant = "scores" if taken == "loadings" else "loadings"
        if len(table.table) >= table.table.shape[1] or result.excerpts:
            yield Reading(_with(result, meant, table, **{taken: None}, n_obs=None), f"its table holds {meant}")
    if scores and not result.excerpts and len(scores.table) <= HEAD_ROWS and not is_centred(scores):
        head = scores.as_lines(Excerpt())
        yield Reading(_with(result, "scores", head, n_obs=None), "its scores are those of only some rows")


def _as_shares(result: PCAResult) -> Iterator[Reading]:
    """People often say "explained variance" of its shares."""
    if result.variances is not None and result.proportions is None and not result.singular:
        rounding = 2 * result.rounding.get("sdev", 0) * result.variances.abs().to_numpy() ** 0.5
        if result.variances.sum() <= 1 + np.sum(rounding) + np.finfo(np.float32).eps:
            shares = {**result.rounding, "proportions": rounding + np.finfo(float).eps}
            yield Reading(
                result.replace(sdev=None, proportions=result.variances, rounding=shares),
                f"its variances are {SPECTRA['proportions']}",
            )


def _with(result: PCAResult, role: str, table: Part, **changes: Any) -> PCAResult:
    excerpts = {**result.excerpts, role: table.extents[0]} if table.extents[0] else result.excerpts
    rounding = {**result.rounding, role: table.rounding}
    return result.replace(**{role: table.table}, rounding=rounding, excerpts=excerpts, **changes)


def _may_be_turned(loadings: Part) -> bool:
    return len(loadings.table) == loadings.table.shape[1] > 1 and is_position(loadings.table.index[0])


def _turned(part: Part) -> Part:
    turned = replace(part, table=pd.DataFrame(part.values.T), rounding=part.rounding.T)
    return turned.as_lines(part.extents[0] and Excerpt())


def _same_cells(a: PCAResult, b: PCAResult) -> bool:
    return (a.widths, a.excerpts, a.places, a.singular) == (b.widths, b.excerpts, b.places, b.singular) and all(
        np.array_equal(getattr(a, name), getattr(b, name), equal_nan=True) for name in a.widths
    )
