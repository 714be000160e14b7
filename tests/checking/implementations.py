"""A right PCA, and the ways in which people get it wrong."""

import os
import signal
import sys
import time

import numpy as np

from pcaparity import PCAResult


def prepared(x, center, scale, ddof=1):
    z = x - x.mean(axis=0) if center else x
    return z / np.sqrt((z**2).sum(axis=0) / (len(z) - ddof)) if scale else z


def parts_of(z):
    _, d, vt = np.linalg.svd(z, full_matrices=False)
    return {"sdev": d / np.sqrt(len(z) - 1), "loadings": vt.T, "scores": z @ vt.T}


def right(x, *, center, scale):
    return PCAResult(**parts_of(prepared(x, center, scale)))


def right_by_eigh(x, *, center, scale):
    z = prepared(x, center, scale)
    values, vectors = np.linalg.eigh(z.T @ z / (len(z) - 1))
    k = min(z.shape)
    vectors = -vectors[:, ::-1][:, :k]
    return PCAResult(variances=values[::-1][:k], loadings=vectors, scores=z @ vectors)


def right_but_rude(x, *, center, scale):
    """Prints, and spoils its input."""
    result = right(x.copy(), center=center, scale=scale)
    print("chatter")
    os.write(1, b"more chatter")
    x[:] = 0
    return result


def spoiled(change):
    def implementation(x, *, center, scale):
        parts = parts_of(prepared(x, center, scale))
        return PCAResult(**parts | change(len(x), **parts))

    return implementation


def with_cell(table, value):
    table = table.copy()
    table[-1, 0] = value
    return table


def uncentred_covariance(x, *, center, scale):
    """The one-pass formula, which cancels at large means."""
    mean = x.mean(axis=0) * center
    covariance = (x.T @ x - len(x) * np.outer(mean, mean)) / (len(x) - 1)
    spread = np.sqrt(np.abs(covariance.diagonal())) + 1e-300 if scale else np.ones(x.shape[1])
    return PCAResult(variances=np.linalg.eigvalsh(covariance / np.outer(spread, spread))[::-1], route="eigen")


def swapped(table):
    return table[..., [1, 0, *range(2, table.shape[-1])]] if table.shape[-1] > 1 else table


divisor_n = spoiled(lambda n, sdev, **_: {"sdev": sdev * np.sqrt((n - 1) / n)})


def scaled_with_n(x, *, center, scale):
    return PCAResult(**parts_of(prepared(x, center, scale, ddof=0)))


# Each with a case that must catch it, and the cause that the audit must give there.
WRONG = {
    "divisor n": (divisor_n, "iris", "variance-divisor"),
    "scaled with n": (scaled_with_n, "usarrests-scaled", "scale-divisor"),
    "never centres": (lambda x, center, scale: right(x, center=False, scale=scale), "iris", "centering"),
    "always centres": (lambda x, center, scale: right(x, center=True, scale=scale), "uncentred", "centering"),
    "never scales": (lambda x, center, scale: right(x, center=center, scale=False), "textbook", "scaling"),
    "loses a row": (lambda x, **options: right(x[1:], **options), "iris", "rows"),
    "whitens": (spoiled(lambda n, sdev, scores, **_: {"scores": scores / sdev}), "iris", "score-scaling"),
    "vectors times sdev": (
        spoiled(lambda n, sdev, loadings, **_: {"loadings": loadings * sdev}),
        "iris",
        "loading-scaling",
    ),
    "swaps components": (spoiled(lambda n, **p: {k: swapped(v) for k, v in p.items()}), "iris", "component-order"),
    "negates a cell": (
        spoiled(lambda n, loadings, **_: {"loadings": with_cell(loadings, -loadings[-1, 0])}),
        "iris",
        "unexplained",
    ),
    "flips scores alone": (spoiled(lambda n, scores, **_: {"scores": -scores}), "iris", None),
    "one NaN": (spoiled(lambda n, scores, **_: {"scores": with_cell(scores, np.nan)}), "iris", None),
    "off by 1e-9": (spoiled(lambda n, sdev, **_: {"sdev": sdev * (1 + 1e-9)}), "textbook", None),
    "works in float32": (lambda x, **options: right(x.astype("f4").astype("f8"), **options), "textbook", None),
    "one-pass covariance": (uncentred_covariance, "means-1e6", None),
}


def accident_prone(x, *, center, scale):
    """Fails in a different way on each of four cases."""
    match x.shape:
        case (150, 4):
            os.kill(os.getpid(), signal.SIGSEGV)
        case (2, 5):
            raise ZeroDivisionError("too few rows")
        case (20, 1):
            sys.exit(0)
        case (600, 6):
            time.sleep(600)
    return right(x, center=center, scale=scale)


def first_sdev_only(x, *, center, scale):
    return {"sdev": right(x, center=center, scale=scale).sdev[:1]}
