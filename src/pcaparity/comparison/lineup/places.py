"""Putting first the components that both sides show, where a side holds others than its first few."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from pcaparity.comparison import thresholds
from pcaparity.comparison.outcome import Comparison
from pcaparity.result import PCAResult


def shared_places(a: PCAResult, b: PCAResult) -> list[int] | None:
    """The components to compare, counted from 0, or None if they are simply the first.

    Excerpts of scores do not show a component's variance. Those in which both sides have only round-off are left out.
    """
    null = _null_places(a) & _null_places(b) if a.sdev is None is b.sdev else set()
    if a.places is None is b.places and not null:
        return None
    return sorted(set(_places(a)) & set(_places(b)) - null)


def rearranged(a: PCAResult, b: PCAResult, shared: list[int]) -> tuple[PCAResult, PCAResult, list[int]]:
    """Both sides with the shared components first, and the place of each column.

    The side with the longer spectrum keeps its other components, since the tolerances depend on them.
    """
    fuller = max(a, b, key=lambda side: max(side.widths.get("sdev", 0), side.widths.get("proportions", 0)))
    has_spectrum = fuller.sdev is not None or fuller.proportions is not None
    order = shared + [place for place in _places(fuller) if place not in shared and has_spectrum]
    return _in_order(a, order if a is fuller else shared), _in_order(b, order if b is fuller else shared), order


def named_by_places(comparison: Comparison, order: Sequence[int], shared: list[int]) -> Comparison:
    """With the components under their own names again, and the sides cut to those that both show."""

    def named(text: str) -> str:
        return re.sub(r"(?<![\w'])PC(\d+)\b", lambda found: f"PC{order[int(found[1]) - 1] + 1}", text)

    components = tuple(
        replace(one, name=named(one.name), cells=tuple(replace(cell, component=named(one.name)) for cell in one.cells))
        for one in comparison.components
    )
    a, b = (_in_order(side, list(range(len(shared)))).replace(places=shared) for side in (comparison.a, comparison.b))
    return replace(
        comparison,
        a=a,
        b=b,
        components=components,
        ties=tuple(tuple(map(named, tie)) for tie in comparison.ties),
        problems=tuple(map(named, comparison.problems)),
        coverage=replace(comparison.coverage, total=max(comparison.coverage.total, max(order) + 1)),
    )


def _places(result: PCAResult) -> Sequence[int]:
    return result.places or range(max(result.widths.values()))


def _null_places(result: PCAResult) -> set[int]:
    if result.scores is None or "scores" not in result.excerpts:
        return set()
    peaks = np.abs(result.scores.to_numpy()).max(axis=0)
    is_null = peaks <= thresholds.NULL_IN_EXCERPT[result.precision] * peaks.max()
    return {_places(result)[j] for j in np.flatnonzero(is_null).tolist()}


def _in_order(result: PCAResult, order: list[int]) -> PCAResult:
    """Each quantity keeps as many of these components as it holds without a gap."""
    changes, rounding = {}, {}
    for name, width in result.widths.items():
        at = {place: j for j, place in enumerate(_places(result)[:width])}
        columns = [at[place] for place in takewhile(at.__contains__, order)]
        held = getattr(result, name)
        changes[name] = held.take(columns, axis=held.ndim - 1) if columns else None
        if name in result.rounding:
            rounding[name] = result.rounding[name][..., columns]
    return result.replace(**changes, rounding=rounding, excerpts=result.excerpts, places=None, whitened=result.whitened)
