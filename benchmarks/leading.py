"""prcomp_irlba beside the other ways to the leading components, on log-normalised counts.

python benchmarks/leading.py [speed] [memory] [--without scranpy irlba] [--shrink 4] [--only 1 3]

It needs `pip install scranpy`. irlba is installed into the private R.
"""

import argparse
import os
import statistics
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import scipy.sparse
from sklearn.decomposition import PCA
from timing import best_time, log_counts, print_header, print_machine, print_row, working_memory

import pcaparity as pp
from pcaparity.bridge.connect import connect

CASES = [  # form, rows, columns, share of cells that are not zero, components
    ("sparse", 200_000, 1_000, 0.06, 20),
    ("sparse", 40_000, 2_000, 0.1, 50),
    ("sparse", 14_000, 12_000, 0.05, 30),
    ("sparse", 10_000, 20_000, 0.04, 10),
    ("dense", 100_000, 500, 0.2, 20),
    ("dense", 20_000, 2_000, 0.2, 50),
    ("dense", 10_000, 6_000, 0.2, 10),
    ("dense", 500, 20_000, 0.3, 10),
]
ACCURATE = 1e-6
MOST_COVARIANCE_COLUMNS = 2_500  # Beyond this, covariance_eigh is far behind the others.


def timed(call, patience=2.0):
    """The best time, and the variances."""
    answers = []
    return best_time(lambda: answers.append(call()), repeats=3, patience=patience), np.asarray(answers[0])


def by_sklearn(solver, x, k):
    def call():
        model = PCA(k, svd_solver=solver, random_state=0)
        model.fit_transform(x)
        return model.explained_variance_

    return timed(call) if solver == "arpack" or x.shape[1] <= MOST_COVARIANCE_COLUMNS else None


def by_scranpy(x, k):
    import scranpy

    genes = scipy.sparse.csc_matrix(x.T) if scipy.sparse.issparse(x) else x.T
    return timed(lambda: scranpy.run_pca(genes, k, num_threads=os.cpu_count())["variance_explained"])


def by_irlba(x, k):
    """irlba itself, as Seurat calls it, which is quicker than prcomp_irlba's loop for the total variance."""
    making, sent = "", {"x": x}
    if scipy.sparse.issparse(x):
        x = x.tocsc()
        making = "x <- Matrix::sparseMatrix(i = i, p = p, x = cells, dims = dims, index1 = FALSE)"
        sent = {"i": x.indices, "p": x.indptr, "cells": x.data, "dims": np.array(x.shape)}
    code = f"""library(irlba); set.seed(1); {making}
        seconds <- system.time(fit <- irlba(x, k, center = Matrix::colMeans(x)))[["elapsed"]]
        c(seconds, fit$d^2 / (nrow(x) - 1))"""
    seconds, *variances = connect("4.5", ["r-irlba"]).run(code, k=k, **sent)
    return seconds, np.array(variances)


PEERS = {
    "ARPACK": partial(by_sklearn, "arpack"),
    "covariance_eigh": partial(by_sklearn, "covariance_eigh"),
    "scranpy": by_scranpy,
    "irlba": by_irlba,
}


def table(form, n, p, density):
    x = log_counts(n, p, density)
    return x if form == "sparse" else x.toarray()


def speed(options):
    peers = {name: peer for name, peer in PEERS.items() if name not in options.without}
    print_header("Table", "k", "pcaparity", *peers, "Over the fastest accurate peer")
    ratios = {name: [] for name in [*peers, "fastest"]}
    errors = dict.fromkeys(["pcaparity", *peers], 0.0)
    for number, (form, n, p, density, k) in enumerate(CASES, 1):
        if options.only and number not in options.only:
            continue
        x = table(form, n // options.shrink, p // options.shrink, density)
        runs = {"pcaparity": timed(lambda x=x, k=k: pp.prcomp_irlba(x, k).variances, patience=3.0)}
        runs |= {name: run for name, peer in peers.items() if (run := peer(x, k))}
        ours, cells, accurate = runs["pcaparity"][0], dict.fromkeys(peers, ""), []
        for name, (seconds, variances) in runs.items():
            error = np.abs(variances / runs["ARPACK"][1] - 1).max()
            errors[name] = max(errors[name], error)
            if name in peers:
                cells[name] = f"{seconds:.2f} s ({seconds / ours:.1f}×)" + ", inaccurate" * bool(error > ACCURATE)
                ratios[name].append(seconds / ours)
                accurate += [seconds / ours] * bool(error <= ACCURATE)
        ratios["fastest"].append(min(accurate))
        print_row("{} {:,} × {:,}".format(form, *x.shape), k, f"{ours:.2f} s", *cells.values(), f"{min(accurate):.1f}×")
    means = (f"{statistics.geometric_mean(each):.1f}×" if each else "" for each in ratios.values())
    print_row("Geometric mean", "", "", *means)
    print_row("Largest difference from ARPACK's variances", "", *(f"{error:.0e}" for error in errors.values()), "")


def memory_and_time(form, n, p, density, k):
    x = table(form, n, p, density)
    pp.prcomp_irlba(log_counts(2_000, 800, 0.1))  # loads the libraries
    size = x.nbytes if form == "dense" else x.data.nbytes + x.indices.nbytes
    call = partial(pp.prcomp_irlba, x, k)
    return size, working_memory(call), best_time(call, repeats=2, patience=2.0)


def memory(options):
    print_header("Table", "k", "Input", "Peak memory beyond the input and the outputs", "Time")
    cases = [("sparse", n, 2_000, 0.06, 20) for n in (20_000, 200_000)]
    cases += [("dense", n, 1_000, 0.2, 20) for n in (10_000, 100_000)]
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        for form, n, p, density, k in cases:
            n, p = n // options.shrink, p // options.shrink
            *sizes, seconds = fresh.submit(memory_and_time, form, n, p, density, k).result()
            print_row(f"{form} {n:,} × {p:,}", k, *(f"{size / 1e6:.0f} MB" for size in sizes), f"{seconds:.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help="speed, memory, or by default both")
    parser.add_argument("--without", nargs="+", default=[], choices=list(PEERS)[1:])
    parser.add_argument("--shrink", type=int, default=1, help="divide the rows and the columns by this")
    parser.add_argument("--only", nargs="+", type=int, help="these cases of the speed table, counted from 1")
    options = parser.parse_args()
    print_machine()
    for part in (speed, memory):
        if part.__name__ in options.parts or not options.parts:
            part(options)
