"""Rounded numbers may hide that they were computed in float32, as small ones do that were saved with six decimals."""

from collections.abc import Callable

import numpy as np

from pcaparity.comparison.lineup.elsewhere import SAME_NUMBER
from pcaparity.comparison.outcome import Comparison
from pcaparity.result import PCAResult


def agreement_in_float32(
    a: PCAResult, b: PCAResult, compare: Callable[[PCAResult, PCAResult], Comparison]
) -> Comparison | None:
    """The comparison with such a side taken for float32, if the sides then agree.

    float32 can excuse large errors in small components. As it is only assumed here, it excuses none that is above
    SAME_NUMBER of the largest number.
    """
    first, second = _may_be_float32(a), _may_be_float32(b)
    if not (first or second) or not compare(_blurred(a) if first else a, _blurred(b) if second else b).ok:
        return None
    comparison = compare(
        a.replace(precision="float32") if first else a, b.replace(precision="float32") if second else b
    )
    return comparison if comparison.ok else None


def could_be_one_wrong_digit(strict: Comparison) -> bool:
    """Whether just one component differs, and by more than storing its number in float32 explains."""
    cells = strict.differences
    is_storage = all(cell.error - cell.tolerance <= abs(cell.a) * np.finfo(np.float32).eps for cell in cells)
    return len({cell.component for cell in cells}) < 2 and not is_storage


@np.errstate(all="ignore")
def _may_be_float32(side: PCAResult) -> bool:
    """Whether every number has a float32 number within its rounding. Only R's results name their tool in text."""
    if side.tool or side.precision == "float32" or side.rounding.keys() != side.widths.keys():
        return False

    def fits(values: np.ndarray, rounding: np.ndarray) -> bool:
        return not (np.abs(values.astype(np.float32) - values) > rounding + np.spacing(np.abs(values))).any()

    held = ((name, np.asarray(getattr(side, name)), rounding) for name, rounding in side.rounding.items())
    return all(
        fits(values, rounding) or (name == "sdev" and fits(values**2, 2 * np.abs(values) * rounding))
        for name, values, rounding in held
    )


def _blurred(side: PCAResult) -> PCAResult:
    largest = {name: np.abs(np.nan_to_num(getattr(side, name), posinf=0, neginf=0)).max() for name in side.rounding}
    return side.replace(rounding={name: side.rounding[name] + SAME_NUMBER * largest[name] for name in largest})
