"""What the benchmarks share: data, a clock, and a description of the machine."""

import os
import time

import numpy as np
from threadpoolctl import threadpool_info


def correlated(n, p, seed=0):
    """Twenty common factors of falling weight plus noise, with each column in its own units and off centre."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((n, p))
    x += rng.standard_normal((n, 20)) @ (rng.standard_normal((20, p)) / np.arange(1, 21)[:, None])
    x *= rng.uniform(0.5, 5, p)
    x += rng.uniform(-10, 10, p)
    return x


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
