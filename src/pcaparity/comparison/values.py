"""Comparing standard deviations and proportions."""

from dataclasses import dataclass

import numpy as np

from pcaparity.comparison.outcome import Cell
from pcaparity.comparison.tolerance import LIMIT, Bounds, most_components
from pcaparity.numerics.blocks import Floats
from pcaparity.result import PCAResult


@dataclass(frozen=True)
class Finding:
    """The worst cell of one quantity in one component.

    `size` is what its error is measured against. It is `telling` if the digits that are there could have
    shown a difference.
    """

    component: int
    cell: Cell
    size: float
    telling: bool


def compare_values(a: PCAResult, b: PCAResult, bounds: Bounds, rtol: float | None) -> list[Finding]:
    findings = []
    if a.sdev is not None and b.sdev is not None:
        first, second, rounding = _common(a.sdev.to_numpy(), b.sdev.to_numpy(), a, b, "sdev")
        error = _allowed(np.fmax(np.abs(first), np.abs(second)) / bounds.unit, bounds, rtol) * bounds.unit
        findings += _findings("sdev", first, second, error, rounding)
    shares = _proportions(a, b, bounds), _proportions(b, a, bounds)
    if shares[0] is not None and shares[1] is not None and len(bounds.sdev):
        (first, rounding_a), (second, rounding_b) = shares[0], shares[1]
        m = min(len(first), len(second))
        error = _share_error(np.fmin(first[:m], second[:m]), bounds, rtol)
        findings += _findings("proportions", first[:m], second[:m], error, rounding_a[:m] + rounding_b[:m])
    return findings


def surplus_values(a: PCAResult, b: PCAResult, bounds: Bounds) -> list[str]:
    """A side cannot have variance in more components than the other's table has rows or variables."""
    problems = []
    for name, side, other in (("A", a, b), ("B", b, a)):
        most = most_components(None if other.n_obs is None else other.n_obs + 1, _width(other))
        if side.sdev is not None and len(side.sdev) > most and not bounds.lost[int(most) : len(side.sdev)].all():
            problems.append(f"{name} has variance in more than {most} components, which the other's table cannot have.")
    return problems


def _width(result: PCAResult) -> int | None:
    return None if result.loadings is None else len(result.loadings)


def _common(first: Floats, second: Floats, a: PCAResult, b: PCAResult, name: str) -> tuple[Floats, Floats, Floats]:
    m = min(len(first), len(second))
    return first[:m], second[:m], sum((s.rounding[name][:m] for s in (a, b) if name in s.rounding), np.zeros(m))


def _allowed(sdev: Floats, bounds: Bounds, rtol: float | None) -> Floats:
    derived = bounds.value_error(sdev)
    return np.where(bounds.lost[: len(sdev)], derived + bounds.floor, derived if rtol is None else rtol * sdev)


def _proportions(result: PCAResult, other: PCAResult, bounds: Bounds) -> tuple[Floats, Floats] | None:
    """The shares with their rounding; from a whole list of sdev, if shares are all that the other side has."""
    if result.proportions is not None:
        return result.proportions.to_numpy(), result.rounding.get("proportions", np.zeros(len(result.proportions)))
    if result.sdev is None or other.sdev is not None:
        return None
    most = most_components(result.n_obs or other.n_obs, _width(result) or _width(other))
    shares = None if other.proportions is None else other.proportions.to_numpy()
    add_up = shares is not None and len(shares) == len(result.sdev) and abs(shares.sum() - 1) < 1e-3
    if len(result.sdev) < most and not add_up:
        return None
    sdev = result.sdev.to_numpy() / bounds.unit
    bound = result.rounding.get("sdev", np.zeros(1)) / bounds.unit
    with np.errstate(invalid="ignore", divide="ignore"):
        total, moved = sdev @ np.abs(sdev), (2 * np.abs(sdev) + bound) * bound
        return sdev * np.abs(sdev) / total, (moved + sdev * sdev / total * moved.sum()) / total


def _share_error(shares: Floats, bounds: Bounds, rtol: float | None) -> Floats:
    """A share errs by its own variance's error, and by its part of the total's."""
    sdev = np.abs(bounds.sdev)
    error = _allowed(sdev, bounds, rtol)
    shares = np.abs(np.nan_to_num(shares, posinf=0.0, neginf=0.0))
    moved = (2 * sdev + error) * error * min(1.0, shares.max())
    own = np.concatenate([moved, np.full(max(0, len(shares) - len(moved)), moved.min())])[: len(shares)]
    return own + shares * moved.sum()  # type: ignore[no-any-return]


def _findings(quantity: str, a: Floats, b: Floats, allowed: Floats, rounding: Floats) -> list[Finding]:
    with np.errstate(invalid="ignore"):
        errors = np.where(np.isfinite(a) & np.isfinite(b), np.abs(a - b), np.nan)
    sizes = np.fmax(np.abs(a), np.abs(b))
    rows = zip(*(v.tolist() for v in (a, b, errors, allowed + rounding, sizes, rounding <= LIMIT * sizes)), strict=True)
    return [
        Finding(i, Cell(quantity, f"PC{i + 1}", None, first, second, error, tolerance), size, telling)
        for i, (first, second, error, tolerance, size, telling) in enumerate(rows)
    ]
