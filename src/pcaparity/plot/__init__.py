"""Pictures of a PCA, on Matplotlib. Each takes `ax=`, returns the axes, and changes no global setting."""

from pcaparity.plot.agreement import parity
from pcaparity.plot.limits import distances
from pcaparity.plot.points import biplot, scores
from pcaparity.plot.variables import circle, contributions
from pcaparity.plot.variance import scree

__all__ = ["biplot", "circle", "contributions", "distances", "parity", "scores", "scree"]
