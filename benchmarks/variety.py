"""Shapes and forms that prcomp was not tuned on, and the other public functions.

python benchmarks/variety.py [forms | overheads | functions | scaling | signs]...
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import scipy.sparse
from sklearn.decomposition import PCA
from timing import best_time, correlated, print_header, print_machine, print_row, working_memory

import pcaparity as pp
from pcaparity.bridge.connect import connect
from pcaparity.numerics.blocks import project
from pcaparity.numerics.svd import _standardize_by_columns as scaled

SHAPES = [(2_000, 20), (5_000_000, 6), (30_000, 400), (1_200, 900), (40, 100_000), (500, 4_000)]
SIGN_TABLES = {(150, 4): 500, (10_000, 12): 200, (5_000, 25): 200, (4_000, 100): 50, (2_000, 500): 10}
SIGN_TABLES |= {(20, 600): 200, (100, 3_000): 50, (300, 3_000): 10}

quick_time = partial(best_time, repeats=3, patience=1.5)


def descriptor_like(n, p):
    """Rank-deficient, with constant columns and units that differ by many powers of ten."""
    x = correlated(n, p)
    x[:, : p // 10] = x[:, p // 2 : p // 2 + p // 10] + x[:, -(p // 10) :]
    x[:, p // 10 : p // 10 + 5] = 0
    return x * np.logspace(0, 6, p)


def mixed_at_random(n, p):
    rng = np.random.default_rng(0)
    return rng.standard_normal((n, p)) @ rng.standard_normal((p, p))


def graded(n, p):
    rng = np.random.default_rng(0)
    return rng.standard_normal((n, p)) * np.logspace(0, -12, p) @ np.linalg.qr(rng.standard_normal((p, p)))[0]


def forms():
    usual = partial(correlated, 300_000, 80)
    tables = {
        **{f"{n:,} × {p:,}": partial(correlated, n, p) for n, p in SHAPES},
        "300,000 × 80": usual,
        "the same, Fortran order": lambda: np.asfortranarray(usual()),
        "the same, float32": lambda: usual().astype("float32"),
        "the same, int32": lambda: usual().astype("int32"),
        "the same, pandas": lambda: pd.DataFrame(np.asfortranarray(usual())),
        "the same, pandas of mixed types": lambda: pd.DataFrame(np.asfortranarray(usual())).astype({0: int}),
        "the same, pandas nullable": lambda: pd.DataFrame(usual()).astype("Float64"),
        "the same, Polars": lambda: pl.DataFrame(usual()),
        "the same, mixed by a random matrix": partial(mixed_at_random, 300_000, 80),
        "the same, condition number 1e12": partial(graded, 300_000, 80),
        "40,000 × 200, rank-deficient": partial(descriptor_like, 40_000, 200),
        "100 × 30,000, Fortran order": lambda: correlated(30_000, 100).T,
    }
    print_header("Table, unscaled", "pcaparity", "scikit-learn", "with rank=10", "scikit-learn, 10 components")
    for name, make in tables.items():
        x, cells = make(), []
        for rank in (None, 10) if min(x.shape) > 10 else (None,):
            ours, theirs = quick_time(partial(pp.prcomp, x, rank=rank)), quick_time(partial(PCA(rank).fit_transform, x))
            cells += [f"{ours * 1e3:.1f} ms", f"{theirs / ours:.1f}×"]
        print_row(name, *cells, *[""] * (4 - len(cells)))


def overheads():
    """The calls that spend most on something other than their products, each beside what it would be without."""
    small, wide, tall = correlated(2_000, 20), correlated(800, 22_000), correlated(300_000, 80)
    frames = {
        "pandas of mixed types": pd.DataFrame(np.asfortranarray(tall)).astype({0: int}),
        "Polars": pl.DataFrame(tall),
        "Polars in ten chunks": pl.concat(map(pl.DataFrame, np.split(tall, 10)), rechunk=False),
    }
    tables = {"2,000 × 20": small} | {f"300,000 × 80, {k}": v for k, v in frames.items()}
    print_header("Call", "Time", "Beside", "Its time", "Ratio")

    def row(name, call, other_name, other):
        ours, theirs = quick_time(call), quick_time(other)
        print_row(name, f"{ours * 1e3:.1f} ms", other_name, f"{theirs * 1e3:.1f} ms", f"{theirs / ours:.2f}×")

    for name, x in tables.items():
        row(f"prcomp, {name}", partial(pp.prcomp, x), "scikit-learn", partial(PCA().fit_transform, x))
    row("the scaled copy at 800 × 22,000", partial(scaled, wide, True, True), "a bare copy", wide.copy)
    turn = np.eye(len(wide))
    row("the projection at 800 × 22,000", partial(project, wide.T, None, turn), "a bare product", lambda: wide.T @ turn)
    for share in (0.001, 0.1):
        holed = np.where(np.random.default_rng(0).random(tall.shape) < share, np.nan, tall)
        pairwise = partial(pp.cor, holed, use="pairwise")
        row(f"pairwise cor, 300,000 × 80, {share:.1%} missing", pairwise, "plain cor", partial(pp.cor, tall))


def functions():
    print_header("Call", "1,000 × 10", "500,000 × 50")
    times = {}
    for shape in [(1_000, 10), (500_000, 50)]:
        x = correlated(*shape)
        fit, other, sparse = pp.prcomp(x), pp.eigen_pca(x), scipy.sparse.csr_array(x * (np.abs(x) > 15))
        holed = np.where(np.random.default_rng(0).random(shape) < 0.001, np.nan, x)
        calls = {
            "prcomp": partial(pp.prcomp, x),
            'prcomp, na_action="omit"': partial(pp.prcomp, holed, na_action="omit"),
            "prcomp, sparse": partial(pp.prcomp, sparse),
            "eigen_pca": partial(pp.eigen_pca, x),
            "princomp": partial(pp.princomp, x),
            "predict": partial(fit.predict, x),
            "reconstruct": partial(fit.reconstruct, 5),
            "scale": partial(pp.scale, x),
            "cor": partial(pp.cor, x),
            'cor, use="pairwise"': partial(pp.cor, holed, use="pairwise"),
            "compare": partial(pp.compare, fit, other),
            "rnorm, one a cell": partial(pp.RRandom(1).rnorm, x.size),
            "sample, one a row": partial(pp.RRandom(1).sample, len(x)),
            "sending it to R": partial(connect().run, "nrow(x)", x=x),
        }
        for name, call in calls.items():
            times.setdefault(name, []).append(f"{quick_time(call) * 1e3:.1f} ms")
    for name, cells in times.items():
        print_row(name, *cells)


def extra_memory(shape, rank):
    x = correlated(*shape)
    pp.prcomp(correlated(20_000, 20))  # loads the libraries
    return working_memory(partial(pp.prcomp, x, scale=True, rank=rank))


def scaling():
    print_header("Table, scaled", "Time", "Peak memory beyond the outputs", "with rank=10")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        for shape in [(400_000, 50), (4_000_000, 50), (20_000, 1_000), (20_000, 1_500)]:
            extras = [fresh.submit(extra_memory, shape, rank).result() for rank in (None, 10)]
            seconds = best_time(partial(pp.prcomp, correlated(*shape), scale=True))
            print_row("{:,} × {:,}".format(*shape), f"{seconds:.3f} s", *(f"{e / 1e6:.0f} MB" for e in extras))


def signs():
    """Beside ours: LAPACK on the very matrix that R decomposes, and R itself when last bits of the input change."""
    print_header("Shape", "Tables", "pcaparity", "NumPy's `gesdd` on R's matrix", "R, with last bits changed")
    rotation = partial(connect().run, "unname(prcomp(x, scale. = s)$rotation)")
    for (n, p), tables in SIGN_TABLES.items():
        k, agreeing = min(n - 1, p), np.zeros(3)
        for seed in range(tables):
            x, scale = correlated(n, p, seed), bool(seed % 2)
            nudged = np.nextafter(x, np.random.default_rng(seed).choice([-np.inf, np.inf], x.shape))
            vectors = (
                pp.prcomp(x, scale=scale).rotation.to_numpy(),
                np.linalg.svd(connect().run("scale(x, scale = s)[, ]", x=x, s=scale), full_matrices=False).Vh.T,
                rotation(x=nudged, s=scale),
            )
            theirs = rotation(x=x, s=scale)
            agreeing += [((v * theirs).sum(axis=0)[:k] > 0).sum() for v in vectors]
        print_row(f"{n:,} × {p:,}", tables, *(f"{share:.2%}" for share in agreeing / (tables * k)))


if __name__ == "__main__":
    print_machine()
    for part in (forms, overheads, functions, scaling, signs):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
