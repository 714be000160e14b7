"""The numbers that decide the audit's verdict, beside those of `compare`. Each has a test on either side of it.

Numbers that only steer the search stand beside the code that uses them. They can make a recipe take longer to find,
or leave a result unexplained, but cannot make a wrong recipe pass.
"""

# How much a result must say. A wrong recipe fits a result of b bits by chance about once in 2**b.
LEAST_BITS = 16  # Below this, one recipe fitting both sides does not make them the same.
BITS_PER_RARITY = 4  # Each step away from the usual multiplies the recipes tried by about 2**4.

# Choosing between recipes that both pass.
MUCH_CLOSER = 10  # A recipe whose error is this many times smaller wins, however many more steps it has.
BITS_TO_BE_CLOSER = 100  # With fewer, one recipe can be much closer than another by the luck of the rounding.

# Whether a difference is worth acting on, judged on the leading components.
ALIKE_CORRELATION = 0.99  # Above this, two plots of scores look alike.
ALIKE_SHARE = 0.01  # Percentages of variance are usually quoted to this.

# Whether an inaccurate solver did any harm.
HARMLESS_ERROR = 1e-9  # as a share of a component's size; no reader sees the tenth digit
DEPENDENCY = 3e-9  # A component with less sdev than this share of its variables' sd records only a dependency.

# What the proof allows for, once an inaccuracy has evidence.
MOST_ALLOWED = 0.01  # of a column's largest number. No allowance hides an error that shows in a plot.
PRODUCT_ROUND_OFF = {"float64": 1e4, "float32": 100}  # epsilons that solvers leave of an inner product that is 0
UNROUNDED = 1e-10  # A result whose inner products are more exact than this counts as saved in full.

# Evidence for float32 behind rounded numbers. An error is in units of float32's epsilon times the condition number.
FLOAT32_CELLS = 6  # Each number with more digits than float32 has is one by chance about once in 4.
SHOWN_FLOAT32_ERROR = 30  # where the numbers are known to be float32 numbers
UNSHOWN_FLOAT32_ERROR = 4  # where only their closeness suggests it
MOST_CONDITION = 30  # A component that is worse conditioned, being nearly tied, gets no more room.

# Evidence for round-off from forming X'X before centring. An error is a share of the first variance.
LEAST_CANCELLATION = 1 / 300  # of the bound, per variable. A much smaller error is evidence against it.
RUINOUS_CANCELLATION = 0.01  # Past this, a result without scores fits any recipe.
COARSE_GRID = 1000  # A sum falls on a grid this much coarser than its own error once in several hundred, by chance.

# Evidence for an approximate solver.
LEAST_CAPTURED = 0.7  # of each component's sdev. A subspace that holds less is no approximation of the PCA.
MOST_OBLIQUE = 0.01  # a cosine between its vectors. However small a component, round-off excuses no more.
BEYOND_ONE_CELL = 30  # times the rounding. A smaller error could be a mistake in the last digit of one cell.

# Evidence for a rotation.
NEAR_MAXIMUM = 1e-4  # of a pair's varimax criterion, that further turning may gain; R stops at 1e-5 a round
NEAR_PROMAX = 0.01  # in any cell of its matrix. Where the varimax before it stops moves them by less.
MOST_ROTATION_ERROR = 0.1  # With more error in its cells than this, a rotation cannot be read off the result.
BLANK = 10  # A zero with this many times the rounding of the other loadings was left blank in print, not rounded.

# How two input tables differ.
EQUAL_CELLS = 1e-12  # of a column's largest value. Cells this close are equal: R writes 15 digits.
ROUNDED_CELLS = 2e-6  # of the cell. Cells this close differ only by rounding: float32 and R's print keep 7 digits.
STANDARDIZED = 1e-5  # Means this close to 0, with sds this close to 1, are those of z-scores, also in float32.
MOST_DECIMALS = 8  # A table whose cells need more decimals counts as saved in full, and not as rounded.
FEW_CELLS = 0.05  # of all cells. If no more differ, they are named as exceptions, and no step or map is sought.
FEW_IN_SMALL_TABLE = 5  # cells, which are named as exceptions whatever their share
LEAST_LINES_FOR_MAP = 5  # With fewer cells in a row or a column, a parameter or two for each fits nearly anything.
LEAST_CELLS_FOR_FUNCTION = 25  # Fewer cells of two similar tables can rise together by chance.
FEW_FALLS = 0.01  # of neighbours in the order of A's cells. If B falls between more, it is no rising function of A.
