"""Numbers that are read off a result."""

_MOST_DIGITS = 8  # A number with more was computed, not chosen, and is left as it was read.


def shortest(value: float, error: float) -> float:
    """Within this relative error, the number that has the fewest digits, or whose reciprocal has."""
    for digits in range(1, _MOST_DIGITS + 1):
        for candidate in (float(f"{value:.{digits}g}"), 1 / float(f"{1 / value:.{digits}g}")):
            if abs(candidate - value) <= error * abs(value):
                return candidate
    return float(value)
