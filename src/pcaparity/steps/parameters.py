"""Numbers that are read off a result."""

from bisect import bisect_left

_MOST_DIGITS = 8  # A number with more was computed, not chosen, and is left as it was read.


def shortest(value: float, error: float) -> float:
    """Within this relative error, the number that has the fewest digits, or whose reciprocal has."""
    value = float(value)  # NumPy's floats are slower to format.

    def near(digits: int) -> list[float]:
        candidates = float(f"{value:.{digits}g}"), 1 / float(f"{1 / value:.{digits}g}")
        return [candidate for candidate in candidates if abs(candidate - value) <= error * abs(value)]

    digits = 1 + bisect_left(range(1, _MOST_DIGITS + 1), True, key=lambda digits: bool(near(digits)))
    return near(digits)[0] if digits <= _MOST_DIGITS else value
