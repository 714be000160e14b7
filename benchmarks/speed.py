"""prcomp beside scikit-learn, R and statsmodels, for sdev, rotation and scores.

python benchmarks/speed.py [--without R statsmodels]
"""

import argparse
import statistics
import timeit
from functools import partial

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler
from statsmodels.multivariate.pca import PCA as STATSMODELS_PCA
from timing import best_time, correlated, print_header, print_machine, print_row

import pcaparity as pp
from pcaparity.bridge.connect import connect

SHAPES = [(1_000_000, 50), (200_000, 200), (20_000, 1_000), (200, 20_000), (1_000, 30_000)]


def ours(x, scale):
    fit = pp.prcomp(x, scale=scale)
    return fit.sdev, fit.rotation, fit.x


def time_sklearn(x, scale):
    return best_time(lambda: PCA().fit_transform(StandardScaler().fit_transform(x) if scale else x))


def time_r(x, scale):
    return connect().run("min(replicate(2, system.time(prcomp(x, scale. = s))[['elapsed']]))", x=x, s=scale)[0]


def time_statsmodels(x, scale):
    """Ten components only: it rebuilds the table once for each, so all of them would take far longer."""
    return best_time(lambda: STATSMODELS_PCA(x, standardize=scale, ncomp=10), repeats=1)


def multiply_rate():
    """Floating-point operations a second in one large matrix product."""
    a = np.random.default_rng(0).standard_normal((3000, 3000))
    b = a.copy()
    return 2 * 3000**3 / best_time(lambda: a @ b)


def large_tables(rivals):
    print(f"Matrix multiplication: {multiply_rate() / 1e9:.0f} GFLOP/s")
    print_header("Shape", "Scaled", "pcaparity", *rivals)
    ratios = {name: [] for name in rivals}
    for n, p in SHAPES:
        x = correlated(n, p)
        for scale in (True, False):
            seconds = best_time(partial(ours, x, scale))
            cells = [f"{seconds:.3f} s"]
            for name, rival in rivals.items():
                theirs = rival(x, scale)
                cells.append(f"{theirs:.2f} s ({theirs / seconds:.1f}×)")
                ratios[name].append(theirs / seconds)
            print_row(f"{n:,} × {p:,}", "yes" if scale else "no", *cells)
    print_row("Geometric mean", "", "", *(f"{statistics.geometric_mean(r):.1f}×" for r in ratios.values()))


def small_table():
    x = correlated(100, 3)
    print_header("100 × 3, scaled", "pcaparity", "with its three labelled tables", "R")
    for scale in (True, False):
        calls = partial(pp.prcomp, x, scale=scale), partial(ours, x, scale)
        seconds = [min(timeit.repeat(call, number=2000, repeat=5)) / 2000 for call in calls]
        code = "min(replicate(5, system.time(for (i in 1:2000) prcomp(x, scale. = s))[['elapsed']])) / 2000"
        seconds.append(connect().run(code, x=x, s=scale)[0])
        print_row("yes" if scale else "no", *(f"{s * 1e6:.0f} µs" for s in seconds))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--without", nargs="+", default=[], choices=["R", "statsmodels"])
    left_out = parser.parse_args().without
    print_machine()
    everyone = {"scikit-learn": time_sklearn, "R": time_r, "statsmodels": time_statsmodels}
    large_tables({name: rival for name, rival in everyone.items() if name not in left_out})
    if "R" not in left_out:
        small_table()
        print(connect().versions)
