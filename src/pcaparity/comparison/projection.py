"""What the two fits would do with new rows: whitening, centres and scales."""

import numpy as np
import pandas as pd

from pcaparity.comparison import thresholds
from pcaparity.comparison.bounds.round_off import epsilon, mean_error
from pcaparity.comparison.bounds.tolerance import Bounds
from pcaparity.comparison.derived import is_whitened
from pcaparity.comparison.lineup.labels import match
from pcaparity.result import PCAResult


def whitening_problems(a: PCAResult, b: PCAResult) -> list[str]:
    """One side whitens and the other does not. Where both have scores, their cells show that."""
    if a.scores is not None and b.scores is not None:
        return []
    whitened = is_whitened(a, b), is_whitened(b, a)
    sdev = a.sdev if a.sdev is not None else b.sdev
    changes_nothing = sdev is not None and bool((abs(sdev - 1) <= thresholds.VISIBLE).all())
    if None in whitened or whitened[0] == whitened[1] or changes_nothing:
        return []
    whitens, projects = "AB" if whitened[0] else "BA"
    return [f"{whitens} whitens its scores and {projects} does not. Whitening gives every component the same spread."]


def differing_preparation(a: PCAResult, b: PCAResult, bounds: Bounds) -> tuple[str, ...]:
    """Which of "centres" and "scales" are known on both sides and differ visibly.

    That is no difference between the PCAs: prcomp(scale(x)) is prcomp(x, scale. = TRUE). New rows would get other
    scores, though.
    """
    centers, scales = _lined_up(a.center, b.center), _lined_up(_scale(a), _scale(b))
    differing = []
    with np.errstate(invalid="ignore", over="ignore"):
        if centers is not None:
            spread = bounds.unit * (1.0 if scales is None else np.abs(scales).max(axis=0))
            # A centre has no record of its rounding, so allow what float32 would make of it.
            noise = mean_error("float32", bounds.arithmetic[0].n, np.abs(centers).max(axis=0))
            if (np.ptp(centers, axis=0) > thresholds.VISIBLE * spread + noise).any():
                differing.append("centres")
        if scales is not None and (np.ptp(scales, axis=0) > thresholds.VISIBLE * np.abs(scales).max(axis=0)).any():
            differing.append("scales")
    return tuple(differing)


def means_differ(a: PCAResult, b: PCAResult, unit: float) -> bool:
    """Whether some variable's stated mean plainly differs. `unit` is the largest sdev.

    A side whose means are all but zero was centred earlier, and says nothing of the data's.
    """
    centers, scales = _lined_up(a.center, b.center), _lined_up(_scale(a), _scale(b))
    if centers is None or scales is None:
        return False
    with np.errstate(divide="ignore", invalid="ignore"):
        centers = np.nan_to_num(centers / np.abs(scales).max(axis=0), posinf=0, neginf=0)  # in the units of the sdev
    sizes = np.abs(centers)
    is_centred_earlier = sizes.max(axis=1).min() <= thresholds.PLAIN * sizes.max()
    # A mean that is zero but for round-off differs from itself in every digit.
    round_off = max(epsilon(side.precision) * thresholds.BASE_ROUNDINGS[side.precision] for side in (a, b)) * unit
    differs = np.ptp(centers, axis=0) > thresholds.PLAIN * sizes.max(axis=0) + round_off
    return not is_centred_earlier and bool(differs.any())


def _scale(result: PCAResult) -> pd.Series | None:
    """A result that records its centre but no scale was not scaled."""
    if result.scale is None and result.center is not None:
        return pd.Series(1.0, index=result.center.index)
    return result.scale


def _lined_up(a: pd.Series | None, b: pd.Series | None) -> np.ndarray | None:
    """A's values and B's as two rows, if they are of the same variables."""
    if a is None or b is None or not (found := match(a.index, b.index)).complete:
        return None
    return np.array([a.to_numpy()[found.a], b.to_numpy()[found.b]])
