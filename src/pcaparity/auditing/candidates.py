"""The recipes to try on a result, the likeliest first.

Each axis has options with a rarity: about 1 for each step away from what people usually do.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pcaparity.auditing.data import Data, Sheet
from pcaparity.auditing.layout import Layout
from pcaparity.auditing.recipe import FILLS, Clip, Preparation, Scaling
from pcaparity.auditing.subsets import Option, column_options, row_options

# Those that need only means and sums of squares are screened together, and those that need sorting later.
BY_MOMENTS = {
    Scaling("mean", "none"): 0.0,
    Scaling("mean", "sd"): 0.0,
    Scaling("none", "none"): 1.0,
    Scaling("none", "rms"): 1.2,
    Scaling("mean", "pareto"): 1.3,
    Scaling("none", "sd"): 1.5,
    Scaling("mean", "rms"): 2.0,
    Scaling("none", "pareto"): 2.5,
    Scaling("mean", "variance"): 2.5,
}
BY_ORDER = {
    Scaling("mean", "range"): 1.0,
    Scaling("mean", "iqr"): 1.1,
    Scaling("mean", "max"): 1.8,
    Scaling("min", "range"): 2.0,
    Scaling("median", "iqr"): 2.1,
    Scaling("none", "range"): 2.5,
    Scaling("none", "iqr"): 2.5,
    Scaling("none", "max"): 2.5,
}
SCALING_RARITY = BY_MOMENTS | BY_ORDER
_LATER = 1.05  # so that the logarithms come before the scalings that need sorting
_AXES = (
    ("dropped_rows",),
    ("dropped_columns", "extra", "drop_constant", "top"),
    ("pseudocount",),
    ("missing", "missing_first", "blank_scores"),
    ("early_ddof", "clip"),
)
_PSEUDOCOUNTS = {1.0: 1, 0.0: 1, 0.5: 2.5, 0.1: 3.2, 0.01: 3.5, 1e-3: 3.6, 1e-6: 3.6, 2.0: 3.6, 10.0: 3.6}
_CAPS = {10: 1.2, 3: 1.6, 5: 1.7, 2: 2.2, 4: 2.2, 2.5: 2.4, 6: 2.6, 3.5: 3, 8: 3, 1.5: 3.2, 7: 3.2, 1: 3.4, 20: 3.4}


@dataclass(frozen=True, eq=False)
class Candidate:
    """`rank` places it in the search: the preparation's rarity, and a step more for the later scalings."""

    rank: float
    rarity: float
    layout: Layout
    preparation: Preparation
    scalings: tuple[Scaling, ...]


def candidates(layouts: Sequence[Layout], data: Data, hint: Preparation) -> Iterator[Candidate]:
    """Two results of one study share most choices, so those of the `hint` count as usual, however rare."""
    return heapq.merge(*(_for_layout(layout, data, hint) for layout in layouts), key=lambda candidate: candidate.rank)


def choices(preparation: Preparation, *, transposed: bool) -> list[dict[str, Any]]:
    """Its choice on each axis, as far as that means anything for a table that is `transposed` or not."""
    source = preparation
    if transposed != preparation.transposed:
        source = replace(preparation, dropped_columns=(), extra=None, dropped_rows=())
    return [{name: getattr(source, name) for name in axis} for axis in _AXES]


def scalings_after(preparation: Preparation, *, by_order: bool) -> tuple[Scaling, ...]:
    if preparation.early_ddof is None and preparation.missing != "pairwise":
        return tuple(BY_ORDER if by_order else BY_MOMENTS)
    if by_order:
        return ()
    if preparation.early_ddof is None:
        return Scaling(), Scaling(scale="sd")
    is_centred = preparation.missing in ("zero-after-scaling", "pairwise")
    return (Scaling(),) if is_centred else (Scaling(), Scaling(center="none"))


def is_sensible(preparation: Preparation) -> bool:
    """Whether its choices go together, and none merely repeats a simpler preparation."""
    p, logged = preparation, preparation.pseudocount is not None
    if p.missing_first and not (logged and p.missing in FILLS) and not (p.missing == "omit-rows" and p.dropped_columns):
        return False
    if not logged and ((p.top and p.top.before_log) or (p.extra and p.extra.logged)):
        return False
    if p.missing == "zero-after-scaling":
        return p.early_ddof is not None and p.clip is None
    if p.early_ddof is None or p.missing == "pairwise":
        return p.clip is None
    return p.clip is not None or p.transposed


def _for_layout(layout: Layout, data: Data, hint: Preparation) -> Iterator[Candidate]:
    sheet = data.sheet(layout.transposed)
    start = (
        1.0 * (layout.transposed > hint.transposed) * (not layout.side.vectors)
        + 0.5 * bool(layout.note)
        + _misshapen(layout, sheet)
    )
    axes = [
        row_options(layout, sheet),
        column_options(layout, data),
        _log_options(layout, sheet),
        _missing_options(layout, sheet),
        _scaling_options(layout),
        [(0.0, {}), (3.0, {"single_precision": True})] if layout.side.bits == np.inf else [(0.0, {})],
    ]
    for options, choice in zip(axes, choices(hint, transposed=layout.transposed), strict=False):
        if made := {name: value for name, value in choice.items() if value != getattr(Preparation(), name)}:
            options.append((0.05, made))
    seen = set()
    for rank, fields in _cheapest_first(axes):
        by_order = fields.pop("by_order", False)
        preparation = Preparation(transposed=layout.transposed, **fields)
        scalings = scalings_after(preparation, by_order=by_order)
        if scalings and is_sensible(preparation) and (preparation, by_order) not in seen:
            seen.add((preparation, by_order))
            yield Candidate(start + rank, start + rank - _LATER * by_order, layout, preparation, scalings)


def _misshapen(layout: Layout, sheet: Sheet) -> float:
    """A result that is much smaller than the data, with no labels to say so, probably went in the other way round."""
    n, p = sheet.values.shape
    unlabelled = layout.rows.positions is None and layout.columns.positions is None
    return 1.5 if unlabelled and (layout.side.length("scores") or n) == p != n else 0.0


def _log_options(layout: Layout, sheet: Sheet) -> list[Option]:
    lowest = np.fmin.reduce(sheet.values[:200], axis=0)
    needed = min(layout.side.length("loadings") or len(lowest), len(lowest)) - 1
    options: list[Option] = [(0, {})]
    for pseudocount, rarity in _PSEUDOCOUNTS.items():
        if np.count_nonzero(~(lowest <= -pseudocount)) >= (needed if "loadings" in layout.side.numbers else 1):
            options.append((rarity, {"pseudocount": pseudocount}))
    return options


def _missing_options(layout: Layout, sheet: Sheet) -> list[Option]:
    if sheet.absent is None:
        return [(0, {})]
    ways = {"omit-rows": 0.0, "mean": 0.1, "median": 0.2, "zero": 0.3, "pairwise": 0.3, "omit-columns": 0.2}
    options: list[Option] = [(0, {}), *((rarity, {"missing": way}) for way, rarity in ways.items())]
    options += [(ways[way] + 0.05, {"missing": way, "missing_first": True}) for way in ("omit-rows", *FILLS)]
    if "scores" in layout.side.numbers:
        options.append((0.35, {"missing": "pairwise", "blank_scores": True}))
    return options + [
        (0.8, {"missing": way, "early_ddof": ddof}) for way in ("zero-after-scaling", "pairwise") for ddof in (1, 0)
    ]


def _scaling_options(layout: Layout) -> list[Option]:
    options: list[Option] = [(0, {}), (_LATER, {"by_order": True})]
    for ddof in (1, 0):
        options += [(1.1, {"early_ddof": ddof})] if layout.transposed else []
        for cap, rarity in _CAPS.items():
            options += [
                (rarity + 0.3 * (not both), {"early_ddof": ddof, "clip": Clip(cap, both)}) for both in (True, False)
            ]
    return options


def _cheapest_first(axes: list[list[Option]]) -> Iterator[tuple[float, dict[str, Any]]]:
    """Every choice of one option an axis, by rising sum of rarities, without listing them all first."""
    axes = [sorted(options, key=lambda option: option[0]) for options in axes]
    heap = [(sum(options[0][0] for options in axes), (0,) * len(axes), 0)] if all(axes) else []
    while heap:
        rarity, choice, first = heapq.heappop(heap)
        yield (
            rarity,
            {name: value for options, i in zip(axes, choice, strict=True) for name, value in options[i][1].items()},
        )
        for axis in range(first, len(axes)):  # Earlier axes stay fixed, so that each choice is reached once.
            if (i := choice[axis] + 1) < len(axes[axis]):
                step = axes[axis][i][0] - axes[axis][i - 1][0]
                heapq.heappush(heap, (rarity + step, (*choice[:axis], i, *choice[axis + 1 :]), axis))
