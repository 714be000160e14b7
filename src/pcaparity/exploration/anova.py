"""R's `anova(lm(y ~ covariates + factor(group)))` for many responses at once, a block of rows at a time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from pcaparity.numerics.blocks import Floats
from pcaparity.numerics.moments import pooled

# A direction with less than this share of its covariates' sum of squares counts as aliased.
_ALIASED = 1e-11


@dataclass(frozen=True)
class Anova:
    """The group's row and the residual row. Sums of squares have one entry a response."""

    between: Floats
    residual: Floats
    total: Floats
    df: int
    df_residual: int


def f_test(anova: Anova) -> tuple[Floats, Floats, Floats]:
    """R², F and p. They are NaN if the group has no degree of freedom."""
    between = anova.between if anova.df else np.full_like(anova.between, np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        r2, f = between / anova.total, (between / anova.df) / (anova.residual / anova.df_residual)
    return r2, f, special.fdtrc(anova.df, anova.df_residual, f)


class GroupSums:
    """Means and sums of products within groups. Blocks merge about their own means, so no digits cancel."""

    def __init__(self, groups: int, covariates: int, responses: int) -> None:
        self._q = covariates
        self._counts = np.zeros(groups, np.intp)
        self._means = np.zeros((groups, covariates + responses))
        self._products = np.zeros((covariates, covariates + responses))
        self._squares = np.zeros(responses)

    def add(self, groups: NDArray[np.intp], covariates: Floats, responses: Floats) -> None:
        """Take in some rows. `groups` holds codes from 0."""
        values = np.hstack([covariates, responses])
        present, codes, counts = np.unique(groups, return_inverse=True, return_counts=True)
        rows = np.arange(len(codes))
        membership = sparse.csr_array((np.ones(len(codes)), (codes, rows)), shape=(len(present), len(codes)))
        means = membership @ values / counts[:, None]
        before = self._counts[present, None]
        self._means[present], between = pooled(before, self._means[present], counts[:, None], means)
        self._accumulate(values - means[codes])
        self._accumulate(between)
        self._counts[present] += counts

    def raw(self) -> Anova:
        """The group on its own."""
        between = _squares(self._between()[:, self._q :])
        groups, rows = len(self._counts), int(self._counts.sum())
        return Anova(between, self._squares, between + self._squares, groups - 1, rows - groups)

    def adjusted(self) -> Anova:
        """The group after the covariates."""
        q, raw, between = self._q, self.raw(), self._between()
        within, total = self._products, self._products + between[:, :q].T @ between
        within_root, total_root = (_inverse_root(products[:, :q], total[:, :q]) for products in (within, total))
        explained = within_root.T @ within[:, q:]
        slopes_without = total_root @ (total_root.T @ total[:, q:])
        change = within_root @ explained - slopes_without
        # The squared distance between the two fits, rather than a difference of residual sums that would cancel.
        gain = _squares(between[:, q:] - between[:, :q] @ slopes_without) + (change * (within[:, :q] @ change)).sum(0)
        df = raw.df + within_root.shape[1] - total_root.shape[1]
        return Anova(
            between=np.maximum(gain, 0.0),
            residual=np.maximum(self._squares - _squares(explained), 0.0),
            total=raw.total,
            df=df,
            df_residual=raw.df_residual - within_root.shape[1],
        )

    def standing_out(self) -> tuple[NDArray[np.intp], Floats]:
        """For each response, the g that explains most in `lm(y ~ covariates + (group == g))`, and its coefficient.

        Of two groups it is the second, as in R's own coding.
        """
        q, between, counts = self._q, self._between(), self._counts
        total = self._products + between[:, :q].T @ between
        root = _inverse_root(total[:, :q], total[:, :q])
        # Each group's indicator, times the centred covariates (made orthonormal) and times the centred responses.
        products = between * np.sqrt(counts)[:, None]
        overlap = products[:, :q] @ root
        lengths = counts * (1 - counts / counts.sum())
        free = lengths - _squares(overlap.T)
        free = np.where(free > _ALIASED * lengths, free, np.inf)[:, None]
        shifts = (products[:, q:] - overlap @ (root.T @ total[:, q:])) / free
        gains = np.square(shifts) * np.where(np.isinf(free), 0.0, free)
        best = gains.argmax(axis=0) if len(counts) > 2 else np.ones(shifts.shape[1], np.intp)
        return best, shifts[best, np.arange(len(best))]

    def squared_correlations(self) -> Floats:
        """The squared canonical correlations of the covariates with the group, one for each free covariate."""
        between = self._between()[:, : self._q]
        total = self._products[:, : self._q] + between.T @ between
        whitened = between @ _inverse_root(total, total)
        return np.clip(np.linalg.eigvalsh(whitened.T @ whitened), 0.0, 1.0)

    def _accumulate(self, deviations: Floats) -> None:
        self._products += deviations[:, : self._q].T @ deviations
        self._squares += _squares(deviations[:, self._q :])

    def _between(self) -> Floats:
        """The groups' deviations from the grand mean, weighted so that their products are the sums between groups."""
        grand = np.average(self._means, axis=0, weights=self._counts)
        return (self._means - grand) * np.sqrt(self._counts)[:, None]


def benjamini_hochberg(p: Floats) -> Floats:
    """R's `p.adjust(p, "BH")`. NaN is no test, and stays NaN."""
    from scipy.stats import false_discovery_control  # slow to import, and only a batch test needs it

    adjusted, tested = np.full_like(p, np.nan), ~np.isnan(p)
    adjusted[tested] = false_discovery_control(p[tested])
    return adjusted


def _squares(values: Floats) -> Floats:
    return np.einsum("ij,ij->j", values, values)


def _inverse_root(products: Floats, total: Floats) -> Floats:
    """A with AA' a generalised inverse of `products`, and as many columns as its rank, judged against `total`."""
    size = np.sqrt(np.diag(total))
    size = np.where(size > 0, size, 1.0)
    values, vectors = np.linalg.eigh(products / np.outer(size, size))
    kept = values > _ALIASED
    return vectors[:, kept] / np.sqrt(values[kept]) / size[:, None]  # type: ignore[no-any-return]
