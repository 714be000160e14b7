"""Every number that decides a comparison's verdict, each with its reason.

docs/comparison.md states them, benchmarks/calibration.py measures the margin that they leave real libraries,
and tests/comparison/test_thresholds.py tries a case on each side of each.
"""

from typing import Final

# How round-off grows, in roundings (multiples of ε), for a table of n rows and p variables.

# What a decomposition errs by whatever its size. Libraries reach 5. In float64 a wider margin costs nothing.
BASE_ROUNDINGS: Final = {"float64": 48.0, "float32": 16.0}
# Times √(n + p), as independent errors add up. In float32, BLAS sums in blocks and stays far below √n.
ROUNDINGS_PER_ROOT_SIZE: Final = {"float64": 4.0, "float32": 0.125}
# Times √min(n, p): the solver's own growth. SciPy's eigh needs it in float32; in float64 the term above covers it.
ROUNDINGS_PER_ROOT_RANK: Final = {"float64": 0.0, "float32": 4.0}
# Times n: a running sum of repeated values errs the same way each time. In float32 that is too much to excuse.
ROUNDINGS_PER_ROW: Final = {"float64": 1 / 16, "float32": 0.0}
# Times √n: the error of a mean that a running sum gave, as NumPy's does down the rows of a table.
MEAN_ROUNDINGS_PER_ROOT_ROW: Final = 0.5
# Times n: what such a mean errs by in addition if values repeat, as counts do. A standard deviation errs by half.
MEAN_ROUNDINGS_PER_ROW: Final = 1 / 16
# Times n: what subtracting such a mean can leave of a constant column.
CONSTANT_ROUNDINGS_PER_ROW: Final = 0.25
# Times ε^(2/3), a third of the digits: the most that is excused of an avoidable error, which is that of a running sum
# of repeated values, or of forming X'X before centring. It keeps such an error below the digits that people read.
MOST_AVOIDABLE: Final = 5.0
# What the solver itself adds to the smallest components, at the size of the largest. Libraries reach 2.
SOLVER_ROUNDINGS: Final = 8.0
# Stands for n where neither side states it: a table of everyday size.
ROWS_IF_UNKNOWN: Final = 1000

# What can be told from what, as shares of the quantity in question.

# A component that may be off by more than this is undetermined. Two that may turn into each other by more are tied.
DETERMINED: Final = 0.05
# An error that shows in the four digits that people read. A pass with such an error gets a second look.
VISIBLE: Final = 3e-4
# An error that shows in three digits. Worst-case round-off does not excuse it where the expected round-off is less.
PLAIN: Final = 3e-3
# Variances rounded by more than this can print alike without being tied.
COARSE_ROUNDING: Final = 2e-3
# A vector that rounding may have moved by more than this is too coarse to verify a component.
COARSE_VECTOR: Final = 0.2
# Components that may turn into each other by more than this are rotated into line first, so that a near-tie excuses
# an error in that one direction and in no other.
NEAR_TIE: Final = 1e-8
# A vector whose neighbours are unknown may err by its own angle to this power. That allows a relative gap down to the
# cube root of the error: 1e-4 in float64 and 0.01 in float32.
UNKNOWN_GAP_POWER: Final = 2 / 3
# Columns of scores whose spreads agree to this are taken for whitened. Real components are seldom so close.
EQUAL_SPREAD: Final = 0.005
# Standard deviations whose ratios all miss √(n/(n − 1)) by less than this share of its distance from 1 differ in their
# divisor. Round-off would have to hit that one value in several components at once.
DIVISOR_MATCH: Final = 0.05
# A table of unknown role is taken for scores or loadings only if a column correlates so well with a known component.
RESEMBLANCE: Final = 0.9
# Columns of fewer rows resemble each other by chance: those of two numbers do more than once in four.
FEWEST_ROWS_ALIKE: Final = 3
# Variables are taken for standardised if their variances average 1 to within this, which covers the divisor n.
UNIT_VARIANCE: Final = 0.02

# What a few printed cells can prove.

# Another analysis of the same data is often within this share of the right numbers.
PLAUSIBLE_ERROR: Final = 0.1
# Excerpts, guesses and bare proportions are "same" only if such an analysis would agree less than once in 2**this.
LEAST_BITS: Final = 10.0
# Scores in an excerpt that are all below this share of its largest are round-off. An eigensolver leaves √ε in float64.
NULL_IN_EXCERPT: Final = {"float64": 1e-7, "float32": 1e-5}

# When a difference is said to look like that of an iterative solver. These decide a note, and no verdict.

# The first component agrees to this share. Other data or other steps seldom leave it three digits.
SOLVER_FIRST_ERROR: Final = 1e-3
# The later half errs this many times as much. A wrong factor, such as a divisor, changes all components alike.
SOLVER_GROWTH: Final = 10.0
