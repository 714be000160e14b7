"""Holding signs against a reference that does not always keep its own.

On some tables round-off decides a sign inside LAPACK, so that R flips it when a last bit of the input changes.
Which tables those are depends on the processor. Every other sign must match.
"""

import numpy as np

import pcaparity as pp
from pcaparity.records.record import Question

_NUDGES = 200


def in_r(r, **options):
    return lambda x: Question("prcomp", x, **options).ask(r).result


def assert_same_signs(fit, reference, x):
    """`fit` is the PCA that `reference(x)` is, and differs only in signs that the reference itself is seen to flip."""
    expected, rng = reference(x), np.random.default_rng(0)
    comparison = pp.compare(fit, expected)
    assert comparison.ok, comparison
    flipped = set(comparison.flipped)
    for _ in range(_NUDGES):
        if not flipped:
            break
        nudged = np.nextafter(x, rng.choice([-np.inf, np.inf], x.shape))
        flipped -= set(pp.compare(expected, reference(nudged)).flipped)
    assert not flipped
    return comparison
