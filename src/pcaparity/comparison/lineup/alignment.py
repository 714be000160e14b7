"""Putting B's rows and variables in A's order."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcaparity.comparison import thresholds
from pcaparity.comparison.checks.pair import Pair
from pcaparity.comparison.derived import filled_rows, number_of_rows
from pcaparity.comparison.lineup.excerpts import (
    Magnitudes,
    are_unplaced,
    is_evidently_a_slice,
    located,
    matches_of_excerpts,
    runs_of,
    whole_length,
)
from pcaparity.comparison.lineup.labels import Match, is_positional, matches
from pcaparity.numerics.blocks import column_norms
from pcaparity.result import PCAResult
from pcaparity.text import count, listing

ITEMS = {"loadings": "variable", "scores": "row"}
# The likeliest pairing or reading is kept unless another fits this many times better. Where all fit badly, the
# closest one is so by chance, and would show the difference in the wrong place.
_CLEARLY_BETTER = 2


@dataclass(frozen=True)
class Overlap:
    """How many rows, or variables, each side has, and how many of them both have."""

    a: int
    b: int
    shared: int


@dataclass
class Alignment:
    """The two sides, and their tables on the rows that both have.

    `problems` prove a difference. `doubts` forbid "same" but prove none.
    """

    a: PCAResult
    b: PCAResult
    pairs: list[Pair] = field(default_factory=list)
    overlap: dict[str, Overlap] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    shown: dict[str, str] = field(default_factory=dict)  # of each excerpt: "6 of 50 rows"


def align(a: PCAResult, b: PCAResult) -> Alignment:
    sides = Alignment(_without_padding(a, b), _without_padding(b, a))
    for quantity in ITEMS:
        if getattr(a, quantity) is not None and getattr(b, quantity) is not None:
            line_up = _line_up_excerpts if quantity in {*a.excerpts, *b.excerpts} else _line_up
            line_up(sides, quantity)
    rows = number_of_rows(a), number_of_rows(b)
    if "rows" not in sides.overlap and rows[0] and rows[1] and rows[0] != rows[1]:
        sides.problems.append(_sizes_differ("row", rows[0], rows[1]))
    return sides


def likeliest_that_fits[T](options: list[T], misfits: Sequence[float]) -> T:
    """`options` are in the order of their likelihood."""
    return next(
        each for each, misfit in zip(options, misfits, strict=True) if not misfit > _CLEARLY_BETTER * min(misfits)
    )


def _line_up(sides: Alignment, quantity: str) -> None:
    item, first, second = ITEMS[quantity], getattr(sides.a, quantity), getattr(sides.b, quantity)
    found = _choose(sides, quantity)
    shared = len(found.a)
    if not shared and len(first) == len(second):
        sides.doubts.append(
            f"The two sides share no {item} name. They have {listing(first.index, most=2)} against "
            f"{listing(second.index, most=2)}, and were compared by position. "
            "If that is right, give both the same names, or one side none."
        )
        sides.pairs.append(Pair.of(sides.a, sides.b, quantity))
    elif found.complete:
        sides.b = sides.b if np.array_equal(found.a, found.b) else _taking(sides.b, quantity, found.b)
        sides.pairs.append(Pair.of(sides.a, sides.b, quantity))
    else:
        if is_positional(first.index) and is_positional(second.index):
            shared = 0  # nothing says which of the longer side's rows the other lacks
        sides.problems.append(_mismatch(item, first.index, second.index, found if shared else None))
        if shared:
            sides.pairs.append(Pair.of(sides.a, sides.b, quantity, (found.a, found.b)))
    sides.overlap[f"{item}s"] = Overlap(len(first), len(second), shared)
    if shared:
        _note_labels(sides, item, found)


def _line_up_excerpts(sides: Alignment, quantity: str) -> None:
    """Lines that an excerpt lacks are no difference. Lines that it has, and a whole table lacks, forbid "same"."""
    item, first, second = ITEMS[quantity], getattr(sides.a, quantity), getattr(sides.b, quantity)
    excerpts = sides.a.excerpts.get(quantity), sides.b.excerpts.get(quantity)
    lengths = whole_length(first.index, excerpts[0]), whole_length(second.index, excerpts[1])
    found, agrees = _match_excerpts(sides, quantity)
    if lengths[0] and lengths[1] and lengths[0] != lengths[1]:
        shorter, sizes = int(lengths[1] < lengths[0]), _sizes_differ(item, lengths[0], lengths[1])
        if not (agrees and excerpts[shorter]):
            sides.problems.append(sizes)
        elif is_evidently_a_slice(min(lengths[0], lengths[1]), max(lengths[0], lengths[1])):
            sides.notes.append(f"{sizes} {'AB'[shorter]} was taken for a slice, such as head() returns.")
        else:
            sides.doubts.append(f"{sizes} If {'AB'[shorter]} is a slice, print the whole table, or only a few {item}s.")
    if found is None:
        sides.doubts.append(
            f"The two sides show no {item} in common. They have {listing(first.index, most=2)} against "
            f"{listing(second.index, most=2)}. Give the same {item}s of both."
        )
        return
    for name, other, table, rows, own, whole in (
        ("A", "B", first, found.a, *excerpts),
        ("B", "A", second, found.b, *excerpts[::-1]),
    ):
        if own and not whole and len(rows) < len(table):
            extra = f"{name} has {item}s that {other} lacks: {listing(table.index.delete(rows))}."
            if agrees:  # A further line in the analysis would have moved the others.
                sides.doubts.append(f"{extra} The others agree. If these labels were cut short or joined, mend them.")
            else:
                sides.problems.append(extra)
    sides.pairs.append(Pair.of(sides.a, sides.b, quantity, (found.a, found.b)))
    sides.overlap[f"{item}s"] = Overlap(len(first), len(second), len(found.a))
    length = max(lengths[0] or 0, lengths[1] or 0)
    if len(found.a) != length:
        sides.shown[quantity] = f"{len(found.a):,} of {count(length, item)}" if length else count(len(found.a), item)
    _note_labels(sides, item, found)


def _match_excerpts(sides: Alignment, quantity: str) -> tuple[Match | None, bool]:
    """The lines to compare, and whether they look the same."""
    tables = [getattr(side, quantity) for side in (sides.a, sides.b)]
    excerpts = sides.a.excerpts.get(quantity), sides.b.excerpts.get(quantity)
    if not (options := matches_of_excerpts(tables[0].index, tables[1].index, excerpts)):
        return None, False
    cells = a, b = [Magnitudes.of(side, quantity)[:, : min(t.shape[1] for t in tables)] for side in (sides.a, sides.b)]
    misfits = [np.abs(a.values[way.a] - b.values[way.b]).mean() for way in options]
    found = likeliest_that_fits(options, misfits)
    if a.fit(found.a, b, found.b).all():
        return found, True
    for i, excerpt in enumerate(excerpts):
        is_free = excerpt and not excerpts[1 - i] and are_unplaced(tables[i].index, tables[1 - i].index)
        if is_free and (lines := located(cells[i], runs_of(len(tables[i]), excerpt), cells[1 - i])) is not None:
            sides.notes.append(
                f"{'AB'[i]}'s {ITEMS[quantity]}s were placed by their numbers, between lines "
                f"{lines.min() + 1:,} and {lines.max() + 1:,} of {'BA'[i]}'s {quantity}."
            )
            own = np.arange(len(lines))
            return Match(lines if i else own, own if i else lines, "position", False), True
    return found, False


def _note_labels(sides: Alignment, item: str, found: Match) -> None:
    if found.rewritings:
        sides.notes.append(f"The {item}s were matched through {listing(found.rewritings, quote=False)}.")
    if found.how == "counted from 1":
        sides.notes.append(f"The {item}s were matched by number, one side counting from 0 and the other from 1.")


def _choose(sides: Alignment, quantity: str) -> Match:
    """The match to use. Numbers that both sides have are labels, so agreement by position does not override them."""
    item, first, second = ITEMS[quantity], getattr(sides.a, quantity), getattr(sides.b, quantity)
    options = matches(first.index, second.index)
    best = _best_fitting(options, first, second)
    by_label = next((found for found in options if found.how == "label"), None)
    if best.how != "position" or by_label is None:
        return best
    counting, table = (sides.a, first) if is_positional(first.index) else (sides.b, second)
    remedy = f"If they are in the same order, give both the same {item} labels."
    if not _is_unlabelled(table):
        sides.notes.append(f"The {item}s were matched by their numbers, but are more alike line by line. {remedy}")
        return by_label
    # 0, 1, ... is also what an array gets. In a result with no label at all, that is all that it is.
    if not all(_is_unlabelled(one) for one in (counting.loadings, counting.scores) if one is not None):
        sides.doubts.append(f"The {item}s are alike line by line, but their numbers pair them otherwise. {remedy}")
    return best


def _is_unlabelled(table: pd.DataFrame) -> bool:
    return isinstance(table.index, pd.RangeIndex) and table.index.equals(pd.RangeIndex(len(table)))


def _without_padding(result: PCAResult, other: PCAResult) -> PCAResult:
    """Drop the empty rows that na.exclude adds to the scores, if they are just those that the other side lacks."""
    if result.scores is None or other.scores is None or len(result.scores) <= len(other.scores):
        return result
    if "scores" in {*result.excerpts, *other.excerpts}:
        return result
    kept = np.flatnonzero(filled_rows(result.scores.to_numpy()))
    return _taking(result, "scores", kept).replace(n_obs=len(kept)) if len(kept) == len(other.scores) else result


def _best_fitting(options: list[Match], a: pd.DataFrame, b: pd.DataFrame) -> Match:
    """Where the labels allow several matches, the one that the numbers support; among equals, one by label."""
    if len(options) == 1:
        return options[0]
    options = sorted(options, key=lambda found: found.how == "position")
    k = min(a.shape[1], b.shape[1])
    # The length of a row does not depend on signs, or on rotations within a tie.
    first, second = (column_norms(table.to_numpy()[:, :k].T) for table in (a, b))
    with np.errstate(invalid="ignore"):
        misfits = [np.abs(first[m.a] - second[m.b]).sum() for m in options]
        if np.ptp(misfits) <= thresholds.VISIBLE * first.sum():  # all rows have one length, as in square loadings
            misfits = [np.abs(a.abs().to_numpy()[m.a, :k] - b.abs().to_numpy()[m.b, :k]).sum() for m in options]
    return options[np.argmin(misfits)]


def _taking(result: PCAResult, quantity: str, rows: NDArray[np.intp]) -> PCAResult:
    changes: dict[str, Any] = {quantity: getattr(result, quantity).iloc[rows]}
    if quantity == "loadings":
        changes |= {name: v.iloc[rows] for name in ("center", "scale") if (v := getattr(result, name)) is not None}
    rounding = {name: bound[rows] if name == quantity else bound for name, bound in result.rounding.items()}
    return result.replace(**changes, rounding=rounding, excerpts=result.excerpts, whitened=result.whitened)


def _sizes_differ(item: str, a: int, b: int, shared: int | None = None) -> str:
    in_common = "" if shared is None else f", with {shared:,} in common"
    return f"A has {count(a, item)} and B has {b:,}{in_common}."


def _mismatch(item: str, a: pd.Index, b: pd.Index, found: Match | None) -> str:
    if found is None:
        return _sizes_differ(item, len(a), len(b))
    extras = {"A": a.delete(found.a), "B": b.delete(found.b)}
    only = [f"Only {side} has {listing(labels)}." for side, labels in extras.items() if len(labels)]
    return " ".join([_sizes_differ(item, len(a), len(b), len(found.a)), *only])
