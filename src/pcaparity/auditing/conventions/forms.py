"""The forms in which tools report one and the same decomposition.

Each is a factor, one a component, on what `prcomp` reports. `code` is that factor as an expression that Python and
R both read, in the terms of `Terms`, where `total_variance` is the square of `total`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy import sqrt

from pcaparity.numerics.blocks import Floats


@dataclass(frozen=True)
class Terms:
    """`s` is prcomp's sdev of the components reported, `sdev` that of all, and `total` the root of all variance.

    `n` counts the rows and `p` the variables. `unbiased` stands for n - 1 where rows have weights.
    `spread` gives the sd, with n, of the scores reported and of all. `arrow` gives the constant
    by which ggfortify stretches its arrows. Both cost a pass over the scores, so they wait to be called.
    """

    s: Floats
    sdev: Floats
    total: float
    n: int
    p: int
    unbiased: float
    spread: Callable[[], tuple[Floats, Floats]]
    arrow: Callable[[], float]

    @property
    def vegan(self) -> float:
        return float(sqrt(self.total * sqrt(self.n - 1)))


@dataclass(frozen=True)
class Form:
    """`kind` is the convention, and `divisor` that of the variance in it. `rarity` ranks forms that fit equally."""

    kind: str
    divisor: str | None
    words: str = field(compare=False)
    code: str = field(compare=False)
    factor: Callable[[Terms], Any] = field(compare=False, repr=False)
    rarity: float = field(default=1.0, compare=False)


def _over_n(t: Terms) -> float:
    return float(sqrt((t.n - 1) / t.n))


def _over_unbiased(t: Terms) -> float:
    """NaN where that is n - 1, which another form has."""
    return np.nan if t.unbiased == t.n - 1 else float(sqrt((t.n - 1) / t.unbiased))


def _over_p(t: Terms) -> float:
    return float(sqrt((t.n - 1) / t.p))


# The code is a factor on the variances, and the function one on sdev.
VARIANCES = (
    Form("variance", "n - 1", "divided by n − 1", "1", lambda t: 1.0, 0),
    Form("variance", "n", "divided by n", "(n - 1) / n", _over_n, 0.3),
    Form("variance", "1", "as sums of squares, with no divisor", "(n - 1)", lambda t: sqrt(t.n - 1), 0.6),
    Form(
        "weighted", "n - 1", "with cov.wt's divisor for weights", "(n - 1) / (n - sum(w**2) / n)", _over_unbiased, 0.4
    ),
    Form("variance", "p", "as sums of squares over the number of variables", "(n - 1) / p", _over_p, 1.5),
    Form(
        "of-scores",
        "n",
        "of the scores about their mean, over n",
        "(spread[keep] / s)**2",
        lambda t: t.spread()[0] / t.s,
    ),
)

# The code is the share itself, with {} for the variance.
PROPORTIONS = (
    Form("total", None, "as shares of all the variance", "{} / total_variance", lambda t: 1.0, 0),
    Form(
        "kept",
        None,
        "as shares of the variance of the components kept",
        "{} / sum(s**2)",
        lambda t: (t.total / np.hypot.reduce(t.s)) ** 2,
    ),
    Form(
        "sdev",
        None,
        "as shares of the sum of all sdev, not of the variances",
        "s / sum(sdev)",
        lambda t: (t.total / t.s) * (t.total / t.sdev.sum()),
    ),
    Form(
        "sdev-kept",
        None,
        "as shares of the sum of the sdev of the components kept",
        "s / sum(s)",
        lambda t: (t.total / t.s) * (t.total / t.s.sum()),
        1.5,
    ),
    Form(
        "squared",
        None,
        "as shares of the squared variances",
        "s**4 / sum(sdev**4)",
        lambda t: (t.s / t.total) ** 2 / ((t.sdev / t.total) ** 4).sum(),
        2,
    ),
    Form(
        "of-scores",
        None,
        "as shares of the variance of the scores about their mean",
        "spread[keep]**2 / sum(spread**2)",
        lambda t: (t.spread()[0] / t.s * t.total / np.hypot.reduce(t.spread()[1])) ** 2,
    ),
)

SCORES = (
    Form("plain", None, "as plain projections of the rows", "1", lambda t: 1.0, 0),
    Form("whitened", "n - 1", "rescaled to variance 1 (whitened)", "1 / s", lambda t: 1 / t.s, 0.5),
    Form(
        "whitened",
        "n",
        "rescaled to variance 1 (whitened), with divisor n",
        "sqrt(n / (n - 1)) / s",
        lambda t: 1 / (t.s * _over_n(t)),
        0.7,
    ),
    Form("unit", None, "as columns of length 1", "1 / (s * sqrt(n - 1))", lambda t: 1 / (t.s * sqrt(t.n - 1)), 0.6),
    Form("biplot", None, "divided by sdev × √n, as in a biplot", "1 / (s * sqrt(n))", lambda t: 1 / (t.s * sqrt(t.n))),
    Form("vegan-2", None, "in vegan's scaling 2", "vegan / (s * sqrt(n - 1))", lambda t: t.vegan / t.s / sqrt(t.n - 1)),
    Form("vegan-1", None, "in vegan's scaling 1", "1 / vegan", lambda t: 1 / t.vegan, 1.5),
    Form(
        "vegan-3",
        None,
        "in vegan's scaling 3",
        "1 / sqrt(s * sqrt(n - 1))",
        lambda t: 1 / sqrt(t.s * sqrt(t.n - 1)),
        1.5,
    ),
    Form(
        "per-variable",
        None,
        "divided by the root of the number of variables",
        "1 / sqrt(p)",
        lambda t: 1 / sqrt(t.p),
        1.5,
    ),
    Form("stretched", "n - 1", "multiplied by sdev", "s", lambda t: t.s, 2),
)

LOADINGS = (
    Form("unit", None, "as vectors of length 1", "1", lambda t: 1.0, 0),
    Form("stretched", "n - 1", "multiplied by each component's sdev", "s", lambda t: t.s, 0.5),
    Form(
        "stretched",
        "n",
        "multiplied by each component's sdev, with divisor n",
        "s * sqrt((n - 1) / n)",
        lambda t: t.s * _over_n(t),
        0.6,
    ),
    Form("singular", None, "as vectors times singular values", "s * sqrt(n - 1)", lambda t: t.s * sqrt(t.n - 1)),
    Form("biplot", None, "as vectors times sdev × √n, as in a biplot", "s * sqrt(n)", lambda t: t.s * sqrt(t.n)),
    Form(
        "vegan-2", None, "in vegan's scaling 2", "vegan * s / sqrt(total_variance)", lambda t: t.vegan * (t.s / t.total)
    ),
    Form("vegan-1", None, "in vegan's scaling 1", "vegan", lambda t: t.vegan, 1.5),
    Form(
        "vegan-3",
        None,
        "in vegan's scaling 3",
        "vegan * sqrt(s / sqrt(total_variance))",
        lambda t: t.vegan * sqrt(t.s / t.total),
        1.5,
    ),
    Form("arrows", None, "stretched to fit the plot, as autoplot's arrows", "arrow", lambda t: t.arrow(), 1.5),
    Form("weights", "n - 1", "as vectors divided by sdev", "1 / s", lambda t: 1 / t.s, 2),
    Form("eigenvalue", "n - 1", "as vectors times variances", "s**2", lambda t: t.s**2, 2),
)

FORMS = {"sdev": VARIANCES, "proportions": PROPORTIONS, "scores": SCORES, "loadings": LOADINGS}


def form(quantity: str, kind: str, divisor: str | None = None) -> Form:
    """The form with this name."""
    return next(f for f in FORMS[quantity] if (f.kind, f.divisor) == (kind, divisor))
