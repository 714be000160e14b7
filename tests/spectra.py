"""Seeded tables with a chosen spectrum, and PCAs of them that owe nothing to pcaparity."""

import numpy as np

from pcaparity import PCAResult


def with_sdev(rng, n, p, sdev):
    """A centred n × p table whose components have these standard deviations."""
    left = np.linalg.qr(np.column_stack([np.ones(n), rng.normal(size=(n, len(sdev)))]))[0][:, 1:]
    right = np.linalg.qr(rng.normal(size=(p, len(sdev))))[0]
    return left * np.asarray(sdev) * np.sqrt(n - 1) @ right.T


def _prepared(x, scale):
    center = x.mean(axis=0)
    sd = x.std(axis=0, ddof=1) if scale else np.ones(x.shape[1], x.dtype)
    return (x - center) / sd, {"center": center, "scale": sd}


def by_svd(x, *, scale=False, **stated):
    z, known = _prepared(x, scale)
    u, d, vt = np.linalg.svd(z, full_matrices=False)
    return PCAResult(sdev=d / (len(x) - 1) ** 0.5, components=vt, scores=u * d, **{**known, "route": "svd", **stated})


def by_eigh(x, *, scale=False, **stated):
    z, known = _prepared(x, scale)
    values, vectors = np.linalg.eigh(z.T @ z / (len(x) - 1))
    vectors = vectors[:, ::-1]
    return PCAResult(
        variances=values[::-1], loadings=vectors, scores=z @ vectors, **{**known, "route": "eigen", **stated}
    )


def first(result, k, *, values=None):
    """The first k vectors, and the first `values` values (default: k)."""
    return result.replace(
        sdev=result.sdev.iloc[: values or k],
        proportions=None,
        loadings=result.loadings.iloc[:, :k],
        scores=result.scores.iloc[:, :k],
    )


def changed(result, **edits):
    """A copy in which each named quantity has been through a function of its array."""
    return result.replace(**{name: edit(getattr(result, name).to_numpy(copy=True)) for name, edit in edits.items()})


def turned(result, i, j, angle):
    """A copy in which components i and j are rotated by this angle."""

    def turn(v):
        v[:, [i, j]] = v[:, [i, j]] @ [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
        return v

    return changed(result, loadings=turn, scores=turn)
