"""What the benchmarks share: data, a clock, and a description of the machine."""

import os
import time
from pathlib import Path

import numpy as np
import scipy.sparse
from scipy.optimize import brentq
from threadpoolctl import threadpool_info


def correlated(n, p, seed=0):
    """Twenty common factors of falling weight plus noise, with each column in its own units and off centre."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((n, p))
    x += rng.standard_normal((n, 20)) @ (rng.standard_normal((20, p)) / np.arange(1, 21)[:, None])
    x *= rng.uniform(0.5, 5, p)
    x += rng.uniform(-10, 10, p)
    return x


def log_counts(n, p, density, seed=0):
    """Single-cell data as CSR: 25 cell types of unequal size and 15 gradients, as log1p of counts per 10,000."""
    rng = np.random.default_rng(seed)
    levels = rng.normal(0, 1.5, p)
    types = rng.normal(0, 1.2, (25, p)) * (rng.random((25, p)) < 0.08)
    gradients = rng.normal(0, 0.5, (15, p)) * (rng.random((15, p)) < 0.15) / np.sqrt(np.arange(1, 16))[:, None]
    shares = rng.dirichlet(np.ones(25))
    effects = np.vstack([types + levels, gradients, np.full(p, 0.3)]).astype("float32")

    def rates(rows, depth):
        cells = np.hstack([rng.multinomial(1, shares, rows), rng.standard_normal((rows, 16))])
        return np.exp(cells.astype("float32") @ effects) * np.float32(depth)

    sample = rates(100, 1)
    depth = brentq(lambda depth: -np.expm1(-depth * sample).mean() - density, 1e-9, 1e3)
    blocks = []
    for start in range(0, n, step := max(1, 2_000_000 // p)):
        expected = rates(min(step, n - start), depth)
        # Most cells are zero, so it is far quicker to draw only those that have a first event.
        first = rng.standard_exponential(expected.shape, "float32")
        cells = np.nonzero(first < expected)
        counts = 1.0 + rng.poisson(expected[cells] - first[cells])
        counts = scipy.sparse.csr_array((counts, np.array(cells, "int32")), expected.shape)
        blocks.append((scipy.sparse.diags_array(1e4 / counts.sum(axis=1).clip(1)) @ counts).log1p())
    return scipy.sparse.vstack(blocks).sorted_indices()


def working_memory(fit_pca):
    """The bytes used beyond the outputs, by Linux's record of the peak, which sees LAPACK's own workspace."""

    def resident(key):
        return 1024 * int(Path("/proc/self/status").read_text().split(f"{key}:")[1].split()[0])

    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = resident("VmRSS")
    fit = fit_pca()
    return resident("VmHWM") - before - 8 * (fit.x.size + fit.rotation.size)


def best_time(call, repeats=5, patience=4.0):
    """The shortest of up to `repeats` runs, stopping early once `patience` seconds are spent."""
    times = []
    while len(times) < repeats and sum(times) < patience:
        time.sleep(0.15)  # BLAS threads spin for a while after a call, and would slow the next one.
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells):
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def print_machine():
    kernels = {f"{lib['internal_api']} {lib['version']} ({lib.get('architecture')})" for lib in threadpool_info()}
    print(f"{os.cpu_count()} cores; NumPy {np.__version__}; {', '.join(sorted(k for k in kernels if 'blas' in k))}")
