"""Comparing standard deviations and proportions, stated or derived."""

import math
from dataclasses import dataclass

import numpy as np

from pcaparity.comparison import thresholds
from pcaparity.comparison.bounds.tolerance import Bounds, padded
from pcaparity.comparison.cells import Cell, Finding
from pcaparity.comparison.derived import Values, most_components, number_of_rows, number_of_variables, sdev_of, stated
from pcaparity.numerics.blocks import Floats
from pcaparity.result import PCAResult


@dataclass(frozen=True, eq=False)
class ValuePair:
    """A's and B's values of the components that both have. `can_verify` is False if agreement would prove nothing."""

    quantity: str
    a: Values
    b: Values
    can_verify: bool = True

    @classmethod
    def of(cls, quantity: str, a: Values, b: Values, *, can_verify: bool = True) -> ValuePair:
        k = min(len(a), len(b))
        return cls(quantity, a.first(k), b.first(k), can_verify)


def value_pairs(a: PCAResult, b: PCAResult) -> list[ValuePair]:
    """The sdev and the proportions, wherever one side states them and the other states or implies them."""
    pairs = []
    sdev_a, sdev_b = sdev_of(a, b), sdev_of(b, a)
    # Where both have scores, those are compared cell by cell, and their spread would add nothing.
    both_stated, both_scored = a.sdev is not None and b.sdev is not None, a.scores is not None and b.scores is not None
    if sdev_a is not None and sdev_b is not None and (both_stated or not both_scored):
        pairs.append(ValuePair.of("sdev", sdev_a, sdev_b))
    shares_a, shares_b = stated(a, "proportions"), stated(b, "proportions")
    most = most_components(a.n_obs or b.n_obs, number_of_variables(a) or number_of_variables(b))
    if shares_a is not None and shares_b is not None:
        pairs.append(ValuePair.of("proportions", shares_a, shares_b))
    elif shares_a is not None and sdev_b is not None:
        implied, whole = _implied_shares(sdev_b, shares_a, most)
        pairs.append(ValuePair.of("proportions", shares_a, implied, can_verify=whole))
    elif shares_b is not None and sdev_a is not None:
        implied, whole = _implied_shares(sdev_a, shares_b, most)
        pairs.append(ValuePair.of("proportions", implied, shares_b, can_verify=whole))
    return pairs


def compare_values(pairs: list[ValuePair], bounds: Bounds, rtol: float | None) -> list[Finding]:
    findings = []
    for pair in pairs:
        # A value that the bounds do not cover comes from scores that go on beyond the stated sdev.
        k = min(len(pair.a), len(bounds.sdev))
        a, b = pair.a.first(k), pair.b.first(k)
        if pair.quantity == "sdev":
            size = np.fmax(np.abs(a.numbers), np.abs(b.numbers)) / bounds.unit
            allowed = _sdev_tolerance(size, bounds, rtol) * bounds.unit
        else:
            allowed = _share_tolerance(np.fmin(a.numbers, b.numbers), bounds, rtol)
        findings += _findings(ValuePair(pair.quantity, a, b, pair.can_verify), allowed)
    return findings


def surplus_values(a: PCAResult, b: PCAResult, bounds: Bounds) -> list[str]:
    """A side cannot have variance in more components than the other's table has rows or variables."""
    problems = []
    for name, side, other in (("A", a, b), ("B", b, a)):
        most = most_components(None if other.n_obs is None else other.n_obs + 1, number_of_variables(other))
        if (
            side.sdev is not None
            and len(side.sdev) > most
            and not bounds.undetermined[int(most) : len(side.sdev)].all()
        ):
            problems.append(f"{name} has variance in more than {most} components, which the other's table cannot have.")
    return problems


def other_divisor(a: PCAResult, b: PCAResult, pairs: list[ValuePair]) -> list[str]:
    """Whether the leading sdev all differ by √(n/(n − 1)), which in a long float32 table can be within tolerance."""
    n = number_of_rows(a) or number_of_rows(b) or 0
    pair = next((pair for pair in pairs if pair.quantity == "sdev"), None)
    if pair is None or len(pair.a) < 2 or n < 2:
        return []
    first, second, effect = pair.a.first(2), pair.b.first(2), math.log(n / (n - 1)) / 2
    with np.errstate(all="ignore"):
        ratios = np.log(second.numbers / first.numbers)
        rounding = first.rounding / first.numbers + second.rounding / second.numbers
    if not (np.abs(ratios - math.copysign(effect, ratios[0])) + rounding <= thresholds.DIVISOR_MATCH * effect).all():
        return []
    return [
        f"{'B' if ratios[0] > 0 else 'A'}'s variances are larger by the factor n/(n − 1). "
        "One side divides by n, in the variances or in the scaling, where the other divides by n − 1."
    ]


def _implied_shares(sdev: Values, shares: Values, most: float) -> tuple[Values, bool]:
    """The shares that the sdev imply, and whether the sdev are the whole list.

    A cut list does not give the total. Its shares are scaled to the sum of the stated ones, so only their ratios count.
    """
    whole = len(sdev) >= most
    total, total_rounding = 1.0, 0.0
    if not whole:
        same_length = len(sdev) == len(shares)
        sdev, shares = sdev.first(len(shares)), shares.first(len(sdev))
        total, total_rounding = min(1.0, abs(shares.numbers.sum())), shares.rounding.sum()
        whole = same_length and bool(1 - total <= total_rounding + thresholds.VISIBLE)
    with np.errstate(invalid="ignore", divide="ignore"):
        sdev = sdev.over(np.abs(sdev.numbers).max())
        variances = sdev.numbers * np.abs(sdev.numbers)
        parts = variances / variances.sum()
        moved = (2 * np.abs(sdev.numbers) + sdev.rounding) * sdev.rounding / variances.sum()
        return Values(
            parts * total, (moved + np.abs(parts) * moved.sum()) * total + np.abs(parts) * total_rounding
        ), whole


def _sdev_tolerance(sdev: Floats, bounds: Bounds, rtol: float | None) -> Floats:
    derived = bounds.sdev_error(sdev)
    return np.where(bounds.undetermined[: len(sdev)], derived + bounds.floor, derived if rtol is None else rtol * sdev)


def _share_tolerance(shares: Floats, bounds: Bounds, rtol: float | None) -> Floats:
    """A share errs by its own variance's error, and by its part of the total's."""
    sdev = np.abs(bounds.sdev)
    error = _sdev_tolerance(sdev, bounds, rtol)
    shares = np.abs(np.nan_to_num(shares, posinf=0.0, neginf=0.0))
    moved = (2 * sdev + error) * error * min(1.0, shares.max(initial=0.0))
    return padded(moved, len(shares), 0.0) + shares * moved.sum()  # type: ignore[no-any-return]


def _findings(pair: ValuePair, allowed: Floats) -> list[Finding]:
    a, b, rounding = pair.a.numbers, pair.b.numbers, pair.a.rounding + pair.b.rounding
    with np.errstate(invalid="ignore"):
        errors = np.where(np.isfinite(a) & np.isfinite(b), np.abs(a - b), np.nan)
    sizes = np.fmax(np.abs(a), np.abs(b))
    can_verify = (rounding <= thresholds.DETERMINED * sizes) & pair.can_verify
    rows = zip(*(v.tolist() for v in (a, b, errors, allowed + rounding, sizes, can_verify)), strict=True)
    return [
        Finding(i, Cell(pair.quantity, f"PC{i + 1}", None, first, second, error, tolerance), size, verifies)
        for i, (first, second, error, tolerance, size, verifies) in enumerate(rows)
    ]
